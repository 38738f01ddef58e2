"""`snooze` and `done`: the answers to a reminder."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.lookup import job_called, no_such_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, parse_moment
from commands.handlers.creating import make
from commands.jobs import lifecycle
from commands.present.wording import about_job, outlook
from scheduler.engine.actions import bring_up_to_now
from scheduler.model.job import Job, Nag
from scheduler.model.message import Delivery, Message, Purpose
from scheduler.model.refusal import Refusal
from scheduler.model.run import Trigger
from scheduler.model.states import IN_SERVICE
from scheduler.notifications.voice.common import title
from scheduler.notifications.words import code, moment, series
from scheduler.rules.fires import spent
from scheduler.rules.nagging import MOST_REPEATS, can_nag

JUST_RANG = 3600
_RECENT = 200


@handles("snooze")
async def snooze(context: Context, request: Request) -> Reply:
    await context.write()
    job, rang = await _reminder(context, request)
    run = await context.db.runs.get(rang.run_id) if rang and rang.run_id else None
    if run is None:
        raise Refusal(
            "invalid", f"Send `snooze` as a reply to the reminder. To move it: `edit {job.name} in 1h`"
        )
    filled_in = None if run.trigger is Trigger.NOTICE else run.carry.task
    text = filled_in or job.task
    own = job.owner == context.caller.user
    tz = job.tz if own else await context.zone()
    until = parse_moment(request.words[0], tz, context.typed_at, day_is_enough=False)
    if not can_nag(job) or run.trigger is Trigger.NOTICE:
        options = {"tz": tz} | ({"to": job.options.to} if job.options.to and own and context.operator else {})
        made = await make(context, Request("remind", when=request.words[0], options=options, body=text))
        drop = f"To drop that: `remove {made.data['job']['name']}`"
        return replace(made, text=f"{_snoozed(job, until, tz, context.now)}. {drop}")
    await context.db.jobs.save(replace(job, nag=Nag(until, MOST_REPEATS + 1, run.id, text, snoozed=True)))
    back = min(until, job.next_fire or until)
    why = ", when it is next due" if back < until else ""
    return _about(job, f"{_snoozed(job, back, tz, context.now)}{why}.", run.id)


def _snoozed(job: Job, until: float, tz: str, now: float) -> str:
    return f"💤 {title(job)} is snoozed until {moment(until, tz, now)}"


@handles("done")
async def done(context: Context, request: Request) -> Reply:
    transaction = await context.write()
    job, rang = await _reminder(context, request)
    run = await context.db.runs.get(rang.run_id) if rang and rang.run_id else None
    early = run is None or run.trigger is Trigger.NOTICE
    to_come = job.once and job.state in IN_SERVICE and not (spent(job) or job.nag)
    if to_come and early and context.may_see(job):
        job, _ = await lifecycle.remove(context, job)
        return await about_job(
            context, job, f"✅ {title(job)} is done, and will not ring. If not: `undo {job.name}`"
        )
    job = replace(job, nag=None)
    await transaction.db.jobs.save(job)
    return _about(
        job, f"✅ {title(job)} is done.\n{outlook(job, context.now) if job.next_fire else ''}".rstrip()
    )


def _about(job: Job, text: str, run_id: str | None = None) -> Reply:
    """Without the job's details: whoever answers a room's reminder may not be its owner."""
    return Reply(text, {"job": {"id": job.id, "name": job.name}}, job_id=job.id, run_id=run_id)


async def _reminder(context: Context, request: Request) -> tuple[Job, Message | None]:
    """The one that is named, replied to or ringing, and the message with which it rang, if that is known."""
    about = context.about if context.about and context.about.job_id and not request.target else None
    heard = [] if about else await _heard(context)
    if about:
        job = await context.db.jobs.get(about.job_id or "")
    elif request.target:
        job = await job_called(context, request.target) or await _of_the_room(context, heard, request.target)
        if job is None:
            raise await no_such_job(context, request.command, request.target)
    else:
        job = await _ringing(context, request, heard)
    # A reminder that an operator sends to a room is for everyone in it.
    if job is None or job.removed_at is not None or not (context.may_see(job) or job.options.to):
        raise Refusal("invalid", f"Send `{request.command}` as a reply to a reminder. See `list`")
    if not job.kind.traits.rings:
        raise Refusal("invalid", f"{code(job.name)} is no reminder. To hold it: `pause {job.name} for 1h`")
    job = await bring_up_to_now(await context.write(), job)
    return job, about or next((message for message in heard if message.job_id == job.id), None)


async def _heard(context: Context) -> list[Message]:
    """The latest reminders that went to the caller, or to the room where they speak."""
    user, room = context.caller.user, context.caller.room
    recent = await context.db.messages.newest(Delivery.SENT, Purpose.REMINDER, _RECENT)
    return [each for each in recent if each.user == user or (room and room == (each.tried_room or each.room))]


async def _of_the_room(context: Context, heard: list[Message], name: str) -> Job | None:
    rang = {message.job_id for message in heard}
    return next((job for job in await context.db.jobs.named(name) if job.id in rang), None)


async def _ringing(context: Context, request: Request, heard: list[Message]) -> Job | None:
    jobs = await context.db.jobs.by_ids({message.job_id for message in heard if message.job_id})
    just_now = {message.job_id for message in heard if context.typed_at - message.created_at <= JUST_RANG}
    kept = [job for job in jobs.values() if job.removed_at is None]
    meant = [job for job in kept if job.nag] or [job for job in kept if job.id in just_now]
    if len(meant) > 1:
        names = series(sorted(code(job.name) for job in meant)[:5], "or")
        raise Refusal("conflict", f"Which one: {names}? Send `{request.command}` as a reply to it.")
    return meant[0] if meant else None
