"""`pause`, `resume`, `enable` and `repin`."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.lookup import find_job, job_to_change
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, parse_duration
from commands.handlers.creating import confirmation
from commands.jobs.definitions import check, stored_definition
from commands.jobs.saving import served_now
from commands.present.views import job_views
from commands.present.wording import about_job, outlook
from runner.spec import Pin
from scheduler.engine import actions
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.states import DISABLED, FINISHED, IN_SERVICE, JobState
from scheduler.notifications.voice.common import sentence, some_names, title
from scheduler.notifications.words import code, escape, moment, plural
from scheduler.pacing import paced
from scheduler.rules.decision import Decision
from scheduler.rules.due import unfit
from scheduler.rules.fires import activated, clock_trigger, is_last_claim, new_fire, spent
from scheduler.store.queries.bulk import Alike, names_in


@handles("pause")
async def pause(context: Context, request: Request) -> Reply:
    transaction = await context.write()
    until = context.typed_at + parse_duration(request.words[0]) if request.words else None
    if request.target == "all":
        await actions.claim(transaction, await transaction.db.jobs.due(transaction.now))
        held = await transaction.db.bulk.pause(context.only_owner, until)
        ends = f" until {moment(until, await context.zone(), transaction.now)}" if until else ""
        return _about_all(context, held, f"⏸️ {plural(len(held), 'job')} paused{ends}. To go on: `resume all`")
    job = await job_to_change(context, request)
    if job.state not in IN_SERVICE:
        raise Refusal("conflict", f"{code(job.name)} is not firing. {outlook(job, transaction.now)}")
    job = job.become(JobState.PAUSED, paused_until=until)
    await transaction.db.jobs.save(job)
    ends = f" until {moment(until, job.tz, transaction.now)}" if until else ""
    return await about_job(context, job, f"⏸️ {title(job)} is paused{ends}. To go on: `resume {job.name}`")


@handles("resume")
async def resume(context: Context, request: Request) -> Reply:
    if request.target == "all":
        return await _resume_all(context)
    transaction = await context.write()
    job = await job_to_change(context, request)
    if job.state is JobState.ACTIVE:
        return await confirmation(context, job, "was not paused")
    if job.state is not JobState.PAUSED:
        raise Refusal("conflict", f"{code(job.name)} is not paused. {outlook(job, transaction.now)}")
    job = activated(job, transaction.now)
    await transaction.db.jobs.save(job)
    return await confirmation(context, job, "is resumed")


async def _resume_all(context: Context) -> Reply:
    async def released() -> list[Job]:
        held = await context.db.bulk.paused_by_all(context.only_owner)
        return [activated(job, context.now) async for job in paced(held) if job.paused_by_all]

    # The tick waits for the transaction, so the next fires are worked out before it.
    jobs = await released()
    transaction = await context.write()
    await actions.claim(transaction, await transaction.db.jobs.due(transaction.now))
    ids = await transaction.db.bulk.ids_paused_by_all(context.only_owner)
    await transaction.db.bulk.resume(jobs)
    await transaction.db.jobs.save(*await released())  # those that have changed since
    left = await transaction.db.jobs.names(context.only_owner, JobState.PAUSED)
    rest = f" Paused one by one, and still so: {some_names(sorted(left))}" if left else ""
    return _about_all(context, ids, f"▶️ {plural(len(ids), 'job')} resumed.{rest}")


@handles("enable")
async def enable(context: Context, request: Request) -> Reply:
    job = await job_to_change(context, request)
    transaction = await context.write()
    if job.state in FINISHED or job.state is JobState.PAUSED:
        raise Refusal("conflict", f"{code(job.name)} is not disabled. {outlook(job, transaction.now)}")
    decision = Decision(replace(job, failures=0, reason="", alerted_at=None))
    if job.state in DISABLED:
        definition = await stored_definition(context, job)
        check(context, definition, trusted=job.trusted)
        decision.job = activated(replace(decision.job, **definition.parts()), transaction.now)
        if fault := unfit(decision.job, context.settings):
            raise Refusal("conflict", f"{code(job.name)} is still broken: {sentence(fault)}")
        live = await actions.live_runs(transaction, job)
        if spent(decision.job) and not any(is_last_claim(job, run) for run in live):
            decision.update(last_due=max(transaction.now, decision.job.last_due or 0))
            again = new_fire(
                decision.job,
                clock_trigger(job),
                context.settings,
                transaction.now,
                due_at=decision.job.last_due,
            )
            decision.added.append(again)
    await transaction.apply(decision)
    return await confirmation(
        context, decision.job, "is enabled, and runs now" if decision.added else "is enabled"
    )


@handles("repin")
async def repin(context: Context, request: Request) -> Reply:
    one = None if request.target == "all" else await find_job(context, request)
    if one and not one.uses_model:
        raise Refusal("conflict", f"{code(one.name)} uses no model, so it has no pin.")

    async def meant() -> list[Alike]:
        if one is None:
            return await context.db.bulk.alike(context.only_owner)
        return [Alike(job, {job.name: job.id}) for job in (await context.db.jobs.by_ids([one.id])).values()]

    groups = await meant()
    served = await _served(context, [group.first for group in groups])
    unknown = [group for group in groups if not _adoptable(served[_model(group.first)], group.first)]
    if unknown and len(unknown) == len(groups):
        route = escape(context.settings.runner.route_name(unknown[0].first.options.model))
        raise Refusal(
            "conflict", f"Nothing was changed: {route} does not name a model to pin just now. See `status`"
        )
    transaction, ids, names = await context.write(), list[str](), set()
    for group in await meant():
        if (pin := served.get(_model(group.first))) and _adoptable(pin, group.first):
            await transaction.db.bulk.set_pins(group, pin, None)
            ids += group.ids.values()
            names.add(pin.name)
    waiting = {ticket.job_id for ticket in await transaction.db.runs.tickets()}.intersection(ids)
    for job in (await transaction.db.jobs.by_ids(waiting)).values():
        await actions.requeue(transaction, job)
    models = some_names(sorted(names))
    if one and ids and (repinned := await transaction.db.jobs.get(one.id)):
        return await about_job(context, repinned, f"📌 {title(repinned)} is now pinned to {models}.")
    rest = f" Unchanged, as their endpoint names no model: {some_names(names_in(unknown))}" if unknown else ""
    text = f"📌 {plural(len(ids), 'job')} now pinned to {models}.{rest}" if ids else "No job uses a model."
    return _about_all(context, ids, text)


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


def _about_all(context: Context, ids: list[str], text: str) -> Reply:
    async def completed() -> Reply:
        jobs = await context.scheduler.store.browse.jobs.by_ids(ids)
        return Reply(text, {"jobs": await job_views(sorted(jobs.values(), key=lambda job: job.name))})

    return Reply(text, completed=completed if context.caller.reads_data else None)
