"""Storing a definition: as a new job, or as the next version of one."""

from dataclasses import replace

from commands.context import Context
from commands.definitions import check_no_cycle
from runner.spec import Kind, Pin
from scheduler.actions import requeue
from scheduler.chores import CLOCK_SLACK
from scheduler.fires import activated
from scheduler.model import JOB_ID_LENGTH, Definition, Job, short_id
from scheduler.refusal import Refusal
from scheduler.states import DISABLED, FINISHED, JobState
from scheduler.store.jobs import Version
from scheduler.words import code

REMINDERS_PER_JOB = 10


async def pin_for(context: Context, definition: Definition, job: Job | None = None) -> Pin | None:
    """The pin that the job has, unless it is to use another model. Call before the transaction: it asks the server."""
    if not definition.uses_model:
        return None
    options = definition.options
    if job and job.pin and (job.options.model, job.options.worker) == (options.model, options.worker):
        return job.pin
    served = await served_now(context, definition)
    if served and not served.listed:
        raise Refusal(
            "invalid",
            f"{code(served.route)} does not list a model {code(served.model)}. "
            f"Name one that it serves: `model={served.route}/MODEL`",
        )
    return served


async def served_now(context: Context, definition: Definition) -> Pin | None:
    executor = context.scheduler.executors.get(definition.options.worker or "")
    served = await executor.resolve(definition.options.model) if executor else None
    return served if served and served.address else None


async def create(context: Context, definition: Definition, pin: Pin | None) -> Job:
    ledger = await context.write()
    await check_name_free(context, definition.name, context.caller.user)
    await check_room_for(context, definition)
    while await ledger.db.jobs.get(job_id := short_id(JOB_ID_LENGTH)):
        pass
    job = Job(
        **definition.parts(),
        id=job_id,
        owner=context.caller.user,
        trusted=context.operator,
        room=context.caller.room,
        via_api=context.caller.via_api,
        created_at=ledger.now,
        pin=pin,
    )
    return await _save(context, activated(job, context.typed_at), parent=None)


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
    ledger = await context.write()
    if definition.name != job.name:
        await check_name_free(context, definition.name, job.owner)
    await check_no_cycle(context, job, definition.schedule)
    retimed = retimed or (definition.schedule, definition.tz) != (job.schedule, job.tz)
    new = replace(
        job,
        **definition.parts(),
        version=job.version + 1,
        pin=pin,
        drift=job.drift if pin == job.pin else None,
    )
    if retimed and (job.last_due or 0) > ledger.now + CLOCK_SLACK:
        new = replace(new, last_due=None)
    unexpired = job.state is JobState.EXPIRED and (definition.options.expires or float("inf")) > ledger.now
    if unexpired or (job.state is JobState.DONE and retimed):
        await check_room_for(context, definition)
        new = back_on_schedule(replace(new, failures=0, reason=""), ledger.now)
    elif job.state is JobState.ACTIVE and (retimed or definition.options.before != job.options.before):
        new = activated(new, ledger.now)
    await _save(context, new, parent)
    await requeue(ledger, new)
    return new


def back_on_schedule(job: Job, now: float) -> Job:
    """Active again, or done if it is a one-shot with nothing left to do."""
    job = activated(job, now)
    return job.become(JobState.DONE) if job.once and job.next_fire is None else job


async def check_name_free(context: Context, name: str, owner: str) -> None:
    for other in await context.db.jobs.named(name):
        if other.owner == owner:
            change = f"`edit {name} in 1h: …`" if other.state in FINISHED | DISABLED else f"`edit {name}: …`"
            raise Refusal(
                "conflict",
                f"There is a job {code(name)} already, and it is unchanged. To change it: {change} "
                "Or choose another name.",
            )


async def check_room_for(context: Context, definition: Definition) -> None:
    reminders = definition.kind is Kind.REMINDER
    cap = context.settings.max_jobs * (REMINDERS_PER_JOB if reminders else 1)
    if await context.db.jobs.count_toward_cap(reminders=reminders) >= cap:
        raise Refusal(
            "limit",
            f"The limit of {cap:,} {'reminders' if reminders else 'jobs'} is reached. "
            "Make room with `remove JOB`, or raise `max_jobs` in the config.",
        )


async def _save(context: Context, job: Job, parent: int | None) -> Job:
    await context.db.jobs.save(job)
    await context.db.versions.save(
        Version(
            job_id=job.id,
            number=job.version,
            made_at=context.now,
            made_by=context.caller.user,
            parent=parent,
            definition=Definition(**job.parts()),
        )
    )
    return job
