"""A restored backup is behind what really happened, so nothing in it may go on by itself."""

from dataclasses import replace

from scheduler.model.message import Delivery
from scheduler.model.reasons import Why
from scheduler.model.states import JobState, Status
from scheduler.rules.fires import done_if_spent
from scheduler.store.database import Database


async def hold_everything(db: Database, now: float) -> None:
    """Pauses every job as `pause all` does, and drops old runs, questions and messages."""
    for was in (JobState.PAUSED, JobState.ACTIVE):
        for job in await db.jobs.listed(state=was):
            by_all = was is JobState.ACTIVE or job.paused_by_all or job.paused_until is not None
            await db.jobs.save(done_if_spent(job.become(JobState.PAUSED, paused_by_all=by_all)))
    for status in (Status.QUEUED, Status.RUNNING):
        await db.runs.save(
            *(run.end(Status.CANCELLED, now, Why.RESTORED) for run in await db.runs.with_status(status))
        )
    await db.runs.save(*(replace(run, asking=False) for run in await db.runs.asking()))
    for state in (Delivery.HELD, Delivery.PENDING):
        await db.messages.save(
            *(replace(message, state=Delivery.KEPT) for message in await db.messages.in_state(state))
        )
