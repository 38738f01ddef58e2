"""The one way in which any layer says no to a user."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal

Code = Literal[
    "invalid", "unknown_command", "not_found", "forbidden", "conflict", "limit", "overloaded", "failed"
]


class Refusal(Exception):
    """Nothing was changed. The message is markdown: it names the cause and shows a command that works."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message


def nearest(typed: str, known: Iterable[str]) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    matches = get_close_matches(typed.casefold()[:100], by_folded, n=1)
    return by_folded[matches[0]] if matches else None
