"""Finding and counting the lines of a text that is too long, or too dull, for a model to count."""

import re
from collections import Counter, defaultdict

from runner.words import one_line

SHOWN = 8
LINE_CHARS = 200
KINDS = 15
TALLIES, TALLIED = 5, 4
MOST_ENTRIES, ENTRY_CHARS = 60, 120
_WORDS_A_LINE = 30
_BULLET = re.compile(r"([-*+•]|\d{1,3}[.)]) ")
_NUMBERED = re.compile(r"[^\s\d]*+\d\S*")
_CLOCK = re.compile(r"\d:\d\d")


def matching(text: str, phrase: str) -> str:
    """How many lines hold the phrase, in any case; which words recur in them; and the last of them."""
    lines = [line for line in text.splitlines() if line.strip()]
    # "error" is not to find "0 errors" while there are lines that say just that.
    whole = re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)" if phrase != "*" else "", re.I)
    found = list(filter(whole.search, lines)) or [each for each in lines if phrase.lower() in each.lower()]
    head = f"{len(lines)} lines in all." if phrase == "*" else f"{len(found)} lines have: {phrase}"
    shown = [one_line(line, LINE_CHARS) for line in found[-SHOWN:]]
    if len(found) <= SHOWN:
        return "\n".join([head, *_tallies(found), *shown])
    # Said again, or a small model counts the lines that it sees.
    return "\n".join([head, *_tallies(found), "The last of them:", *shown, f"In all they are {len(found)}."])


def listed(text: str) -> list[str]:
    """The entries of a short list: its bullets, or else all of its lines. None if it is prose."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    entries = list(filter(_BULLET.match, lines)) or lines
    is_list = 2 < len(entries) <= MOST_ENTRIES and all(len(each) <= ENTRY_CHARS for each in entries)
    return entries if is_list else []


def tallied(lines: list[str], undated: list[str]) -> str:
    """How many they are and, if each holds one amount, their sum. `undated`: the same lines without dates."""
    from runner.reckoning.tables import amounts_in

    amounts = amounts_in(undated)
    total = f" Their amounts add up to {sum(amounts):.12g}." if len(amounts) > 1 else ""
    return "\n".join([f"They are {len(lines)}.{total}", *lines])


def kinds(text: str) -> str:
    """One line of each kind, where lines of a kind differ only in their figures: the commonest and the rarest."""
    alike: dict[str, list[str]] = defaultdict(list)
    for line in filter(str.strip, text.splitlines()):
        alike[_NUMBERED.sub("#", line[:LINE_CHARS])].append(line)
    groups = sorted(alike.values(), key=len, reverse=True)
    if len(groups) > KINDS:
        groups = groups[: KINDS // 3] + groups[KINDS // 3 - KINDS :]
    return "\n".join(one_line(group[-1], LINE_CHARS) for group in groups)


def _tallies(lines: list[str]) -> list[str]:
    places: dict[int, Counter[str]] = defaultdict(Counter)
    for line in lines:
        for place, word in enumerate(line.split()[:_WORDS_A_LINE]):
            if not _CLOCK.search(word):
                places[place][word[:LINE_CHARS]] += 1
    telling = [words for words in places.values() if len(words) > 1 and words.most_common(1)[0][1] > 1]
    return [
        "; ".join(f"{word} is in {count} of them" for word, count in words.most_common(TALLIED))
        for words in telling[:TALLIES]
    ]
