"""Putting what a watch read into a report, where it must stay text."""

import re
from decimal import Decimal

from runner.words import one_line

LINE_CHARS = 160

_MARKUP = re.compile(r"[\\`*_\[\]<>~|]|&(?=#?\w+;)")


def inline(text: str, limit: int = 80) -> str:
    """For the middle of a line of markdown."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text, limit))


def figure(number: float | Decimal) -> str:
    """Without separators, which could be read two ways."""
    return f"{Decimal(str(number)).normalize():f}"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
