"""One pass over the queue: asks the governor, and writes down what it decides."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from runner.spec import Continuation
from scheduler.endpoints import fallbacks, outages
from scheduler.engine.actions import withdrawal
from scheduler.engine.caps import priced_runs, token_waits
from scheduler.engine.caps.levers import money_left, read_levers
from scheduler.engine.transaction import Transaction
from scheduler.model.endpoint import Outage
from scheduler.model.job import Job
from scheduler.model.reasons import Why
from scheduler.model.run import Run
from scheduler.model.states import DISABLED, FINISHED, JobState, Status
from scheduler.notifications.voice import alerts
from scheduler.rules.approvals import folder_of
from scheduler.rules.decision import Decision
from scheduler.rules.due import broken, give_up, unfit
from scheduler.rules.fires import route_of
from scheduler.rules.governor import (
    OVERLOAD,
    TOKEN_WAITS,
    Conditions,
    Ticket,
    admit,
    dollars_left,
    spent_cap,
    tokens_left,
)
from scheduler.rules.payloads import carry_of, payload_in
from scheduler.rules.policy import finish_fire
from scheduler.settings import DAY

LONG_WAIT = 3600


@dataclass(slots=True)
class Admission:
    started: list[tuple[Job, Run]] = field(default_factory=list)
    running: list[Ticket] = field(default_factory=list)  # from before this pass
    outages: list[Outage] = field(default_factory=list)
    drifted_fallbacks: list[str] = field(default_factory=list)  # during an outage
    to_gauge: set[tuple[str, str]] = field(default_factory=set)  # route and pool whose queue is to be read
    allowances: dict[str, int] = field(default_factory=dict)  # of the started runs that a token cap binds
    cost_allowances: dict[str, float] = field(default_factory=dict)  # the same for caps on money
    to_hold: list[str] = field(default_factory=list)  # running, and past a cap
    look_again: list[float] = field(default_factory=list)


async def admit_queue(
    transaction: Transaction,
    *,
    waiting: Mapping[str, int],
    spending: Mapping[str, int],
    cost: float,
    disk_full: bool,
) -> Admission:
    """`spending` has, by class, the tokens of the runs that are going, and `cost` their dollars."""
    tickets = await _without_lapsed(transaction, await transaction.db.runs.tickets())
    admission = Admission(running=[ticket for ticket in tickets if ticket.status == Status.RUNNING])
    holding = [outage for outage in await outages.read_outages(transaction) if not outage.on_trial]
    tickets = await fallbacks.place(transaction, tickets, holding)
    admission.outages = await _open_outages(transaction, tickets)
    if holding:
        admission.drifted_fallbacks = list(
            await fallbacks.drifted(transaction.db, transaction.settings.runner)
        )
    if len(admission.running) == len(tickets) and not any(ticket.metered for ticket in tickets):
        return admission
    conditions = await _conditions(transaction, admission.outages, waiting, spending, cost, disk_full)
    if conditions.money_left:
        paid, unpriced = await priced_runs.by_cost(transaction, tickets)
        conditions = replace(conditions, paid=paid, unpriced=unpriced)
    admission.to_hold = [ticket.id for ticket in admission.running if spent_cap(ticket, conditions)]
    starting, waits = admit(tickets, conditions)
    for ticket in starting:
        if left := tokens_left(ticket, conditions):
            admission.allowances[ticket.id] = min(left.values())
        if dollars := dollars_left(ticket, conditions):
            admission.cost_allowances[ticket.id] = min(dollars.values())
    admission.started = await _start(transaction, starting)
    if len(admission.started) < len(starting):
        admission.look_again.append(transaction.now)
    held = [(ticket, waits[ticket.id]) for ticket in tickets if ticket.id in waits]
    await _explain(transaction, held, admission.outages)
    for ticket, wait in held:
        if wait in (Why.GAUGE, Why.SERVER_BUSY):
            admission.to_gauge.add((ticket.route, ticket.pool))
        elif wait in TOKEN_WAITS:
            admission.look_again.append(transaction.now // 60 * 60 + 60)
    instants = (instant for ticket in tickets for instant in (ticket.not_before, ticket.give_up_at))
    admission.look_again += [
        instant for instant in instants if instant is not None and instant > transaction.now
    ]
    return admission


async def _load(transaction: Transaction, tickets: list[Ticket]) -> list[tuple[Decision, Run]]:
    """Each ticket's run, with the one decision that all tickets of its job share."""
    runs = await transaction.db.runs.by_ids(ticket.id for ticket in tickets)
    jobs = await transaction.db.jobs.by_ids({ticket.job_id for ticket in tickets})
    decisions = {job_id: Decision(job) for job_id, job in jobs.items()}
    return [(decisions[ticket.job_id], runs[ticket.id]) for ticket in tickets]


