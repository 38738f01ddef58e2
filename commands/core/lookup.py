"""Finding the job or the run that a command means, among those that its caller may see."""

from commands.core.context import Context
from commands.grammar import Request
from scheduler.engine.actions import bring_up_to_now
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal, nearest
from scheduler.model.run import Run
from scheduler.notifications.words import code, series
from scheduler.settings import DAY
from scheduler.upkeep.retention import UNDO_DAYS

_NAMES_COMPARED = 500
_RUNS_SEARCHED = 200
_LOOKS = ("why", "report", "show", "history")
_EASILY_TAKEN_BACK = ("pause", "resume", "enable")


async def visible_jobs(context: Context) -> list[Job]:
    """Thousands take a while: `db.bulk` knows a little about each far sooner."""
    return [job for job in await context.db.jobs.listed(context.only_owner) if context.may_see(job)]


async def job_called(context: Context, name: str) -> Job | None:
    """By name, the caller's own first, or else by id."""
    jobs = [job for job in await context.db.jobs.named(name) if context.may_see(job)]
    jobs = [job for job in jobs if job.owner == context.caller.user] or jobs
    if len(jobs) > 1:
        choices = series([f"`{job.id}` ({code(job.owner)})" for job in jobs], "or")
        raise Refusal("conflict", f"Several people have a job named {code(name)}. Use its id: {choices}")
    job = jobs[0] if jobs else await context.db.jobs.get(name)
    return job if job and job.removed_at is None and context.may_see(job) else None


async def removed_job(context: Context, name: str) -> Job | None:
    """One that can still be brought back, the caller's own first. An older one may be half purged."""
    named = sorted(await context.db.jobs.removed(name), key=lambda job: job.owner != context.caller.user)
    jobs = [*named, await context.db.jobs.get(name)]
    since = context.now - UNDO_DAYS * DAY
    return next((job for job in jobs if job and (job.removed_at or 0) > since and context.may_see(job)), None)


async def find_job(context: Context, request: Request) -> Job:
    name = request.target or (context.about and context.about.job_id)
    if not name:
        if job := await _job_understood(context, request.command):
            return job
        raise Refusal(
            "invalid", f"Which job? Send `{request.command} JOB`, or reply to one of its messages. See `list`"
        )
    if job := await job_called(context, name):
        return job
    raise await no_such_job(context, request.command, name)


async def job_replied_to(context: Context) -> Job | None:
    job = await context.db.jobs.get(context.about.job_id) if context.about and context.about.job_id else None
    return job if job and context.may_see(job) else None


async def _job_understood(context: Context, command: str) -> Job | None:
    """Where none is named: the caller's only job, or, for a look, the one that last had something to say."""
    user, looks = context.caller.user, command in _LOOKS
    if not (looks or command in _EASILY_TAKEN_BACK):
        return None
    names = await context.db.jobs.names(user)
    if len(names) == 1:
        return await job_called(context, names[0])
    runs = await context.db.runs.newest(owner=user, limit=_RUNS_SEARCHED) if looks else []
    spoke = [run for run in runs if not (run.live or run.silent or run.kind.traits.rings)]
    jobs = await context.db.jobs.by_ids({run.job_id for run in spoke})
    latest = (jobs[run.job_id] for run in spoke)
    return next(
        (job for job in latest if not (job.removed_at or job.unlisted) and context.may_see(job)), None
    )


def check_is_a_job(job: Job) -> None:
    if job.unlisted:
        raise Refusal(
            "conflict", "That was a question, and is no job. To have one, reply: do this daily at 8"
        )


async def job_to_change(context: Context, request: Request) -> Job:
    """Begins the transaction, and claims a fire that is due first, so that the change cannot swallow it."""
    transaction = await context.write()
    job = await find_job(context, request)
    if request.command not in ("stop", "remove"):
        check_is_a_job(job)
    return await bring_up_to_now(transaction, job)


async def run_called(context: Context, run_id: str | None) -> tuple[Job, Run] | None:
    run = await context.db.runs.get(run_id) if run_id else None
    job = run and await context.db.jobs.get(run.job_id)
    return (job, run) if run and job and context.may_see(job) else None


async def named_run(context: Context, request: Request) -> tuple[Job, Run] | None:
    """The run that a `JOB|RUN` command names or replies to. A job of that name comes first."""
    if request.target and await job_called(context, request.target):
        return None
    return await run_called(context, request.target or (context.about.run_id if context.about else None))


async def find_run(context: Context, request: Request) -> tuple[Job, Run]:
    if found := await run_called(context, request.target):
        return found
    raise Refusal("not_found", f"There is no run {code(request.target or '')}. See `runs`")


async def no_such_job(context: Context, command: str, name: str) -> Refusal:
    missing = f"There is no job {code(name)}."
    if await removed_job(context, name):
        return Refusal("not_found", f"{code(name)} was removed. To bring it back: `undo {name}`")
    names = await context.db.jobs.names(context.only_owner) if context.caller.workspaces is None else []
    if len(names) > _NAMES_COMPARED:
        letters = set(name)
        names = sorted(names, key=lambda other: len(letters.symmetric_difference(other)))[:_NAMES_COMPARED]
    near = nearest(name, names)
    return Refusal(
        "not_found", f"{missing} Did you mean `{command} {near}`?" if near else f"{missing} See `list`"
    )
