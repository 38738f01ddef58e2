"""Refusals that know what should have been typed."""

from collections.abc import Sequence
from typing import NamedTuple

from scheduler.model.refusal import Refusal
from scheduler.notifications.words import block, code

NUMBER_KEYS = tuple(f"{number}\ufe0f\u20e3" for number in range(1, 7))


class Mistake(Refusal):
    """`fix` replaces the piece that was wrong. A caller that knows more can show more around it.

    A fix keeps the meaning of what was typed. Where none can, it is empty.
    """

    def __init__(self, cause: str, fix: str = "") -> None:
        shown = f"\n\n{block(fix)}" if "\n" in fix else f" {code(fix)}"
        super().__init__("invalid", f"{cause} Try:{shown}" if fix else cause)
        self.cause = cause
        self.fix = fix

    def within(self, before: str, after: str = "") -> "Mistake":
        return Mistake(self.cause, self.fix and before + self.fix + after)


class Reading(NamedTuple):
    label: str  # markdown
    text: str  # what says this and nothing else


class Unclear(Refusal):
    """It has several meanings, or one that is not sure, and its user is to choose."""

    def __init__(self, question: str, readings: Sequence[Reading]) -> None:
        self.question, self.readings = question, readings[: len(NUMBER_KEYS)]
        lines = [f"{key} {reading.label}" for key, reading in zip(NUMBER_KEYS, self.readings, strict=False)]
        super().__init__("invalid", "\n".join([question, *lines]))

    def within(self, before: str, after: str = "") -> "Unclear":
        return Unclear(
            self.question, [Reading(label, before + text + after) for label, text in self.readings]
        )


def echo(typed: str) -> str:
    """What the user typed, short and inert."""
    return code(typed if len(typed) <= 60 else f"{typed[:60]}…") if typed.strip() else "An empty text"
