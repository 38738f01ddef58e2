"""Whether a question about processes is about those that the command has started itself."""

import re
from itertools import pairwise

from runner.sandbox.reading.steps import Reading, Step

_VALUED = re.compile(r"-[dgGPstuUF]|--signal")
_DETACHES = re.compile(r"--(?:daemon\w*|detach|fork|background)")


def asks_of_its_own(reading: Reading, name: str, arguments: list[str]) -> bool:
    if name != "ps":
        return _names_a_child(
            reading, arguments, whole_line=any(re.match(r"-[a-z]*f|--full", a) for a in arguments)
        )
    if "-C" in arguments[:-1]:
        return _names_a_child(reading, [arguments[arguments.index("-C") + 1]], whole_line=False)
    filters = [after for step, after in pairwise([*reading.steps, None]) if step and step.program == "ps"]
    return bool(filters) and all(
        each is not None
        and each.program.endswith("grep")
        and _names_a_child(reading, [word.text for word in each.words[1:]], whole_line=True)
        for each in filters
    )


def _names_a_child(reading: Reading, arguments: list[str], *, whole_line: bool) -> bool:
    if "-v" in arguments:
        return False
    patterns = [
        choice
        for before, word in pairwise(["", *arguments])
        if not word.startswith("-") and not _VALUED.fullmatch(before)
        for choice in word.split("|")
    ]
    started = [_shown_as(step, whole_line=whole_line) for step in _left_running(reading)]
    return bool(patterns) and all(any(_matches(each, line) for line in started) for each in patterns)


def _left_running(reading: Reading) -> list[Step]:
    found, group = [], list[Step]()
    for step in reading.steps:
        group.append(step)
        if step.end == "&" or any(_DETACHES.fullmatch(word.text) for word in step.words):
            found += group
        if step.end not in ("|", "&&", ")"):
            group = []
    return [step for step in found if step.program not in ("ps", "pgrep", "pkill", "pidof", "killall")]


def _shown_as(step: Step, *, whole_line: bool) -> str:
    return " ".join(word.text for word in step.words) if whole_line else step.program


def _matches(pattern: str, line: str) -> bool:
    """By its plain pieces, which is enough for `[s]erver`, `^node$` and `python.*app`."""
    pieces = re.sub(r"[][^$\\]", "", pattern).split(".*")
    return any(pieces) and all(piece in line for piece in pieces)
