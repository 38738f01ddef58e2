"""A pause that a file sets or ends. It is no part of a job's versions, so it is kept beside them for `undo`."""

from commands.core.context import Context
from commands.transfer.exporting import pause_of
from scheduler.model.job import Job
from scheduler.model.job_records import Pause, Switch
from scheduler.model.states import IN_SERVICE, JobState
from scheduler.rules.fires import activated


def switched(job: Job, pause: Pause | None, now: float) -> Job:
    if pause and job.state in IN_SERVICE:
        return job.become(JobState.PAUSED, paused_until=pause.until, paused_by_all=pause.by_all)
    return activated(job, now) if job.state is JobState.PAUSED else job


async def standing_switch(context: Context, job: Job) -> Switch | None:
    """What an import did to the job's pause, unless the job was edited, paused or resumed since."""
    switch = await context.db.switches.get(job.id)
    return switch if switch and (switch.version, switch.after) == (job.version, pause_of(job)) else None


async def take_back(context: Context, job: Job, switch: Switch) -> Job:
    transaction = await context.write()
    over = switch.before and switch.before.until and switch.before.until <= transaction.now
    job = switched(job, None if over else switch.before, transaction.now)
    await transaction.db.switches.delete(job.id)
    await transaction.db.jobs.save(job)
    return job
