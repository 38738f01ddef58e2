"""Ending a run from anywhere inside it, a sub-agent included."""

from runner.run import Ending
from runner.spec import Outcome


class Stop(Exception):
    def __init__(self, outcome: Outcome, reason: str, *, retryable: bool = True) -> None:
        super().__init__(reason)
        self.ending = Ending(outcome=outcome, reason=reason, retryable=retryable)
