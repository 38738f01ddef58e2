"""`ask`: a question for an agent, at once. An unlisted job holds its runs, and goes with their history."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.handlers.running import started
from commands.jobs import lifecycle
from commands.jobs.definitions import define
from commands.jobs.saving import create_unlisted
from commands.present.views import run_view
from runner.kinds.traits import Kind
from runner.spec import Data
from scheduler.model.refusal import Refusal
from scheduler.model.run import Carry, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import sentence
from scheduler.notifications.voice.doubts import doubts
from scheduler.notifications.words import series
from scheduler.reports import read_report

QUESTIONS_AT_ONCE = 5
ANSWER_WAIT = 120
_ONLY_FOR_JOBS = "name note notify to urgent retries priority catchup overload expires memory"


@handles("ask")
async def ask(context: Context, request: Request) -> Reply:
    return await ask_about(context, request, ())


async def ask_about(context: Context, request: Request, data: tuple[Data, ...]) -> Reply:
    """`data` is given to the agent with the question."""
    if needless := sorted(request.options.keys() & _ONLY_FOR_JOBS.split()):
        names = series([f"`{name}=`" for name in needless])
        raise Refusal("invalid", f"A question is answered once, here. Send it without {names}")
    request = replace(request, when="in 1m", options={**request.options, "memory": "off"})
    definition = await define(context, request, Kind.AGENT, "ask")
    await _check_not_too_many(context)
    job = await create_unlisted(context, replace(definition, options=replace(definition.options, to=None)))
    first = await lifecycle.fire(
        context, job, Trigger.ASK, carry=Carry(asked=context.place, data=data, private=bool(data))
    )
    reply = started(context, job, first, "is being looked into")

    async def completed() -> Reply:
        run = await context.scheduler.until_ended(first.id, ANSWER_WAIT) or first
        report = await read_report(context.settings, run, -1)
        if run.live:
            text = f"⏳ It is still at work. In a moment: `report {run.id}`"
        elif run.status is Status.OK:
            text = "\n\n".join(filter(None, [doubts(run.unverified), report])) or "It had nothing to say."
        else:
            text = f"No answer. {sentence(run.reason or run.status)} See `report {run.id}`"
        return replace(reply, text=text, data={"run": run_view(context, job, run), "report": report})

    return replace(reply, completed=completed)


async def _check_not_too_many(context: Context) -> None:
    db = (await context.write()).db
    waiting = {ticket.job_id for ticket in await db.runs.tickets() if ticket.trigger == Trigger.ASK}
    own = [job for job in (await db.jobs.by_ids(waiting)).values() if job.owner == context.caller.user]
    if len(own) >= QUESTIONS_AT_ONCE:
        raise Refusal("limit", f"{len(own)} of your questions are still open. Ask again after an answer.")
