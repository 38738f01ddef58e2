"""Taking or turning down an offer: a command that the bot has shown, and runs if its user agrees."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import Request, parse
from scheduler.model.message import Delivery, Message, Purpose
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import moment
from scheduler.schedules.schedule import At
from scheduler.settings import DAY

IMPORT = "import\n"  # starts an offer whose rest is a file, which may be longer than any command
OFFER_STANDS = DAY
BARE_ANSWER_WITHIN = 15 * 60
_RECENT = 20
DECLINED = Reply("Nothing was changed.")


async def take_offer(context: Context, message: Message, *, agrees: bool) -> Reply:
    reply = await carry_out(context, message, message.offer) if agrees and message.offer else DECLINED
    await close_offer(context, message, reply)
    return reply


async def carry_out(context: Context, message: Message, command: str) -> Reply:
    await _check_fresh(context, message)
    context.confirmed, context.about = True, message
    # `in 20m` in a draft means the fire that the draft showed.
    context.caller = replace(context.caller, sent_at=message.created_at)
    file = command.removeprefix(IMPORT)
    request = parse(file) if file == command else Request("import", body=file)
    reply = await dispatch(context, request)
    if (request.when or request.command == "snooze") and reply.job_id:
        await _check_still_ahead(context, reply.job_id)
    return reply


async def close_offer(context: Context, message: Message, reply: Reply) -> None:
    """Refuses, and so takes back what was done, if it was closed before."""
    db = (await context.write()).db
    current = await db.messages.get(message.id)
    if not (current and (current.offer or current.choices or current.draft or reply.offer)):
        raise Refusal("conflict", "That was answered already.")
    await db.messages.withdraw_offer(message.id)


async def offer_just_made(context: Context) -> Message | None:
    """What a bare `yes` or `2` can only mean."""
    last = await just_said(context)
    return last if last and (last.offer or last.choices or last.draft) else None


async def just_said(context: Context, *purposes: Purpose) -> Message | None:
    """The last such message that this user got, if that was a moment ago. By default, a reply or a question."""
    recent = [
        message
        for purpose in purposes or (Purpose.QUESTION, Purpose.REPLY)
        for message in await context.db.messages.newest(Delivery.SENT, purpose, _RECENT)
        if message.user == context.caller.user
    ]
    last = max(recent, key=lambda message: message.created_at, default=None)
    fresh = last and 0 <= context.typed_at - last.created_at <= BARE_ANSWER_WITHIN
    return last if fresh else None


async def _check_fresh(context: Context, message: Message) -> None:
    if context.now - message.created_at > OFFER_STANDS:
        raise Refusal("conflict", "Nothing was changed: that was over a day ago. Send it again.")
    if message.job_id:
        newest = await context.db.versions.newest(message.job_id, 1)
        if newest and newest[0].made_at > message.created_at:
            raise Refusal("conflict", "Nothing was changed: the job was edited after that draft. Ask again.")


async def _check_still_ahead(context: Context, job_id: str) -> None:
    job = await context.db.jobs.get(job_id)
    if job and job.next_fire and isinstance(job.schedule, At) and job.schedule.instant <= context.now:
        time = moment(job.schedule.instant, job.tz, context.now)
        raise Refusal("conflict", f"Nothing was changed: its time, {time}, has passed. Ask again.")
