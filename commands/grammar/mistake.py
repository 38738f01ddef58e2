"""Refusals that know what should have been typed."""

from scheduler.model.refusal import Refusal
from scheduler.notifications.words import block, code


class Mistake(Refusal):
    """`fix` replaces the piece that was wrong. A caller that knows more can show more around it."""

    def __init__(self, cause: str, fix: str) -> None:
        shown = f"\n\n{block(fix)}" if "\n" in fix else f" {code(fix)}"
        super().__init__("invalid", f"{cause} Try:{shown}")
        self.cause = cause
        self.fix = fix

    def within(self, before: str, after: str = "") -> "Mistake":
        return Mistake(self.cause, before + self.fix + after)


def echo(typed: str) -> str:
    """What the user typed, short and inert."""
    return code(typed if len(typed) <= 60 else f"{typed[:60]}…") if typed.strip() else "An empty text"