async def _apply(transaction: Transaction, loaded: list[tuple[Decision, Run]]) -> None:
    decisions = {decision.job.id: decision for decision, _ in loaded}
    await transaction.apply(
        *(decision for decision in decisions.values() if decision.changed or decision.messages)
    )


def _lapsed(ticket: Ticket, now: float) -> bool:
    if ticket.status != Status.QUEUED or ticket.by_hand:
        return False
    if ticket.job_state != JobState.ACTIVE:
        return ticket.recurring or ticket.job_state in FINISHED
    return ticket.give_up_at is not None and ticket.give_up_at <= now and bool(ticket.why)


async def _without_lapsed(transaction: Transaction, tickets: list[Ticket]) -> list[Ticket]:
    """Skips fires that waited past their `catchup`, or whose job was switched off while they waited."""
    lapsed = [ticket for ticket in tickets if _lapsed(ticket, transaction.now)]
    if not lapsed:
        return tickets
    loaded = await _load(transaction, lapsed)
    for decision, run in loaded:
        if decision.job.state is JobState.ACTIVE:
            give_up(decision, run, transaction.now)
            continue
        run = run.end(Status.SKIPPED, transaction.now, Why.JOB_LAPSED, decision.job.state.replace("_", "-"))
        decision.changed.append(run)
        if not run.recurring:
            decision.messages.append(alerts.missed(decision.job, run, transaction.now))
        elif run.failures and decision.job.state not in DISABLED:  # that had an alert of its own
            decision.messages.append(alerts.retry_dropped(decision.job, run))
    await _apply(transaction, loaded)
    return [ticket for ticket in tickets if not _lapsed(ticket, transaction.now)]


async def _open_outages(transaction: Transaction, tickets: list[Ticket]) -> list[Outage]:
    """Those that hold fires. One on trial that no fire is left to try is over."""
    known = await outages.read_outages(transaction)
    holding = [outage for outage in known if not outage.on_trial]
    for outage in (each for each in known if each.on_trial):
        route = transaction.settings.runner.models.get(outage.route)
        if route and route.fallback and route.server.is_program and not outage.pool:
            # Only a fire can show that Codex is back, and those that waited have gone elsewhere.
            if not await transaction.db.bulk.any_needs(outage.model, ""):
                await outages.drop(transaction, outage.key)
            continue
        # A fire whose own model is out will not come to try the server.
        of_models = [each for each in holding if outage.whole and not each.whole]
        if not any(each.depends_on(outage) and not any(map(each.depends_on, of_models)) for each in tickets):
            await outages.close(transaction, outage)
    return holding


async def _conditions(
    transaction: Transaction,
    down: list[Outage],
    waiting: Mapping[str, int],
    spending: Mapping[str, int],
    cost: float,
    disk_full: bool,
) -> Conditions:
    levers = await read_levers(transaction.db, transaction.settings)
    conditions = Conditions(
        now=transaction.now,
        levers=levers,
        down=down,
        disk_full=disk_full,
        waiting=waiting,
        money_left=await money_left(transaction.db, transaction.settings, levers, transaction.now, cost),
    )
    if not any(value for name, value in levers.items() if "tokens_per" in name):
        return conditions
    hour, day = [
        Counter(await transaction.db.usage.by_lane(transaction.now - window, transaction.now))
        + Counter(spending)
        for window in (3600, DAY)
    ]
    return replace(conditions, hour_tokens=hour, day_tokens=sum(day.values()))


