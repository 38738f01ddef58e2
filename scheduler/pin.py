"""Keeping jobs on the model they were made for, and telling their owners when it is swapped."""

from collections import defaultdict
from dataclasses import replace

from runner.spec import Continuation, Outcome, Pin, RunResult
from scheduler.ledger import Decision, Ledger
from scheduler.model import Job, Run, Trigger
from scheduler.policy import spending
from scheduler.states import FINISHED, Status
from scheduler.voice import routes

RECHECK_SECONDS = 60


async def note_result(ledger: Ledger, job: Job, run: Run, result: RunResult) -> Job:
    """The job, given the model that this run found."""
    if (served := result.served) is None or run.trigger is Trigger.TRY:
        return job
    if result.outcome is Outcome.DRIFT:
        return await _note_drift(ledger, job, served) if run.version == job.version else job
    if result.outcome is Outcome.OUTAGE and not served.resolved:
        return job  # an endpoint that is down has not shown that the pinned model is back
    return await _note_served(ledger, job, served)


async def _note_served(ledger: Ledger, job: Job, served: Pin) -> Job:
    """The job after a run on `served`, which was no drift."""
    unpinned = job.pin is None or not (job.pin.resolved or job.pin.drifted_to(served))
    if job.uses_model and unpinned and served.resolved:
        await ledger.outbox.post(routes.pinned_late(job, served))
        return replace(job, pin=served, drift=None)
    if job.drift and job.pin and not job.pin.drifted_to(served):
        # The old model is back, so the next swap is news again, for all of its jobs.
        back = [other for other in await _sharing_pin(ledger, job) if other.drift]
        await ledger.db.jobs.save(*(replace(other, drift=None) for other in back))
        return replace(job, drift=None)
    return job


async def _note_drift(ledger: Ledger, job: Job, served: Pin) -> Job:
    """Tells each owner once for each change, or follows the change where the route says so."""
    if job.pin is None or job.drift == served or not job.pin.drifted_to(served):
        return job
    route = ledger.settings.runner.models.get(served.route)
    follow = route is not None and route.on_drift == "follow" and served.listed
    sharing = await _sharing_pin(ledger, job)
    affected = [other for other in sharing if other.drift != served and other.state not in FINISHED]
    by_owner: dict[str, list[Job]] = defaultdict(list)
    for other in affected or [job]:
        by_owner[other.owner].append(other)
    tell = routes.followed if follow else routes.drifted
    await ledger.outbox.post(*(tell(jobs, job.pin, served) for jobs in by_owner.values()))

    def noted(other: Job) -> Job:
        return replace(other, pin=served, drift=None) if follow else replace(other, drift=served)

    await ledger.db.jobs.save(*map(noted, affected))
    return noted(job)


def held_for_model(job: Job, run: Run, result: RunResult, now: float) -> Decision | None:
    """Puts a drifted run back in the queue, unless the job's next fire makes up for it."""
    if run.stop_requested or job.removed_at is not None or result.served is None:
        return None
    # An edit may have given it another model, which only a new start can tell.
    repinned = run.version != job.version or (job.pin is not None and not job.pin.drifted_to(result.served))
    answered = run.carry.continuation is not None and run.carry.continuation.kind in (
        "approve",
        "deny",
        "answer",
    )
    replaceable = run.recurring or run.aside or run.trigger is Trigger.MANUAL
    if replaceable and not (repinned or answered):
        return None
    waiting = run.become(
        Status.QUEUED,
        **spending(run, result),
        reason="" if repinned else result.reason,
        not_before=None if repinned else now + RECHECK_SECONDS,
        started_at=None,
        give_up_at=None,
        carry=replace(run.carry, continuation=run.carry.continuation or Continuation("retry", result.reason))
        if result.tokens_in
        else run.carry,
    )
    return Decision(job, changed=[waiting])


async def _sharing_pin(ledger: Ledger, job: Job) -> list[Job]:
    if job.pin is None:
        return []
    route_name = ledger.settings.runner.route_name
    return [
        other
        for other in await ledger.db.jobs.pinned_to(job.pin)
        if other.pin == job.pin
        and other.options.worker == job.options.worker
        and route_name(other.options.model) == route_name(job.options.model)
    ]
