"""What a check found."""

from dataclasses import dataclass
from typing import Literal, Self

_SYMBOLS = {"ok": "✅", "warning": "⚠️", "error": "⛔"}


@dataclass(frozen=True, slots=True)
class Finding:
    part: str
    status: Literal["ok", "warning", "error"]
    detail: str
    fix: str = ""

    @classmethod
    def good(cls, part: str, detail: str) -> Self:
        return cls(part, "ok", detail)

    @classmethod
    def doubtful(cls, part: str, detail: str, fix: str = "") -> Self:
        return cls(part, "warning", detail, fix)

    @classmethod
    def bad(cls, part: str, detail: str, fix: str = "") -> Self:
        return cls(part, "error", detail, fix)

    def __str__(self) -> str:
        line = f"{_SYMBOLS[self.status]} {self.part}: {self.detail}"
        return f"{line}\n   {self.fix}" if self.fix else line
