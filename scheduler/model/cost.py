"""Tokens, and what those of them cost whose price is known."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cost:
    tokens: int = 0
    priced_tokens: int = 0
    dollars: float = 0  # for the priced tokens

    @property
    def known(self) -> float | None:
        """None if no token had a price: that is not the same as free."""
        return round(self.dollars, 8) if self.priced_tokens else None

    @property
    def unpriced_tokens(self) -> int:
        return self.tokens - self.priced_tokens

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.tokens + other.tokens, self.priced_tokens + other.priced_tokens, self.dollars + other.dollars
        )

    def __mul__(self, factor: float) -> "Cost":
        return Cost(round(self.tokens * factor), round(self.priced_tokens * factor), self.dollars * factor)