async def _start(transaction: Transaction, tickets: list[Ticket]) -> list[tuple[Job, Run]]:
    started, recovered = [], []
    by_hand = {ticket.id for ticket in tickets if ticket.by_hand}
    for decision, run in await _load(transaction, tickets):
        job = decision.job
        if fault := unfit(job, transaction.settings):
            decision = broken(job, fault, transaction.settings)
            # A one-shot or an event waits for the job to come back.
            if run.recurring or run.id in by_hand or not decision.job.standby:
                decision.changed.append(run.end(Status.SKIPPED, transaction.now, Why.JOB_BROKEN, fault))
            await transaction.apply(decision)
            continue
        if run.why is Why.DAMAGED:
            decision.changed.append(run.end(Status.SKIPPED, transaction.now, Why.DAMAGED))
            decision.messages.append(alerts.missed(job, run, transaction.now))
            finish_fire(decision, run)
            await transaction.apply(decision)
            continue
        if withdrawn := await withdrawal(transaction, job, run):
            await transaction.apply(withdrawn)
            continue
        if (folder := folder_of(job, transaction.settings)) != run.carry.folder:
            run = replace(run, carry=replace(run.carry, folder=folder))
        own = route_of(job, transaction.settings) if run.route and not run.pool else run.route
        if (stands_in_for := own if own != run.route else "") != run.carry.stands_in_for:
            run = replace(run, carry=replace(run.carry, stands_in_for=stands_in_for))
        if run.version != job.version:
            run = await _after_edit(transaction, job, run)
        started.append(
            (
                job,
                run.become(
                    Status.RUNNING, started_at=transaction.now, why=Why.NONE, detail="", version=job.version
                ),
            )
        )
        if job.starved:
            recovered.append(replace(job, starved=False))
    await transaction.db.runs.start(*(run for _, run in started))
    await transaction.db.jobs.save(*recovered)
    return started


async def _after_edit(transaction: Transaction, job: Job, run: Run) -> Run:
    """An event is filled into the task as it now reads. A retry is told of it: its journal holds the old one."""
    carry = run.carry
    if (payload := await transaction.db.payloads.get(run.fire)) is not None:
        filled = carry_of(job, payload, payload_in(payload))
        carry = replace(carry, task=filled.task, data=filled.data)
    if (retry := carry.continuation) and retry.kind == "retry" and (payload is not None or not carry.task):
        before = await transaction.db.versions.get(job.id, run.version)
        if before and before.definition.briefing() != job.briefing():
            text = f"{retry.text}\nThe owner has since changed the task. It now reads:\n{job.briefing(carry.task)}"
            carry = replace(carry, continuation=Continuation("retry", text))
    return replace(run, carry=carry)


async def _explain(transaction: Transaction, held: list[tuple[Ticket, Why]], down: list[Outage]) -> None:
    """Gives each waiting run its reason, and tells owners what they would want to know."""
    news = [(ticket, wait) for ticket, wait in held if wait != ticket.why and wait is not Why.GAUGE]
    await transaction.db.runs.set_waits({ticket.id: wait for ticket, wait in news})
    for outage in down:
        if stalled := {ticket.job_id for ticket, _ in news if ticket.depends_on(outage)}:
            jobs = await transaction.db.jobs.by_ids(stalled)
            await outages.tell_of(transaction, outage, (job.owner for job in jobs.values()))
    overloaded = [(ticket, wait) for ticket, wait in held if wait in OVERLOAD]
    impatient = [ticket for ticket, wait in overloaded if ticket.impatient]
    starving = [
        ticket
        for ticket, _ in overloaded
        if not ticket.starved and not ticket.impatient and transaction.now - ticket.created_at >= LONG_WAIT
    ]
    midway = [ticket for ticket, wait in news if wait in TOKEN_WAITS and ticket.attempt > 1]
    loaded = await _load(transaction, list(dict.fromkeys(impatient + starving + midway)))
    for decision, run in loaded:
        if run.impatient:
            give_up(decision, run, transaction.now)
        elif run.attempt > 1 and run.why in TOKEN_WAITS:
            token_waits.tell_once(decision, run)
        elif not decision.job.starved:
            decision.update(starved=True)
            decision.messages.append(alerts.starved(decision.job, run.reason, skipped=False))
    await _apply(transaction, loaded)
