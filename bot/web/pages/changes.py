"""What differs between two reports: the lines, and within a line that was reworded, the words."""

import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, TypedDict

LINES_SHOWN = 300
_CONTEXT_LINES = 1
_WORD = re.compile(r"\w+|\W")

# The text comes in three parts, of which the middle one is what was reworded.
Line = tuple[Literal["added", "removed", "same", "gap"], str, str, str]


class Changes(TypedDict):
    added: int
    removed: int
    lines: list[Line]
    cut: bool


def changes(previous: str, report: str) -> Changes:
    old, new = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (previous, report))
    lines: list[Line] = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        if lines:
            lines.append(("gap", "⋯", "", ""))
        for change, old_start, old_end, new_start, new_end in group:
            gone, come = old[old_start:old_end], new[new_start:new_end]
            if change == "equal":
                lines += [("same", line, "", "") for line in come]
            elif len(gone) == len(come):
                for before, after in zip(gone, come, strict=True):
                    lines += [("removed", *_parts(before, after)), ("added", *_parts(after, before))]
            else:
                lines += [("removed", line, "", "") for line in gone]
                lines += [("added", line, "", "") for line in come]
    kinds = [line[0] for line in lines]
    return Changes(
        added=kinds.count("added"),
        removed=kinds.count("removed"),
        lines=lines[:LINES_SHOWN],
        cut=len(lines) > LINES_SHOWN,
    )


def _parts(line: str, other: str) -> tuple[str, str, str]:
    words, others = _WORD.findall(line), _WORD.findall(other)
    start = _shared(words, others)
    end = len(words) - _shared(words[start:][::-1], others[start:][::-1])
    if end - start == len(words):
        return line, "", ""
    return "".join(words[:start]), "".join(words[start:end]), "".join(words[end:])


def _shared(words: list[str], others: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words, others, strict=False))))
