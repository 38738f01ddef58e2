"""Where a kind of job may depart from what commands do for any job."""

from collections.abc import Callable
from dataclasses import dataclass

from scheduler.model.job import Definition, Job


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    secret: str
    instructions: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Handling:
    check: Callable[[Definition], None] = lambda _: None  # raises `Refusal`
    outlook: Callable[[Job, float], str] | None = None  # of an active job, in place of its next fires
    cannot_fire: str = ""  # why `run`, `try` and `after` it are refused, after the job's name
    # It listens whatever its schedule, at its hook's URL followed by a secret.
    new_address: Callable[[Job, str], Address] | None = None
