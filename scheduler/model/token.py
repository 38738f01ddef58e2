"""An API token, less its secret."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Token:
    name: str
    workspaces: tuple[str, ...] | None  # None: whatever an operator may do. Empty: only the metrics.
    made_at: float
    writes: bool = False  # in its workspaces
