"""Replies that are no command: the answer to a run's question, and a follow-up on a report."""

from contextlib import suppress
from dataclasses import replace

from commands.chat.short_answers import agreement, assents, number_in
from commands.core.context import Context
from commands.core.lookup import find_run, job_called, run_called
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import COMMANDS, MAX_TASK, Request, fold, parse
from commands.handlers.running import started
from commands.jobs import lifecycle
from runner.kinds.traits import Kind
from runner.spec import Continuation, Data
from scheduler.engine.kept.job_memory import choices_of
from scheduler.model.message import Message, Purpose
from scheduler.model.refusal import Refusal
from scheduler.model.run import Carry, Run, Trigger
from scheduler.store.database import Database

SNOOZE_HINT = "That is no command. Reply `done`, or to have this reminder again, `snooze 1h`"


def reported_run(message: Message | None) -> str | None:
    """The run that words in reply to this message follow up on."""
    return message.run_id if message and message.purpose is not Purpose.REMINDER else None


async def is_nagging(db: Database, message: Message) -> bool:
    """Whether this is a reminder whose fire is still being repeated."""
    job = (
        await db.jobs.get(message.job_id) if message.purpose is Purpose.REMINDER and message.job_id else None
    )
    return bool(job and job.nag and job.nag.run_id == message.run_id)


async def waiting_run(context: Context, message: Message) -> Run | None:
    if message.purpose is not Purpose.QUESTION or not message.run_id:
        return None
    run = await context.db.runs.get(message.run_id)
    return run if run and run.asking else None


async def picked_number(context: Context, message: Message, text: str) -> str | None:
    """A bare number in reply to a watch that has listed prices."""
    number = number_in(text)
    job = await context.db.jobs.get(message.job_id) if number and message.job_id else None
    return str(number) if number and job and await choices_of(context.db, job) else None


async def answer_question(context: Context, run: Run, text: str) -> Reply:
    """Any words answer a question. To a request for approval only a yes is a yes; other words say why not."""
    approval = run.asked_for_approval
    request = Request("deny" if approval else "answer", body=_within_limit(text))
    if approval and assents(text, run):
        return await dispatch(context, Request("approve"))
    if approval and fold(text).startswith("approve "):
        parse(text)  # a slip in it is no refusal of the call
    with suppress(Refusal):
        typed = parse(text)
        answers = typed.command in ("approve", "deny", "answer")
        # `try again` and `remove less` parse, but name no job. Like a bare `stop`, they are reasons.
        if (answers or (approval and typed != Request("stop"))) and await names_what_exists(context, typed):
            request = typed
    if approval and (agrees := agreement(text)) is not None:
        request = Request("approve" if agrees else "deny")
    return await dispatch(context, request)


async def names_what_exists(context: Context, request: Request) -> bool:
    name = request.target
    if name in (None, "all") or COMMANDS[request.command].needs("NAME", "ID"):
        return True
    return bool(await job_called(context, name or "") or await run_called(context, name))


async def follow_up(context: Context, run_id: str, text: str, data: tuple[Data, ...] = ()) -> Reply:
    """Asks the agent, with that run's context and the job's limits."""
    transaction = await context.write()
    job, earlier = await find_run(context, Request("report", target=run_id))
    earlier = await transaction.db.runs.last_of_fire(earlier)
    if job.removed_at is not None:
        raise Refusal("conflict", f"That job was removed. To bring it back: `undo {job.name}`")
    if job.kind.traits.rings:
        raise Refusal("invalid", SNOOZE_HINT)
    if not (context.settings.runner.models or job.options.worker):
        raise Refusal("invalid", "That is no command, and the config has no model to ask. See `help`")
    # A job has one run at a time, so a second question waits for the first, and goes on from it.
    if earlier.live and earlier.trigger not in (Trigger.REPLY, Trigger.ASK):
        raise Refusal("conflict", "That run has not ended yet. Ask again when its report is here.")
    question = _within_limit(text)
    if earlier.kind.traits.uses_model and (earlier.tokens_in or earlier.live):
        carry = Carry(
            continuation=Continuation("follow_up", question, journal=earlier.fire), asked=context.place
        )
    else:
        carry = Carry(task=question, report_of=earlier.id, asked=context.place)
    carry = replace(carry, data=data, private=bool(data) or earlier.carry.private)
    run = await lifecycle.fire(context, job, Trigger.REPLY, kind=Kind.AGENT, carry=carry)
    return started(context, job, run, "is being looked into" if job.unlisted else "is looking into that")


def _within_limit(text: str) -> str:
    if len(text) > MAX_TASK:
        raise Refusal(
            "limit", f"That is {len(text):,} characters, and the limit is {MAX_TASK:,}. Shorten it."
        )
    return text.encode(errors="replace").decode()
