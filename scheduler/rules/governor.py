"""Which queued runs start now, and why the others wait. Pure."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from runner.kinds.traits import TRAITS, Traits
from scheduler.model.endpoint import Outage, endpoint_name
from scheduler.model.reasons import Why, reason_for
from scheduler.model.run import ASIDES, Lane, Trigger
from scheduler.model.states import JobState, Status

PRIORITIES = {Lane.INTERACTIVE: 0, Lane.API: 5, Lane.SCHEDULED: 10}
WATCHES_AT_ONCE = 8
UNLISTED_POOL_RUNS = 4


class Ticket(NamedTuple):
    """A live run, as little of it as admission needs. The queue can be thousands long."""

    id: str
    job_id: str
    status: str
    kind: str
    trigger: str
    lane: str
    priority: int
    route: str
    pool: str
    attempt: int
    recurring: bool
    impatient: bool
    created_at: float
    not_before: float | None
    give_up_at: float | None
    why: str
    detail: str
    stop_requested: bool
    job_state: str
    starved: bool
    model: str | None  # its job's option

    @property
    def reason(self) -> str:
        return reason_for(self.why, self.detail)

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]

    @property
    def by_hand(self) -> bool:
        """Someone asked for this very run, so it goes ahead whatever becomes of the job's schedule."""
        return self.lane == Lane.INTERACTIVE or self.trigger == Trigger.MANUAL

    @property
    def metered(self) -> bool:
        return bool(self.route) and self.lane != Lane.INTERACTIVE

    @property
    def endpoint(self) -> str:
        return endpoint_name(self.route, self.pool)

    @property
    def aside(self) -> bool:
        return self.trigger in ASIDES

    def depends_on(self, outage: Outage) -> bool:
        return outage.covers(self.route, self.pool, self.model)


TOKEN_WAITS = frozenset({Why.HOUR_TOKENS, Why.DAY_TOKENS, Why.DAY_COST, Why.MONTH_COST, Why.NO_PRICE})
OVERLOAD = TOKEN_WAITS | {Why.ALL_SLOTS, Why.CLASS_SLOTS, Why.POOL_SLOTS, Why.SERVER_BUSY}


@dataclass(frozen=True, slots=True, kw_only=True)
class Conditions:
    now: float
    levers: Mapping[str, int]
    down: Collection[Outage] = ()
    disk_full: bool = False
    waiting: Mapping[str, int] = field(default_factory=dict)  # fresh readings of each endpoint's queue
    hour_tokens: Mapping[str, int] = field(default_factory=dict)  # by class
    day_tokens: int = 0
    money_left: Mapping[Why, float] = field(default_factory=dict)  # in dollars, under each cap that is set
    paid: Collection[str] = ()  # the runs that those caps bind
    unpriced: Collection[str] = ()  # those of them that would pass the caps unseen


def admit(tickets: Sequence[Ticket], conditions: Conditions) -> tuple[list[Ticket], dict[str, Why]]:
    """The runs to start, and by id what holds each other one. A run whose time has not come is in neither."""
    running = [ticket for ticket in tickets if ticket.status == Status.RUNNING]
    queued = [ticket for ticket in tickets if ticket.status == Status.QUEUED]
    slots = Counter(slot for ticket in running for slot in _slots(ticket))
    busy = {ticket.job_id for ticket in running}
    # A fire that has begun keeps the job between its attempts, so that fires never interleave.
    mid_fire = {ticket.job_id for ticket in queued if ticket.attempt > 1 and not ticket.aside}
    starting: list[Ticket] = []
    waits: dict[str, Why] = {}
    for ticket in queued:
        if ticket.not_before is not None and ticket.not_before > conditions.now:
            if not ticket.aside:
                mid_fire.add(ticket.job_id)
            continue
        behind = ticket.job_id in mid_fire and ticket.attempt == 1 and not ticket.aside
        if ticket.job_id in busy or behind:
            waits[ticket.id] = Why.OWN_RUN
        elif (
            wait := _obstacle(ticket, conditions)
            or _full(ticket, slots, conditions)
            or _cost(ticket, conditions)
        ):
            waits[ticket.id] = wait
        else:
            starting.append(ticket)
            busy.add(ticket.job_id)
            slots.update(_slots(ticket).keys())
    return starting, waits


def _slots(ticket: Ticket) -> dict[str, Why]:
    """The levers that count this run, and what it waits for when one of them is reached."""
    if not ticket.traits.has_process:
        return {}
    if ticket.traits.watches:
        return {"watches": Why.WATCH_SLOTS}
    if ticket.pool:
        return {f"pool.{ticket.pool}.max_concurrent": Why.POOL_SLOTS}
    if ticket.lane == Lane.INTERACTIVE:
        return {"max_concurrent": Why.ALL_SLOTS}
    return {f"{ticket.lane}.max_concurrent": Why.CLASS_SLOTS, "max_concurrent": Why.ALL_SLOTS}


def _obstacle(ticket: Ticket, conditions: Conditions) -> Why | None:
    if ticket.job_state != JobState.ACTIVE and not ticket.by_hand:
        return Why.JOB_OFF
    if conditions.disk_full and ticket.traits.has_process:
        return Why.DISK
    if ticket.aside:
        return None  # someone waits for it, and would rather hear that it failed
    if not (routes := [outage.route for outage in conditions.down if ticket.depends_on(outage)]):
        return None
    return Why.OUTAGE if all(routes) else Why.NO_WORKER


def _full(ticket: Ticket, slots: Counter[str], conditions: Conditions) -> Why | None:
    for lever, wait in _slots(ticket).items():
        cap = WATCHES_AT_ONCE if lever == "watches" else conditions.levers.get(lever, UNLISTED_POOL_RUNS)
        if slots[lever] >= cap:
            return wait
    return None


def tokens_left(ticket: Ticket, conditions: Conditions) -> dict[Why, int]:
    """Under each cap that binds this run."""
    if not ticket.metered:
        return {}
    caps = {
        Why.DAY_TOKENS: (conditions.levers["tokens_per_day"], conditions.day_tokens),
        Why.HOUR_TOKENS: (
            conditions.levers[f"{ticket.lane}.tokens_per_hour"],
            conditions.hour_tokens.get(ticket.lane, 0),
        ),
    }
    return {wait: cap - spent for wait, (cap, spent) in caps.items() if cap}


def dollars_left(ticket: Ticket, conditions: Conditions) -> Mapping[Why, float]:
    if ticket.id in conditions.unpriced:
        return {Why.NO_PRICE: 0}
    return conditions.money_left if ticket.id in conditions.paid else {}


def spent_cap(ticket: Ticket, conditions: Conditions) -> Why | None:
    caps = {**dollars_left(ticket, conditions), **tokens_left(ticket, conditions)}
    return next((wait for wait, left in caps.items() if left <= 0), None)


def _cost(ticket: Ticket, conditions: Conditions) -> Why | None:
    if not ticket.metered:
        return None
    if wait := spent_cap(ticket, conditions):
        return wait
    levers = conditions.levers
    if not levers["defer_when_interactive"]:
        return None
    if ticket.endpoint not in conditions.waiting:
        return Why.GAUGE
    return Why.SERVER_BUSY if conditions.waiting[ticket.endpoint] >= levers["defer_threshold"] else None
