"""`run`, `try`, `stop`, and the answers to a run that needs a human."""

from dataclasses import replace
from typing import Literal

from commands.access.scope import check_scope
from commands.core.context import Context
from commands.core.lookup import find_job, job_to_change, named_run
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.jobs import lifecycle
from commands.present.views import job_view, run_view
from runner.spec import Continuation, Data
from scheduler.engine import actions
from scheduler.engine.kept import standing
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.voice.common import sentence, symbol, title
from scheduler.notifications.voice.doubts import brief_doubts
from scheduler.notifications.voice.head import head
from scheduler.notifications.words import code, moment
from scheduler.reports import read_report
from scheduler.settings import LOCAL_USER

STOP_WAIT = 5
COMPARED_CHARS = 700


def started(context: Context, job: Job, run: Run, doing: str) -> Reply:
    data = {"job": job_view(job), "run": run_view(context, job, run)}
    return Reply(f"⏳ {title(job)} {doing}.", data, job_id=job.id, run_id=run.id, progress=True)


@handles("run")
async def run_now(context: Context, request: Request) -> Reply:
    job = await job_to_change(context, request)
    if request.body and job.kind.traits.payload != "unused":  # a payload is a say in what the job does
        check_scope(context, request, job)
    return started(context, job, await lifecycle.run_now(context, job, request.body), "is starting")


@handles("try")
async def rehearse(context: Context, request: Request) -> Reply:
    job = await find_job(context, request)
    compare_with: tuple[Data, ...] = ()
    if last := await context.db.runs.last_report(job.id):
        text, _ = head(await read_report(context.settings, last, 2 * COMPARED_CHARS), COMPARED_CHARS)
        on_model = f", on {last.model}" if last.model else ""
        which = "The last report" if last.unconfirmed else "The last good report"
        if last.unconfirmed:
            text = f"{symbol(last)} {brief_doubts(last.unverified)}\n\n{text}"
        compare_with = (Data(f"{which}, {moment(last.due_at, job.tz, context.now)}{on_model}", text),)
    job = await job_to_change(context, request)
    run = await lifecycle.rehearse(context, job, last, compare_with)
    return started(context, job, run, "is being rehearsed, read-only")


@handles("stop")
async def stop(context: Context, request: Request) -> Reply:
    transaction = await context.write()
    if (named := await named_run(context, request)) and request.target:
        job, run = named[0], await transaction.db.runs.last_of_fire(named[1])
        if not run.live and not (run.stop_requested and run.status is Status.CANCELLED):
            raise Refusal("conflict", f"That run has ended already, as `{run.status}`. See `report {run.id}`")
        await actions.stop(transaction, job, [run] if run.live else [])
    else:
        job = await job_to_change(context, request)
        if not (live := await actions.live_runs(transaction, job)):
            raise Refusal(
                "conflict", f"{code(job.name)} is not running. To hold its schedule: `pause {job.name}`"
            )
        run = next((each for each in live if each.status is Status.RUNNING), live[0])
        await actions.stop(transaction, job, [run])

    def stopped(run: Run) -> Reply:
        text = f"⏹️ {title(job)}: run `{run.id}` is stopped. Its schedule is as it was."
        if not run.live and run.status is not Status.CANCELLED:
            text = f"{title(job)} ended as `{run.status}` before it could be stopped. See `report {run.id}`"
        return Reply(text, {"job": job_view(job), "run": run_view(context, job, run)}, job_id=job.id)

    async def completed() -> Reply:
        return stopped(await context.scheduler.until_ended(run.id, STOP_WAIT) or run)

    return replace(stopped(run), completed=completed)


@handles("approve", "deny", "answer")
async def answer(context: Context, request: Request) -> Reply:
    transaction = await context.write()
    job, run = await _asking(context, request)
    if not _may_answer(context, job, run):
        raise Refusal("forbidden", f"Only {code(job.owner)}, whose job it is, can answer that.")
    approval = run.asked_for_approval
    if approval and request.command == "answer":
        raise Refusal("invalid", f"That run asks for approval. Send `approve {run.id}` or `deny {run.id}`")
    kind: Literal["approve", "deny", "answer"] = "approve" if request.command == "approve" else "deny"
    text = request.body or ""
    if not approval:
        kind, text = "answer", text or ("Yes." if request.command == "approve" else "No.")
    if always := bool(request.words):
        await _approve_for_good(context, job, run)
    going_on = await actions.answer(transaction, job, run, Continuation(kind, text))
    if not going_on.live:
        data = {"job": job_view(job), "run": run_view(context, job, going_on)}
        text = f"{symbol(going_on)} {title(job)} does not run: {sentence(going_on.reason)}"
        return Reply(text, data, job_id=job.id)
    if always:
        return started(context, job, going_on, "goes on, and may make that exact call until it is edited")
    return started(context, job, going_on, "goes on without that" if kind == "deny" else "goes on")


async def _approve_for_good(context: Context, job: Job, run: Run) -> None:
    if context.confirmed:
        raise Refusal("forbidden", f"That must be typed: `approve {run.id} always`")
    if not (run.question and run.question.call):
        raise Refusal(
            "invalid",
            "`always` is only for an agent's call, and never for a command outside the sandbox. "
            f"For this once: `approve {run.id}`",
        )
    transaction = await context.write()
    if not await actions.withdrawal(transaction, job, run):
        await standing.allow(transaction, job, run.question)


def _may_answer(context: Context, job: Job, run: Run) -> bool:
    """What was made at the CLI before the config named an operator is the first operator's."""
    heir = context.settings.first_operator if job.owner == LOCAL_USER else None
    return context.caller.user in (job.owner, heir, run.carry.asked and run.carry.asked.user)


async def _asking(context: Context, request: Request) -> tuple[Job, Run]:
    if named := await named_run(context, request):
        if not named[1].asking:
            raise Refusal(
                "conflict",
                "That run waits for no answer: it has had one, the job was edited, or a later run has replaced it.",
            )
        return named
    if not request.target and not context.about:
        jobs = await context.db.jobs.by_ids({run.job_id for run in await context.db.runs.asking()})
        names = [job.name for job in jobs.values() if context.may_see(job)]
        raise Refusal(
            "invalid",
            f"Which run? Such as `{request.command} {names[0]}`" if names else "No run waits for you.",
        )
    job = await find_job(context, request)
    match await context.db.runs.asking(job.id):
        case [run]:
            return job, run
        case []:
            raise Refusal("conflict", f"No run of {code(job.name)} waits for an answer.")
        case _:
            raise Refusal(
                "conflict", f"Several of its runs wait. Name one of `runs {job.name} status=needs_human`"
            )
