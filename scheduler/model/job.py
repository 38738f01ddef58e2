"""A job, and its definition. Instants are seconds since the epoch."""

import base64
import secrets
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from runner.kinds.traits import Kind
from runner.spec import Pin
from scheduler.model.options import Options
from scheduler.model.states import FINISHED, JobState, check_job_move
from scheduler.schedules.schedule import After, At, OnCalendar, Schedule

JOB_ID_LENGTH = 6
UNREADABLE = "unreadable"  # the reason of a damaged job, until the tick has told its owner


def short_id(length: int) -> str:
    return base64.b32encode(secrets.token_bytes(5)).decode().lower()[:length]


def as_lesson(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True, slots=True, kw_only=True)
class Definition:
    """What the owner said. Each edit makes a new version of it."""

    name: str
    kind: Kind
    task: str
    schedule: Schedule
    tz: str
    options: Options = Options()  # noqa: RUF009 (frozen)
    lessons: tuple[str, ...] = ()  # standing instructions, each one line

    @property
    def once(self) -> bool:
        return isinstance(self.schedule, At)

    @property
    def follows_calendar(self) -> bool:
        return isinstance(self.schedule, OnCalendar)

    @property
    def uses_model(self) -> bool:
        return self.kind.traits.uses_model or (self.kind.traits.task_uses_model and bool(self.task))

    @property
    def runs_commands(self) -> bool:
        return self.kind.traits.task_is_command or bool(self.options.cmd)

    @property
    def taught(self) -> str:
        lessons = "".join(f"\n- {lesson}" for lesson in self.lessons)
        return lessons and f"\nStanding instructions:{lessons}"

    def briefing(self, task: str | None = None) -> str:
        """What a model is told to do: the task, or an event's in its place, and then the lessons."""
        return (task or self.task) + self.taught

    def parts(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(Definition)}


@dataclass(frozen=True, slots=True)
class Flaps:
    """A monitor's changes between failing and working, since it was last steady."""

    changes: int
    last_at: float
    same: int = 1  # results since then, with that one
    told: bool = False


@dataclass(frozen=True, slots=True)
class Standby:
    """How a job stood when the config stopped trusting its owner. It goes on from there once it does again."""

    state: JobState
    next_fire: float | None = None
    paused_until: float | None = None
    paused_by_all: bool = False


@dataclass(frozen=True, slots=True)
class Nag:
    """A reminder's fire that is repeated until someone says that it is done."""

    at: float  # of its next repeat
    left: int  # repeats, that one included
    run_id: str
    text: str
    snoozed: bool = False  # someone asked for it at that time, so it rings through quiet hours


@dataclass(frozen=True, slots=True, kw_only=True)
class Job(Definition):
    id: str
    owner: str
    trusted: bool  # its creator was an operator
    room: str | None = None  # where it was made; None is the owner's DM
    via_api: bool = False
    unlisted: bool = False  # it only holds an `ask` and its follow-ups: it never fires, and has no pin
    created_at: float
    version: int = 1
    state: JobState = JobState.ACTIVE
    reason: str = ""  # why it is disabled, or failing
    next_fire: float | None = None
    next_notice: float | None = None  # a reminder's next advance notice, or the next look for an overdue ping
    nag: Nag | None = None
    last_due: float | None = None  # no fire at or before this is claimed again, whatever the clock does
    paused_until: float | None = None
    paused_by_all: bool = False
    standby: Standby | None = None
    removed_at: float | None = None
    pin: Pin | None = None
    drift: Pin | None = None  # the other model that the owner was told of
    failures: int = 0
    alerted_at: float | None = None  # when the owner last heard that this monitor is failing
    alerted_of_task: bool = False  # what failed then was a watch's task, and not its look
    flaps: Flaps | None = None
    starved: bool = False  # the owner was told that it gets no turn
    digest: str = ""  # of its last report

    @property
    def wake_at(self) -> float | None:
        """When the tick must next look at this job."""
        if self.removed_at is not None:
            return None
        repeat = self.nag.at if self.nag else None
        if self.state in FINISHED:
            return repeat
        instants = (repeat, self.next_fire, self.next_notice, self.paused_until, self.options.expires)
        return min((instant for instant in instants if instant is not None), default=None)

    @property
    def unreadable(self) -> bool:
        return self.reason == UNREADABLE

    @property
    def follows(self) -> str | None:
        return self.schedule.job if isinstance(self.schedule, After) else None

    def become(self, state: JobState, **changes: Any) -> Self:
        check_job_move(self.state, state)
        idle: dict[str, Any] = {
            "next_fire": None,
            "next_notice": None,
            "paused_until": None,
            "paused_by_all": False,
            "standby": None,
            "nag": self.nag if state in (JobState.ACTIVE, JobState.DONE) else None,
        }
        return replace(self, state=state, **(idle | changes))
