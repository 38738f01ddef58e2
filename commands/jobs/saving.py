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
from scheduler.rules.fires import activated
from scheduler.schedules.schedule import At
from scheduler.store.queries.jobs import Version
from scheduler.upkeep.clock_watch import CLOCK_SLACK

REMINDERS_PER_JOB = 10


async def create(context: Context, definition: Definition, pin: Pin | None) -> Job:
    return (await create_all(context, [(definition, pin)]))[0]


async def create_all(context: Context, wanted: Sequence[tuple[Definition, Pin | None]]) -> list[Job]:
    """Their names must differ. If it refuses, it has written nothing."""
    await context.write()
    definitions = [definition for definition, _ in wanted]
    await check_names_free(context, context.caller.user, *(each.name for each in definitions))
    await check_room_for(context, *definitions)
    jobs = [activated(job, context.typed_at) for job in await _new_jobs(context, wanted)]
    await _save(context, jobs, parent=None)
    return jobs


async def create_unlisted(context: Context, definition: Definition) -> Job:
    """It is done from the start, so it counts toward no cap, and leaves as a one-shot does."""
    (job,), now = await _new_jobs(context, [(definition, None)]), context.now
    job = job.become(
        JobState.DONE, name=f"{job.name}-{job.id}", unlisted=True, schedule=At(now), last_due=now
    )
    await _save(context, [job], parent=None)
    return job


async def _new_jobs(context: Context, wanted: Sequence[tuple[Definition, Pin | None]]) -> list[Job]:
    transaction = await context.write()
    ids: set[str] = set()
    while missing := len(wanted) - len(ids):
        drawn = {short_id(JOB_ID_LENGTH) for _ in range(missing)}
        ids |= drawn - (await transaction.db.jobs.by_ids(drawn)).keys()
    return [
        Job(
            **definition.parts(),
            id=ids.pop(),
            owner=context.caller.user,
            trusted=context.operator,
            room=context.caller.room,
            via_api=context.caller.via_api,
            created_at=transaction.now,
            pin=pin,
        )
        for definition, pin in wanted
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
    retimed = retimed or (definition.schedule, definition.tz) != (job.schedule, job.tz)
    new = replace(
        job,
        **definition.parts(),
        version=job.version + 1,
        pin=pin,
        drift=job.drift if pin == job.pin else None,
    )
    if retimed and (job.last_due or 0) > transaction.now + CLOCK_SLACK:
        new = replace(new, last_due=None)
    if job.nag and (retimed or not definition.options.nag):
        new = replace(new, nag=None)
    elif job.nag and definition.task != job.task:
        new = replace(new, nag=replace(job.nag, text=definition.task))
    if retimed and job.standby:
        new = replace(new, standby=replace(job.standby, next_fire=None))
    unexpired = (
        job.state is JobState.EXPIRED and (definition.options.expires or float("inf")) > transaction.now
    )
    if unexpired or (job.state is JobState.DONE and retimed):
        await check_room_for(context, definition)
        new = back_on_schedule(replace(new, failures=0, reason=""), transaction.now)
    elif job.state is JobState.ACTIVE and (retimed or definition.options.before != job.options.before):
        new = activated(new, transaction.now)
    await _save(context, [new], parent)
    await requeue(transaction, new)
    return new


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


async def _save(context: Context, jobs: Sequence[Job], parent: int | None) -> None:
    await context.db.jobs.save(*jobs)
    versions = (
        Version(
            job_id=job.id,
            number=job.version,
            made_at=context.now,
            made_by=context.caller.user,
            parent=parent,
            definition=Definition(**job.parts()),
        )
        for job in jobs
    )
    await context.db.versions.save(*versions)
