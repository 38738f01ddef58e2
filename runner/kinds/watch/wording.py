"""Putting what a watch read into a report, where it must stay text."""

from decimal import Decimal

from runner.words import escape, one_line

LINE_CHARS = 160


def inline(text: str, limit: int = 80) -> str:
    """For the middle of a line of markdown."""
    return escape(one_line(text, limit))


def figure(number: float | Decimal) -> str:
    """Without separators, which could be read two ways."""
    return f"{Decimal(str(number)).normalize():f}"
