"""Every option that a job can have, with its default."""

from dataclasses import dataclass
from typing import Literal

from runner.spec import RunOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class Options(RunOptions):
    retries: int | None = None  # None: the default of the job's kind
    fallback: bool = True
    priority: int | None = None  # None: the class's
    notify: Literal["auto", "always", "changes", "failures", "never"] = "auto"
    to: str | None = None
    learn: bool = True
    urgent: bool = False
    catchup: float | None = None
    overload: Literal["wait", "skip"] = "wait"
    expires: float | None = None  # an instant
    note: str | None = None
    worker: str | None = None
    before: tuple[float, ...] = ()
    nag: float | None = None
    auth: Literal["signature", "token"] = "signature"
    grace: float = 3600
    given: tuple[str, ...] = ()
