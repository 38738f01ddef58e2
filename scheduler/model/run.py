"""A run, and what its fire brings to it. Instants are seconds since the epoch."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from runner.kinds.traits import Kind
from runner.spec import Continuation, Data, Question, SentFile
from scheduler.model.cost import Cost
from scheduler.model.reasons import Why, reason_for
from scheduler.model.states import LIVE, SKIPS, Status, check_run_move

RUN_ID_LENGTH = 8
LATE_AFTER = 5.0


class Trigger(StrEnum):
    SCHEDULE = "schedule"
    NOTICE = "notice"
    AFTER = "after"
    WEBHOOK = "webhook"
    API = "api"
    MANUAL = "manual"
    TRY = "try"
    REPLY = "reply"
    ASK = "ask"
    FIRST_LOOK = "first_look"


ASIDES = frozenset({Trigger.TRY, Trigger.REPLY, Trigger.ASK})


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
    private: bool = False  # it has a file from the chat, or follows up on a run that had
    report_of: str | None = None  # the run whose report an `after` job gets
    continuation: Continuation | None = None
    seen: str | None = None  # what the watch saw; it counts as seen once this fire has reported it
    asked: Place | None = None  # where the answer to a `try` or a follow-up goes
    compare_with: tuple[Data, ...] = ()  # what a `try` shows its result beside
    folder: str | None = None  # of its named workspace, which the config may move while a question waits
    spent: int = 0  # the tokens of the fire's earlier runs
    priced_tokens: int = 0  # of those
    cost: float = 0
    ran: float = 0  # how long this run had gone on when it was last held for a token cap
    stands_in_for: str = ""  # the job's own route, if this run was started on its fallback
    worked_on: tuple[str, ...] = ()  # the routes on which the fire has done something, the latest last
    told_of_wait: bool = False  # for a token cap
    outages: int = 0  # that it has met since its model last answered it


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
    why: Why = Why.NONE  # it waits, was skipped or ended
    detail: str = ""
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
    priced_tokens: int = 0
    cost: float = 0  # of the priced tokens, in dollars
    silent: bool = False
    summary: str = ""
    sources: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    files: tuple[SentFile, ...] = ()
    question: Question | None = None
    asking: bool = False  # its question still waits for an answer

    @property
    def reason(self) -> str:
        return reason_for(self.why, self.detail)

    @property
    def live(self) -> bool:
        return self.status in LIVE

    @property
    def aside(self) -> bool:
        """A rehearsal or a question: it is answered, and counts for nothing in the job's record."""
        return self.trigger in ASIDES

    @property
    def unconfirmed(self) -> bool:
        """It is `ok`, but must never pass for a plain success."""
        return bool(self.unverified) and self.status is Status.OK

    @property
    def unchanged(self) -> bool:
        """It is `ok`, with the report of the fire before it."""
        return self.why is Why.UNCHANGED

    @property
    def late(self) -> bool:
        return self.attempt == 1 and self.created_at - self.due_at > LATE_AFTER

    @property
    def took(self) -> float | None:
        if self.started_at is None or self.finished_at is None or self.status in SKIPS:
            return None
        return max(0, self.finished_at - self.started_at) + self.carry.ran

    @property
    def outcomes(self) -> int:
        """Skips in a row share one record. Fires that ran as one have one outcome."""
        return self.count if self.status in SKIPS else 1

    @property
    def own_cost(self) -> Cost:
        return Cost(self.tokens_in + self.tokens_out, self.priced_tokens, self.cost)

    @property
    def fire_cost(self) -> Cost:
        """What its fire has spent, up to the end of this run."""
        return Cost(self.carry.spent, self.carry.priced_tokens, self.carry.cost) + self.own_cost

    @property
    def fire_tokens(self) -> int:
        return self.fire_cost.tokens

    @property
    def asked_for_approval(self) -> bool:
        return self.question is not None and self.question.kind == "approval"

    def become(self, status: Status, **changes: Any) -> Self:
        check_run_move(self.status, status)
        return replace(self, status=status, **changes)

    def end(self, status: Status, now: float, why: Why, detail: str = "", **changes: Any) -> Self:
        return self.become(status, finished_at=now, why=why, detail=detail, **changes)
