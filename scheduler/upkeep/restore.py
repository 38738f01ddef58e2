"""A restored backup is behind what really happened, so nothing in it may go on by itself."""

from dataclasses import replace

from scheduler.model.job import Job
from scheduler.model.message import Delivery
from scheduler.model.reasons import Why
from scheduler.model.states import IN_SERVICE, JobState, Status
from scheduler.rules.fires import done_if_spent
from scheduler.schedules.schedule import At
from scheduler.store.database import Database


async def hold_everything(db: Database, now: float) -> list[Job]:
    """Pauses every job as `pause all` does, and drops old runs, questions and messages.

    Returns the one-shots that may or may not have run since the backup. `resume all` leaves those.
    """
    in_doubt = []
    for job in await db.jobs.listed():
        was = job.standby or job
        if was.state not in IN_SERVICE:
            continue
        passed = isinstance(job.schedule, At) and job.schedule.instant <= now
        by_all = was.state is JobState.ACTIVE or was.paused_by_all or was.paused_until is not None
        in_doubt += [job] if passed and by_all else []
        paused = job.become(JobState.ACTIVE).become(JobState.PAUSED, paused_by_all=by_all and not passed)
        if passed and by_all:
            paused = replace(paused, last_due=None)  # a fire that was in flight is to be had again too
        await db.jobs.save(done_if_spent(replace(paused, reason="") if job.standby else paused))
    await db.bulk.end_nags(None)
    for status in (Status.QUEUED, Status.RUNNING):
        await db.runs.save(
            *(run.end(Status.CANCELLED, now, Why.RESTORED) for run in await db.runs.with_status(status))
        )
    await db.runs.save(*(replace(run, asking=False) for run in await db.runs.asking()))
    for state in (Delivery.HELD, Delivery.PENDING):
        await db.messages.save(
            *(replace(message, state=Delivery.KEPT) for message in await db.messages.in_state(state))
        )
    return in_doubt
