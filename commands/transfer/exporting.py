"""From stored jobs to entries."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from commands.core.context import Context
from commands.core.lookup import visible_jobs
from commands.grammar import option_texts, when_text
from commands.jobs.definitions import stored_definition
from commands.present.wording import with_leader_named
from commands.transfer.entry import Entry
from scheduler.model.job import Definition, Job
from scheduler.model.job_records import Pause
from scheduler.model.states import DISABLED, JobState
from scheduler.schedules.schedule import Every
from scheduler.settings import LOCAL_USER


async def own_jobs(context: Context, names: Iterable[str] | None = None) -> dict[str, Job]:
    """By name. Other people's stay out: imported, they would run with the importer's trust."""
    user = context.caller.user
    jobs = await (visible_jobs(context) if names is None else context.db.jobs.named_any(names))
    owners = (LOCAL_USER, user) if user == context.settings.first_operator else (user,)
    return {job.name: job for owner in owners for job in jobs if job.owner == owner}


async def as_written(context: Context, job: Job) -> Definition:
    """Its definition, with the job that it follows named."""
    definition = await stored_definition(context, job) if job.state is JobState.BROKEN else job
    schedule = await with_leader_named(context, definition.schedule)
    return replace(Definition(**definition.parts()), schedule=schedule)


def pause_of(job: Job) -> Pause | None:
    """A disabled job must not start firing in another bot."""
    if job.state is JobState.PAUSED or job.state in DISABLED:
        return Pause(until=job.paused_until, by_all=job.paused_by_all)
    return None


async def entry_of(context: Context, job: Job, conceal: Callable[[str], str]) -> Entry:
    definition = await as_written(context, job)
    options = {key: conceal(text) for key, text in option_texts(definition.options, definition.tz).items()}
    if context.settings.default_room and context.operator:
        options.setdefault("to", "")
    return Entry(
        place="",
        name=definition.name,
        kind=definition.kind,
        when=when_text(definition.schedule, definition.tz),
        task=conceal(definition.task),
        lessons=tuple(map(conceal, definition.lessons)),
        options={"tz": definition.tz, **options},
        since=definition.schedule.anchor if isinstance(definition.schedule, Every) else None,
        pause=pause_of(job),
    )
