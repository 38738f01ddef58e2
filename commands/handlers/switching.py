"""`pause`, `resume`, `enable` and `repin`."""

from dataclasses import replace

from commands.context import Context
from commands.definitions import check, stored_definition
from commands.grammar import Request, parse_duration
from commands.handlers.making import confirmation
from commands.lookup import find_job, job_to_change, visible_jobs
from commands.registry import handles
from commands.reply import Reply
from commands.saving import served_now
from commands.views import job_view
from commands.wording import about_job, outlook
from runner.spec import Pin
from scheduler import actions
from scheduler.due import unfit
from scheduler.fires import activated, clock_trigger, is_last_claim, new_fire, spent
from scheduler.ledger import Decision
from scheduler.model import Job
from scheduler.refusal import Refusal
from scheduler.states import DISABLED, FINISHED, JobState
from scheduler.store.jobs import UNREADABLE
from scheduler.voice.common import sentence, some_names, title
from scheduler.words import code, escape, moment, plural


@handles("pause")
async def pause(context: Context, request: Request) -> Reply:
    ledger = await context.write()
    until = context.typed_at + parse_duration(request.words[0]) if request.words else None
    if request.target == "all":
        jobs = await actions.claim(ledger, await visible_jobs(context))
        held = [job for job in jobs if job.state is JobState.ACTIVE or job.paused_by_all]
        held = [job.become(JobState.PAUSED, paused_until=until, paused_by_all=True) for job in held]
        await ledger.db.jobs.save(*held)
        ends = f" until {moment(until, await context.zone(), ledger.now)}" if until else ""
        return _about_all(held, f"⏸️ {plural(len(held), 'job')} paused{ends}. To go on: `resume all`")
    job = await job_to_change(context, request)
    if job.state not in (JobState.ACTIVE, JobState.PAUSED):
        raise Refusal("conflict", f"{code(job.name)} is not firing. {outlook(job, ledger.now)}")
    job = job.become(JobState.PAUSED, paused_until=until)
    await ledger.db.jobs.save(job)
    ends = f" until {moment(until, job.tz, ledger.now)}" if until else ""
    return await about_job(context, job, f"⏸️ {title(job)} is paused{ends}. To go on: `resume {job.name}`")


@handles("resume")
async def resume(context: Context, request: Request) -> Reply:
    ledger = await context.write()
    if request.target == "all":
        jobs = await actions.claim(ledger, await visible_jobs(context))
        released = [activated(job, ledger.now) for job in jobs if job.paused_by_all]
        await ledger.db.jobs.save(*released)
        left = [job.name for job in jobs if job.state is JobState.PAUSED and not job.paused_by_all]
        rest = f" Paused one by one, and still so: {some_names(left)}" if left else ""
        return _about_all(released, f"▶️ {plural(len(released), 'job')} resumed.{rest}")
    job = await job_to_change(context, request)
    if job.state is JobState.ACTIVE:
        return await confirmation(context, job, "was not paused")
    if job.state is not JobState.PAUSED:
        raise Refusal("conflict", f"{code(job.name)} is not paused. {outlook(job, ledger.now)}")
    job = activated(job, ledger.now)
    await ledger.db.jobs.save(job)
    return await confirmation(context, job, "is resumed")


@handles("enable")
async def enable(context: Context, request: Request) -> Reply:
    job = await job_to_change(context, request)
    ledger = await context.write()
    if job.state in FINISHED or job.state is JobState.PAUSED:
        raise Refusal("conflict", f"{code(job.name)} is not disabled. {outlook(job, ledger.now)}")
    decision = Decision(replace(job, failures=0, reason="", alerted_at=None))
    if job.state in DISABLED:
        definition = await stored_definition(context, job)
        check(context, definition, trusted=job.trusted)
        decision.job = activated(replace(decision.job, **definition.parts()), ledger.now)
        if fault := unfit(decision.job, context.settings):
            raise Refusal("conflict", f"{code(job.name)} is still broken: {sentence(fault)}")
        live = await actions.live_runs(ledger, job)
        if spent(decision.job) and not any(is_last_claim(job, run) for run in live):
            decision.update(last_due=max(ledger.now, decision.job.last_due or 0))
            again = new_fire(
                decision.job, clock_trigger(job), context.settings, ledger.now, due_at=decision.job.last_due
            )
            decision.added.append(again)
    await ledger.apply(decision)
    return await confirmation(
        context, decision.job, "is enabled, and runs now" if decision.added else "is enabled"
    )


@handles("repin")
async def repin(context: Context, request: Request) -> Reply:
    everything = request.target == "all"
    if everything:
        jobs = [job for job in await visible_jobs(context) if job.uses_model and job.reason != UNREADABLE]
    elif (job := await find_job(context, request)).uses_model:
        jobs = [job]
    else:
        raise Refusal("conflict", f"{code(job.name)} uses no model, so it has no pin.")
    served = await _served(context, jobs)
    unknown = [job for job in jobs if not _adoptable(served[_model(job)], job)]
    if unknown and len(unknown) == len(jobs):
        route = escape(context.settings.runner.route_name(unknown[0].options.model))
        raise Refusal(
            "conflict", f"Nothing was changed: {route} does not name a model to pin just now. See `status`"
        )
    ledger = await context.write()
    current = await ledger.db.jobs.by_ids(job.id for job in jobs)
    adopted = [
        replace(job, pin=pin, drift=None)
        for job in current.values()
        if _adoptable(pin := served.get(_model(job)), job)
    ]
    await ledger.db.jobs.save(*adopted)
    live = await ledger.db.runs.live(job.id for job in adopted)
    for job in adopted:
        if job.id in live:
            await actions.requeue(ledger, job)
    models = some_names(sorted({job.pin.name for job in adopted if job.pin}))
    if not everything and adopted:
        return await about_job(context, adopted[0], f"📌 {title(adopted[0])} is now pinned to {models}.")
    rest = (
        f" Unchanged, as their endpoint names no model: {some_names([job.name for job in unknown])}"
        if unknown
        else ""
    )
    text = (
        f"📌 {plural(len(adopted), 'job')} now pinned to {models}.{rest}"
        if adopted
        else "No job uses a model."
    )
    return _about_all(adopted, text)


def _model(job: Job) -> tuple[str | None, str | None]:
    return job.options.model, job.options.worker


async def _served(context: Context, jobs: list[Job]) -> dict[tuple[str | None, str | None], Pin | None]:
    return {
        model: await served_now(context, job) for model, job in {_model(job): job for job in jobs}.items()
    }


def _adoptable(served: Pin | None, job: Job) -> bool:
    """An endpoint that is merely silent must not cost a job its pin."""
    if served is None or not served.listed:
        return False
    return bool(served.resolved) or job.pin is None or not job.pin.resolved or job.pin.drifted_to(served)


def _about_all(jobs: list[Job], text: str) -> Reply:
    return Reply(text, {"jobs": [job_view(job) for job in jobs]})
