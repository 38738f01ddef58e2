"""What differs between two reports: the lines, and within a line that was reworded, the words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, TypedDict

LINES_SHOWN = 300
COMPARED_CHARS, COMPARED_LINES = 500_000, 10_000
_WORD = re.compile(r"\w+|\W")

# The text comes in three parts, of which the middle one is what was reworded.
Line = tuple[Literal["added", "removed", "same", "gap"], str, str, str]


class Changes(TypedDict):
    added: int
    removed: int
    lines: list[Line]
    cut: bool
    in_part: bool  # only their starts were compared


def changes(previous: str, report: str) -> Changes:
    """Either may be only a start, which is longer than COMPARED_CHARS."""
    (old, old_cut), (new, new_cut) = _lines(previous), _lines(report)
    common = list(_in_common(old, new))
    if not (in_part := old_cut or new_cut) or not common:
        common.append((len(old), len(new)))  # else what is left of one may lie beyond the cut of the other
    lines: list[Line] = []
    old_at, new_at, shown_to = 0, 0, 0
    for old_end, new_end in common:
        if edited := _edited(old[old_at:old_end], new[new_at:new_end]):
            if lines and new_at - 1 > shown_to:
                lines.append(("gap", "⋯", "", ""))
            lines += [("same", line, "", "") for line in new[max(new_at - 1, shown_to) : new_at]]
            lines += edited
            lines += [("same", line, "", "") for line in new[new_end : new_end + 1]]
            shown_to = new_end + 1
        old_at, new_at = old_end + 1, new_end + 1
    kinds = [line[0] for line in lines]
    return Changes(
        added=kinds.count("added"),
        removed=kinds.count("removed"),
        lines=lines[:LINES_SHOWN],
        cut=len(lines) > LINES_SHOWN,
        in_part=in_part,
    )


def _lines(text: str) -> tuple[list[str], bool]:
    """Those that are compared, and whether there are more."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if len(text) > COMPARED_CHARS:
        return (lines[:-1] or lines)[:COMPARED_LINES], True
    return lines[:COMPARED_LINES], len(lines) > COMPARED_LINES


def _in_common(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The places of as many shared lines as there can be. difflib finds fewer where lines repeat.

    It is the table of the longest common subsequence, from the end, with each row as the bits of one number.
    """
    places: dict[str, int] = defaultdict(int)
    for place, line in enumerate(reversed(new)):
        places[line] |= 1 << place
    rows = [whole := (1 << len(new)) - 1]
    for line in reversed(old):
        matches = rows[-1] & places[line]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & whole)

    def shared_from(old_at: int, new_at: int) -> int:
        left = len(new) - new_at
        return left - (rows[len(old) - old_at] & ((1 << left) - 1)).bit_count()

    old_at = new_at = 0
    while old_at < len(old) and new_at < len(new):
        if old[old_at] == new[new_at]:
            yield old_at, new_at
            steps = [(old_at + 1, new_at + 1)]
        else:  # at a tie the first wins, so that a reworded line stays beside its old self
            steps = [(old_at + 1, new_at + 1), (old_at + 1, new_at), (old_at, new_at + 1)]
        old_at, new_at = max(steps, key=lambda step: shared_from(*step))


def _edited(gone: list[str], come: list[str]) -> list[Line]:
    lines: list[Line] = []
    if len(gone) == len(come):
        for before, after in zip(gone, come, strict=True):
            lines += [("removed", *_parts(before, after)), ("added", *_parts(after, before))]
    else:
        lines += [("removed", line, "", "") for line in gone]
        lines += [("added", line, "", "") for line in come]
    return lines


def _parts(line: str, other: str) -> tuple[str, str, str]:
    words, others = _WORD.findall(line), _WORD.findall(other)
    start = _shared(words, others)
    end = len(words) - _shared(words[start:][::-1], others[start:][::-1])
    if end - start == len(words):
        return line, "", ""
    return "".join(words[:start]), "".join(words[start:end]), "".join(words[end:])


def _shared(words: list[str], others: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words, others, strict=False))))
