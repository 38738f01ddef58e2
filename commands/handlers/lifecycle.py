"""`pause`, `resume`, `enable` and `repin`."""

from commands.core.context import Context
from commands.core.lookup import find_job, job_to_change
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, parse_moment
from commands.handlers.creating import confirmation
from commands.jobs import lifecycle, pins
from commands.present.views import job_views
from commands.present.wording import about_job, until
from scheduler.endpoints import fallbacks
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.notifications.voice.common import NAMES_SHOWN, some_names, title
from scheduler.notifications.words import code, escape, plural


@handles("pause")
async def pause(context: Context, request: Request) -> Reply:
    await context.write()
    if request.target == "all":
        end = _end(context, request, zone := await context.zone())
        held, ends = await lifecycle.pause_all(context, end), until(end, zone, context.now)
        return about_all(context, held, f"⏸️ {plural(len(held), 'job')} paused{ends}. To go on: `resume all`")
    job = await job_to_change(context, request)
    job = await lifecycle.pause(context, job, _end(context, request, job.tz))
    ends = until(job.paused_until, job.tz, context.now)
    return await about_job(context, job, f"⏸️ {title(job)} is paused{ends}. To go on: `resume {job.name}`")


def _end(context: Context, request: Request, tz: str) -> float | None:
    return parse_moment(request.words[0], tz, context.typed_at) if request.words else None


@handles("resume")
async def resume(context: Context, request: Request) -> Reply:
    if request.target == "all":
        ids = await lifecycle.resume_all(context)
        left = await context.db.jobs.names(context.only_owner, JobState.PAUSED)
        rest = f" Paused one by one, and still so: {some_names(sorted(left))}" if left else ""
        return about_all(context, ids, f"▶️ {plural(len(ids), 'job')} resumed.{rest}")
    job = await job_to_change(context, request)
    if job.state is JobState.ACTIVE:
        return await confirmation(context, job, "was not paused")
    return await confirmation(context, await lifecycle.resume(context, job), "is resumed")


@handles("enable")
async def enable(context: Context, request: Request) -> Reply:
    if request.target == "all":
        jobs, refusals = await lifecycle.enable_all(context)
        names = some_names(sorted(job.name for job in jobs))
        lines = [f"✅ {plural(len(jobs), 'job')} enabled: {names}"] if jobs else []
        if refusals:
            lines += [f"⚠️ {plural(len(refusals), 'job')} still disabled:"]
            lines += [f"- {refusal.message}" for refusal in refusals[:NAMES_SHOWN]]
        if not jobs and refusals:
            raise Refusal("conflict", "\n".join(lines))
        return about_all(context, [job.id for job in jobs], "\n".join(lines) or "No job is disabled.")
    job, run = await lifecycle.enable(context, await job_to_change(context, request))
    return await confirmation(context, job, "is enabled, and runs now" if run else "is enabled")


@handles("repin")
async def repin(context: Context, request: Request) -> Reply:
    one = None if request.target == "all" else await find_job(context, request)
    if one and not one.uses_model:
        raise Refusal("conflict", f"{code(one.name)} uses no model, so it has no pin.")
    swapped = await pins.swapped_fallbacks(context, one)
    try:
        ids, names, unknown = await pins.repin(context, one)
    except Refusal:
        if not swapped:
            raise
        ids, names, unknown = [], [], []  # their own route is down, which is when its fallback matters
    lines, models = [], some_names(names)
    for name, served in swapped.items():
        await fallbacks.accept(await context.write(), name)
        lines.append(f"📌 As a fallback, {escape(name)} is now pinned to {escape(served.name)}.")
    if one and (repinned := await context.db.jobs.get(one.id)) and (ids or lines):
        own = f"📌 {title(repinned)} is now pinned to {models}." if ids else ""
        return await about_job(context, repinned, own, *lines)
    if ids:
        rest = f" Unchanged, as their endpoint names no model: {some_names(unknown)}" if unknown else ""
        lines.insert(0, f"📌 {plural(len(ids), 'job')} now pinned to {models}.{rest}")
    return about_all(context, ids, "\n".join(lines) or "No job uses a model.")


def about_all(context: Context, ids: list[str], text: str) -> Reply:
    async def completed() -> Reply:
        jobs = await context.scheduler.store.browse.jobs.by_ids(ids)
        return Reply(text, {"jobs": await job_views(sorted(jobs.values(), key=lambda job: job.name))})

    return Reply(text, completed=completed if context.caller.reads_data else None)
