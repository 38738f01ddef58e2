"""Storing a definition: as a new job, or as the next version of one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from commands.core.context import Context
from commands.jobs.definitions import check_no_cycle
from runner.spec import Pin
from scheduler.engine.actions import requeue
from scheduler.model.job import JOB_ID_LENGTH, Definition, Job, short_id
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.notifications.words import code
from scheduler.pacing import paced
from scheduler.rules.fires import activated
from scheduler.schedules.schedule import At
from scheduler.store.queries.jobs import Version
from scheduler.upkeep.clock_watch import CLOCK_SLACK

REMINDERS_PER_JOB = 10


async def create(context: Context, definition: Definition, pin: Pin | None) -> Job:
    await context.write()
    await check_names_free(context, context.caller.user, definition.name)
    await check_room_for(context, definition)
    (job,) = await new_jobs(context, [(definition, pin)])
    await _save(context, job := activated(job, context.typed_at), parent=None)
    return job


async def create_unlisted(context: Context, definition: Definition) -> Job:
    """It is done from the start, so it counts toward no cap, and leaves as a one-shot does."""
    await context.write()
    (job,), now = await new_jobs(context, [(definition, None)]), context.now
    job = job.become(
        JobState.DONE, name=f"{job.name}-{job.id}", unlisted=True, schedule=At(now), last_due=now
    )
    await _save(context, job, parent=None)
    return job


async def new_jobs(context: Context, wanted: Sequence[tuple[Definition, Pin | None]]) -> list[Job]:
    ids: set[str] = set()
    while missing := len(wanted) - len(ids):
        drawn = {short_id(JOB_ID_LENGTH) async for _ in paced(range(missing))}
        ids |= drawn - (await context.db.jobs.by_ids(drawn)).keys()
    return [
        Job(
            **definition.parts(),
            id=ids.pop(),
            owner=context.caller.user,
            trusted=context.operator,
            room=context.caller.room,
            via_api=context.caller.via_api,
            created_at=context.now,
            pin=pin,
        )
        async for definition, pin in paced(wanted)
    ]


async def revise(
    context: Context,
    job: Job,
    definition: Definition,
    pin: Pin | None,
    *,
    parent: int | None,
    retimed: bool = False,
) -> Job:
    """`job` must have been read in this transaction. `retimed` restarts a schedule that reads the same."""
    transaction = await context.write()
    if definition.name != job.name:
        await check_names_free(context, job.owner, definition.name)
    await check_no_cycle(context, job, definition.schedule)
    new = next_version(job, definition, pin, transaction.now, retimed=retimed)
    if _is_revived(job, definition, transaction.now, retimed):
        await check_room_for(context, definition)
    await _save(context, new, parent)
    await requeue(transaction, new)
    return new


def next_version(
    job: Job, definition: Definition, pin: Pin | None, now: float, *, retimed: bool = False
) -> Job:
    retimed = retimed or _is_retimed(job, definition)
    new = replace(
        job,
        **definition.parts(),
        version=job.version + 1,
        pin=pin,
        drift=job.drift if pin == job.pin else None,
    )
    if retimed and (job.last_due or 0) > now + CLOCK_SLACK:
        new = replace(new, last_due=None)
    if job.nag and (retimed or not definition.options.nag):
        new = replace(new, nag=None)
    elif job.nag and definition.task != job.task:
        new = replace(new, nag=replace(job.nag, text=definition.task))
    if retimed and job.standby:
        new = replace(new, standby=replace(job.standby, next_fire=None))
    if _is_revived(job, definition, now, retimed):
        return back_on_schedule(replace(new, failures=0, reason=""), now)
    if job.state is JobState.ACTIVE and (retimed or definition.options.before != job.options.before):
        return activated(new, now)
    return new


def _is_retimed(job: Job, definition: Definition) -> bool:
    return (definition.schedule, definition.tz) != (job.schedule, job.tz)


def _is_revived(job: Job, definition: Definition, now: float, retimed: bool) -> bool:
    if job.state is JobState.EXPIRED:
        return (definition.options.expires or float("inf")) > now
    return job.state is JobState.DONE and (retimed or _is_retimed(job, definition))


def back_on_schedule(job: Job, now: float) -> Job:
    """Active again, or done if it is a one-shot with nothing left to do."""
    job = activated(job, now)
    return job.become(JobState.DONE) if job.once and job.next_fire is None else job


async def check_names_free(context: Context, owner: str, *names: str) -> None:
    for other in await context.db.jobs.named_any(names):
        if other.owner == owner:
            name = other.name
            raise Refusal(
                "conflict",
                f"There is a job {code(name)} already, and it is unchanged. Choose another name, or change it "
                f"by sending the same with `edit {name}` in front of the schedule.",
            )


async def check_room_for(context: Context, *definitions: Definition) -> None:
    for reminders, more in Counter(each.kind.traits.rings for each in definitions).items():
        cap = context.settings.max_jobs * (REMINDERS_PER_JOB if reminders else 1)
        if await context.db.jobs.count_toward_cap(reminders=reminders) + more > cap:
            raise Refusal(
                "limit",
                f"The limit of {cap:,} {'reminders' if reminders else 'jobs'} is reached. "
                "Make room with `remove JOB`, or raise `max_jobs` in the config.",
            )


async def _save(context: Context, job: Job, parent: int | None) -> None:
    await context.db.jobs.save(job)
    version = Version(
        job_id=job.id,
        number=job.version,
        made_at=context.now,
        made_by=context.caller.user,
        parent=parent,
        definition=Definition(**job.parts()),
    )
    await context.db.versions.save(version)
