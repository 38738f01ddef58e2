"""Keeping jobs on the model they were made for, and telling their owners when it is swapped."""

from collections import defaultdict
from dataclasses import replace

from runner.spec import Continuation, Outcome, Pin, RunResult
from scheduler.endpoints import fallbacks
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.reasons import Why
from scheduler.model.run import Run, Trigger
from scheduler.model.states import FINISHED, Status
from scheduler.notifications.voice import routes
from scheduler.rules.decision import Decision
from scheduler.rules.policy import spending
from scheduler.store.queries.bulk import Alike

RECHECK_SECONDS = 60


async def note_result(transaction: Transaction, job: Job, run: Run, result: RunResult) -> Job:
    """The job, given the model that this run found."""
    if (served := result.served) and run.carry.stands_in_for:
        await fallbacks.note_served(transaction, served)
        return job
    if served is None or run.trigger is Trigger.TRY or job.unlisted:
        return job
    if result.outcome is Outcome.DRIFT:
        return await _note_drift(transaction, job, served) if run.version == job.version else job
    if result.outcome is Outcome.OUTAGE and (
        not served.resolved or (job.pin and job.pin.knows_more_than(served))
    ):
        return job  # an endpoint that is down has not shown that the pinned model is back
    return await _note_served(transaction, job, served)


async def _note_served(transaction: Transaction, job: Job, served: Pin) -> Job:
    """The job after a run on `served`, which was no drift."""
    unpinned = job.pin is None or not (job.pin.resolved or job.pin.drifted_to(served))
    if job.uses_model and unpinned and served.resolved:
        await transaction.outbox.post(routes.pinned_late(job, served))
        return replace(job, pin=served, drift=None)
    if job.drift and job.pin and not job.pin.drifted_to(served):
        # The old model is back, so the next swap is news again, for all of its jobs.
        for group in await _sharing_pin(transaction, job):
            await transaction.db.bulk.set_pins(group, group.first.pin, None)
        job = replace(job, drift=None)
    if job.pin and served.knows_more_than(job.pin) and not job.pin.drifted_to(served):
        for group in await _sharing_pin(transaction, job):
            if group.first.pin == job.pin:
                await transaction.db.bulk.set_pins(group, served, group.first.drift)
        return replace(job, pin=served)
    return job


async def _note_drift(transaction: Transaction, job: Job, served: Pin) -> Job:
    """Tells each owner once for each change, or follows the change where the route says so."""
    if job.pin is None or not _is_news(served, job):
        return job
    route = transaction.settings.runner.models.get(served.route)
    follow = route is not None and route.on_drift == "follow" and served.listed
    sharing = await _sharing_pin(transaction, job)
    affected = [
        group for group in sharing if _is_news(served, group.first) and group.first.state not in FINISHED
    ]
    by_owner: dict[str, list[Alike]] = defaultdict(list)
    for group in affected or [Alike(job, {job.name: job.id})]:
        by_owner[group.first.owner].append(group)
    for owner, groups in by_owner.items():
        what = routes.change(job.pin, served, addresses=transaction.settings.is_operator(owner))
        await transaction.outbox.post(
            routes.followed(groups, what) if follow else routes.drifted(groups, what, served)
        )
    drift = None if follow else served
    for group in affected:
        await transaction.db.bulk.set_pins(group, served if follow else group.first.pin, drift)
    return replace(job, pin=served if follow else job.pin, drift=drift)


def _is_news(served: Pin, job: Job) -> bool:
    return job.pin is not None and job.pin.drifted_to(served) and not served.agrees_with(job.drift)


def held_for_model(job: Job, run: Run, result: RunResult, now: float) -> Decision | None:
    """Puts a drifted run back in the queue, unless the job's next fire makes up for it."""
    if run.stop_requested or job.removed_at is not None or result.served is None:
        return None
    # An edit may have given it another model, which only a new start can tell.
    repinned = run.version != job.version or (job.pin is not None and not job.pin.drifted_to(result.served))
    repinned |= bool(run.carry.stands_in_for)  # then it waits for its own route
    answered = run.carry.continuation is not None and run.carry.continuation.kind in (
        "approve",
        "deny",
        "answer",
    )
    replaceable = run.recurring or run.aside or run.trigger is Trigger.MANUAL
    if replaceable and not (repinned or answered):
        return None
    # One that has begun on its fallback may be bound to it, and would meet the same model at once.
    at_once = repinned and not (run.carry.stands_in_for and run.route in run.carry.worked_on)
    waiting = run.become(
        Status.QUEUED,
        **spending(run, result),
        why=Why.NONE if repinned else Why.MODEL_CHANGED,
        detail="" if repinned else result.reason,
        not_before=None if at_once else now + RECHECK_SECONDS,
        started_at=None,
        give_up_at=None,
        carry=replace(run.carry, continuation=run.carry.continuation or Continuation("retry", result.reason))
        if result.tokens_in
        else run.carry,
    )
    return Decision(job, changed=[waiting])


async def _sharing_pin(transaction: Transaction, job: Job) -> list[Alike]:
    route_name = transaction.settings.runner.route_name
    return [
        group
        for group in await transaction.db.bulk.alike(None)
        if job.pin
        and job.pin.agrees_with(group.first.pin)
        and group.first.options.worker == job.options.worker
        and route_name(group.first.options.model) == route_name(job.options.model)
    ]
