"""A run that passes a cap on tokens or money goes back to the queue, and later goes on from its journal."""

from dataclasses import replace

from runner.spec import Continuation, RunResult
from scheduler.model.job import Job
from scheduler.model.reasons import Why
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.voice import alerts
from scheduler.rules.decision import Decision
from scheduler.rules.policy import spending


def requeued(job: Job, run: Run, result: RunResult, now: float) -> Decision | None:
    """None if it is not to go on."""
    if run.stop_requested or job.removed_at is not None:
        return None
    ran = run.carry.ran + max(0, now - (run.started_at or now))
    waiting = run.become(
        Status.QUEUED,
        **spending(run, result),
        why=Why.NONE,
        # As a later attempt it keeps its job, and no newer fire overtakes it.
        attempt=run.attempt + 1,
        impatient=False,
        started_at=None,
        give_up_at=None,
        carry=replace(run.carry, continuation=Continuation("retry", result.reason), ran=ran),
    )
    return Decision(job, changed=[waiting])


def tell_once(decision: Decision, run: Run) -> None:
    if not run.carry.told_of_wait:
        decision.changed.append(replace(run, carry=replace(run.carry, told_of_wait=True)))
        decision.messages.append(alerts.waits_for_tokens(decision.job, run))
