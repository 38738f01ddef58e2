"""What each step of a command does with the paths that it names."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from runner.sandbox.reading.steps import Reading, Step
from runner.sandbox.reading.words import Word


class How(Enum):
    SURVEYS = auto()  # what a folder holds
    READS = auto()
    PROBES = auto()  # whether it is there
    REMOVES = auto()
    WRITES = auto()
    NAMES = auto()  # to a program that we know nothing of


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SURVEYS = _names("du ls find tree fd rg ncdu")
_TAKE_A_PATTERN = _names("grep egrep fgrep zgrep rg awk gawk sed jq")
_READS = _TAKE_A_PATTERN | _names(
    "cat zcat tac head tail wc sort uniq cut diff cmp stat file md5sum sha1sum sha256sum cd pushd"
)
_PROBES = _names("test [ [[ source .")
_COPIES = _names("cp rsync mv ln install scp")
_WRITES = _names("mkdir touch tee truncate chmod chown")
_PRINTS = _names("echo printf for case date tr expr basename dirname logger true false sleep set read mktemp")
_PRINTS |= _names("df mountpoint findmnt hostname uptime free exit pgrep pkill mail")
REMOTE = _names("ssh docker podman kubectl")  # their words are meant for another machine
_BEFORE_NO_PATH = re.compile(r"==?|!=|-[nz]|--exclude.*|--include|-i?(?:path|name|regex)|-printf")
_BEFORE_AN_OUTPUT = re.compile(r"-o|--out\w*|--dest\w*|--target\S*")
_LOOKS_IN_CODE = re.compile(
    r"\b(?:[ir]?glob|listdir|scandir|iterdir|walk|exists|is_?dir|is_?file|readdir)(?:Sync)?\("
)
_PATH_IN_CODE = re.compile(r"""(?<![/+,] )(?<![/+,])(?<!glob\(")['"](~?/[\w.][^'"{\s]*)""")


class Use(NamedTuple):
    step: Step
    how: How
    path: Path  # up to its first wildcard
    pattern: str = ""  # the rest


def is_known(step: Step) -> bool:
    """Whether it writes only where its words say."""
    known = (_SURVEYS, _READS, _PROBES, _COPIES, _WRITES, _PRINTS, ("", "rm"))
    return step.is_followed or any(step.program in names for names in known)


def uses(step: Step) -> Iterator[Use]:
    """What it reads comes before what it writes."""
    found = [(How.READS, word) for word in step.words[:1] if word.text.count("/") > 1 and not word.wild]
    found += _operands(step) if step.program not in REMOTE else []
    for word in step.redirections:
        if word.redirection == "<" or word.redirection.lstrip("&") in (">", ">>", ">|"):
            found.append((How.READS if word.redirection == "<" else How.WRITES, word))
    for how, word in sorted(found, key=lambda each: each[0] is How.WRITES):
        if use := _use(step, how, word):
            yield use


def uses_in_code(reading: Reading) -> Iterator[Use]:
    """Of Python and the like: the paths on a line that looks at files, and those of the names on it."""
    step = Step("", [], [], None, "", in_file=True)
    for text in reading.texts:
        values: dict[str, list[str]] = {}
        for line in re.split(r"[;\n]", text):
            paths = _PATH_IN_CODE.findall(line)
            if name := re.match(r"\s*(?:const |let )?(\w+) *=", line):
                values[name[1]] = paths
            if _LOOKS_IN_CODE.search(line) and not line.lstrip().startswith("#"):
                paths = paths + [path for word in re.findall(r"\w+", line) for path in values.get(word, ())]
                how = How.PROBES if re.search(r"exists|is_?(?:dir|file)", line) else How.SURVEYS
                words = (Word(re.sub("^~", lambda _: str(Path.home()), path), wild=True) for path in paths)
                yield from filter(None, (_use(step, how, word) for word in words))


def _use(step: Step, how: How, word: Word) -> Use | None:
    open_end = r"[^/]*[*?[$].*" if word.wild else r"[^/]*\$.*"
    fixed = re.sub(open_end, "", word.text, flags=re.S)
    if not fixed and ("$" in word.text or not word.wild):
        return None
    path = step.path(fixed or ".")
    return Use(step, how, path, word.text[len(fixed) :]) if path else None


def _operands(step: Step) -> list[tuple[How, Word]]:
    program, words = step.program, step.words
    given = [
        (before.text, word)
        for before, word in pairwise(words)
        if not word.text.startswith("-") and not word.text.isdigit() and word.text not in ("]", "]]", "[")
        if not (_BEFORE_NO_PATH.fullmatch(before.text) and (len(before.text) > 2 or program in _PROBES))
        if not (program in ("awk", "cut", "sort") and before.text in ("-F", "-d", "-t", "-v"))
        if not (program in ("tar", "git") and before.text == "-C" and word.text == "/")
    ]
    if program in _TAKE_A_PATTERN:
        given = [each for each in given[1:] if each[0] != "-e"]
    elif program in _SURVEYS and not given:
        given = [("", Word("."))]
    found = []
    for place, (before, word) in enumerate(given, 1):
        how = _how(step, before, is_last=place == len(given) > 1)
        if word.wild and how in (None, How.NAMES) and "/" in word.text and program != "case":
            how = How.SURVEYS
        if how and not (how is How.NAMES and word.text.count("/") < 2):  # `/about` is as often a site's
            found.append((how, word))
    return found


def _how(step: Step, before: str, *, is_last: bool) -> How | None:
    program, options = step.program, " ".join(word.text for word in step.words[1:])
    if program in _PRINTS or (program == "ln" and not is_last):
        return None
    if program == "rm" or (program == "find" and re.search(r"-delete\b|-exec rm\b", options)):
        return How.REMOVES
    if program == "tar":
        creates = re.match(r"-?[a-zA-Z]*c|.*--create", options)
        is_archive = re.fullmatch(r"-?[a-zA-Z]{0,5}f|--file", before)
        return How.WRITES if (is_archive if creates else before == "-C") else How.SURVEYS
    if program in _COPIES:
        return How.WRITES if is_last else How.REMOVES if program == "mv" else How.SURVEYS
    if program in _WRITES or (program == "sed" and re.search(r"(?:^| )-i", options)):
        return How.WRITES
    if program in _SURVEYS or (program.endswith("grep") and re.search(r"(?:^| )-\w*[rR]", options)):
        return How.SURVEYS
    if program in _READS | _PROBES:
        return How.READS if program in _READS else How.PROBES
    return How.WRITES if _BEFORE_AN_OUTPUT.fullmatch(before) else How.NAMES
