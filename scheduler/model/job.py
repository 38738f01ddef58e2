"""Jobs and runs. Instants are seconds since the epoch."""

import base64
import secrets
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, Self

from runner.spec import Continuation, Data, Kind, Pin, Question
from scheduler.model.options import Options
from scheduler.model.states import FINISHED, LIVE, JobState, Status, check_job_move, check_run_move
from scheduler.schedules.schedule import After, At, Schedule

JOB_ID_LENGTH = 6
RUN_ID_LENGTH = 8
LATE_AFTER = 5.0


def short_id(length: int) -> str:
    return base64.b32encode(secrets.token_bytes(5)).decode().lower()[:length]


@dataclass(frozen=True, slots=True, kw_only=True)
class Definition:
    """What the owner said. Each edit makes a new version of it."""

    name: str
    kind: Kind
    task: str
    schedule: Schedule
    tz: str
    options: Options = Options()  # noqa: RUF009 (frozen)

    @property
    def once(self) -> bool:
        return isinstance(self.schedule, At)

    @property
    def uses_model(self) -> bool:
        return self.kind is Kind.AGENT or (self.kind is Kind.WATCH and bool(self.task))

    def parts(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(Definition)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Job(Definition):
    id: str
    owner: str
    trusted: bool  # its creator was an operator
    room: str | None = None  # where it was made; None is the owner's DM
    via_api: bool = False
    created_at: float
    version: int = 1
    state: JobState = JobState.ACTIVE
    reason: str = ""  # why it is disabled, or failing
    next_fire: float | None = None
    next_notice: float | None = None  # a reminder's next advance notice
    last_due: float | None = None  # no fire at or before this is claimed again, whatever the clock does
    paused_until: float | None = None
    paused_by_all: bool = False
    removed_at: float | None = None
    pin: Pin | None = None
    drift: Pin | None = None  # the other model that the owner was told of
    failures: int = 0
    alerted_at: float | None = None  # when the owner last heard that this monitor is failing
    starved: bool = False  # the owner was told that it gets no turn
    digest: str = ""  # of its last report

    @property
    def wake_at(self) -> float | None:
        """When the tick must next look at this job."""
        if self.removed_at is not None or self.state in FINISHED:
            return None
        instants = (self.next_fire, self.next_notice, self.paused_until, self.options.expires)
        return min((instant for instant in instants if instant is not None), default=None)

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
        }
        return replace(self, state=state, **(idle | changes))


class Trigger(StrEnum):
    SCHEDULE = "schedule"
    NOTICE = "notice"
    AFTER = "after"
    WEBHOOK = "webhook"
    API = "api"
    MANUAL = "manual"
    TRY = "try"
    REPLY = "reply"
    FIRST_LOOK = "first_look"


ASIDES = frozenset({Trigger.TRY, Trigger.REPLY})


class Lane(StrEnum):
    """The governor's classes."""

    INTERACTIVE = "interactive"
    API = "api"
    SCHEDULED = "scheduled"


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a chat something was said."""

    user: str
    room: str | None = None
    event: str | None = None
    thread: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Carry:
    """What a fire brings to each of its runs, beyond the job itself."""

    task: str | None = None  # in place of the job's: a webhook's, with its fields filled in
    data: tuple[Data, ...] = ()
    report_of: str | None = None  # the run whose report an `after` job gets
    continuation: Continuation | None = None
    seen: str | None = None  # what the watch saw; it counts as seen once this fire has reported it
    asked: Place | None = None  # where the answer to a `try` or a follow-up goes
    compare_with: tuple[Data, ...] = ()  # what a `try` shows its result beside
    spent: int = 0  # the tokens of the fire's earlier runs


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One attempt at a fire."""

    id: str
    job_id: str
    fire: str  # the id of the fire's first run
    attempt: int = 1
    version: int  # of the job, as it read for this run
    kind: Kind  # how it executes: a watch that saw a change goes on as an agent
    trigger: Trigger
    lane: Lane
    priority: int
    route: str = ""  # empty if it uses no model
    pool: str = ""  # empty on this machine
    status: Status = Status.QUEUED
    reason: str = ""
    count: int = 1  # the fires that it stands for: coalesced ones, or identical skips
    recurring: bool = False  # the clock will bring another like it, so this one may be dropped
    impatient: bool = False  # skipped if the governor cannot admit it at once
    due_at: float
    created_at: float
    not_before: float | None = None
    give_up_at: float | None = None
    started_at: float | None = None
    finished_at: float | None = None
    stop_requested: bool = False
    failures: int = 0  # of this fire's earlier runs
    revivals: int = 0  # how often this fire went on after a crash
    carry: Carry = Carry()
    model: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    silent: bool = False
    summary: str = ""
    question: Question | None = None
    asking: bool = False  # its question still waits for an answer

    @property
    def live(self) -> bool:
        return self.status in LIVE

    @property
    def aside(self) -> bool:
        """A rehearsal or a follow-up: it is answered, and counts for nothing in the job's record."""
        return self.trigger in ASIDES

    @property
    def late(self) -> bool:
        return self.attempt == 1 and self.created_at - self.due_at > LATE_AFTER

    @property
    def took(self) -> float | None:
        if self.started_at is None or self.finished_at is None:
            return None
        return max(0, self.finished_at - self.started_at)

    @property
    def fire_tokens(self) -> int:
        """What its fire has spent, up to the end of this run."""
        return self.carry.spent + self.tokens_in + self.tokens_out

    @property
    def asked_for_approval(self) -> bool:
        return self.question is not None and self.question.kind == "approval"

    def become(self, status: Status, **changes: Any) -> Self:
        check_run_move(self.status, status)
        return replace(self, status=status, **changes)

    def end(self, status: Status, now: float, reason: str = "", **changes: Any) -> Self:
        return self.become(status, finished_at=now, reason=reason, **changes)
