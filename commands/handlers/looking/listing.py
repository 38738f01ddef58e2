"""`list`, `show`, `when` and `help`."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from math import inf

from commands.core.context import Context
from commands.core.lookup import check_is_a_job, find_job, visible_jobs
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, help_text, parse_when
from commands.handlers.creating import pin_line
from commands.jobs.health import health
from commands.present.plans import plan_lines
from commands.present.views import job_views, plan_view, run_view
from commands.present.wording import (
    about_job,
    fires_line,
    in_words,
    lesson_lines,
    next_event,
    outlook,
    plainly,
    run_line,
    run_state,
    shown_options,
    until,
)
from commands.recipes.catalogue import changed_line
from commands.webhooks.addresses import hook_line
from runner.words import one_line
from scheduler.engine.kept.job_plans import plan_of
from scheduler.engine.kept.standing import allowed_calls
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.model.states import DISABLED, FINISHED, JobState, Status
from scheduler.notifications.voice.common import symbol, title
from scheduler.notifications.words import block, code, escape, iso, moment, plural
from scheduler.pacing import paced
from scheduler.schedules.schedule import describe, upcoming
from scheduler.store.queries.bulk import Glance

JOBS_SHOWN = 100
CALL_SHOWN = 200
_STATE_SYMBOLS = {
    JobState.PAUSED: "⏸️",
    JobState.DEAD_LETTER: "⛔",
    JobState.BROKEN: "⛔",
    JobState.EXPIRED: "⌛",
}
_GROUPS = ("Need you", "Running", "Coming up", "Paused", "Finished")


@handles("list")
async def list_jobs(context: Context, request: Request) -> Reply:
    state = JobState(request.words[0]) if request.words else None
    jobs: Sequence[Job | Glance]
    if context.caller.reads_data:
        jobs = whole = [job for job in await visible_jobs(context) if state in (None, job.state)]
        data = {"jobs": await job_views(whole)}
    else:
        glances = await context.db.bulk.glances(context.only_owner)
        jobs, data = [job for job in glances if state in (None, job.state)], {}
    if not jobs:
        example = "Make one: `schedule hello daily 09:00: Write a two-line poem`"
        return Reply(
            f"No job is {code(state)}. See `list`" if state else f"There are no jobs yet. {example}", data
        )
    running = {run.job_id for run in await context.db.runs.with_status(Status.RUNNING)}
    asking = {run.job_id for run in await context.db.runs.asking()}

    def group(job: Job | Glance) -> str:
        if job.id in running:
            return "Running"
        if job.state in FINISHED and job.id not in asking:
            return "Finished"
        if job.state is JobState.PAUSED:
            return "Paused"
        return "Need you" if health(job, asking=job.id in asking) else "Coming up"

    in_turn: AsyncIterator[Job | Glance] = paced(jobs)
    places = [(_GROUPS.index(group(job)), job.next_fire or inf, job.name, job.id) async for job in in_turn]
    unfinished = [place for place in places if state or _GROUPS[place[0]] != "Finished"]
    first = sorted(
        nsmallest(JOBS_SHOWN, unfinished), key=lambda place: (*place[:2], _numbers_in_order(place[2]))
    )
    ids = [job_id for *_, job_id in first]
    by_id = await context.db.jobs.by_ids(ids)
    shown = [by_id[job_id] for job_id in ids]
    live, last = (
        await context.db.runs.live(job.id for job in shown),
        await context.db.runs.last_ended(job.id for job in shown),
    )
    zone, groups = await context.zone(), {name: list[str]() for name in _GROUPS}
    for job in shown:
        run = min(live[job.id], key=lambda each: each.status is not Status.RUNNING, default=last.get(job.id))
        groups[group(job)].append(_job_line(job, run, zone, context.now, asking=job.id in asking))
    blocks = ["\n".join([f"**{name}** · {len(lines)}", *lines]) for name, lines in groups.items() if lines]
    if len(unfinished) > len(shown):
        blocks.append(f"And {len(unfinished) - len(shown):,} more. To see one: `show JOB`")
    if finished := len(jobs) - len(unfinished):
        lists = [f"`list {each}`" for each in sorted(FINISHED & {job.state for job in jobs})]
        blocks.append(f"{plural(finished, 'finished job')}: {' · '.join(lists)}")
    return Reply("\n\n".join(blocks), data)


def _numbers_in_order(name: str) -> str:
    """So that check-8 comes before check-79."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name)


def _job_line(job: Job, run: Run | None, zone: str, now: float, *, asking: bool) -> str:
    sign = _STATE_SYMBOLS.get(job.state) or (symbol(run) if run else "🕒")
    if asking:
        sign, notes = "✋", [f"`why {job.name}`"]
    elif job.state in DISABLED:
        notes = [plainly(job.state), f"`enable {job.name}`"]
    elif job.state is JobState.PAUSED:
        notes = [f"paused{until(job.paused_until, zone, now)}"]
    else:
        notes = [run_state(run, now)] if run else []
        if job.state in FINISHED:
            notes.append(job.state)
        elif job.next_fire is not None:
            notes.append(moment(job.next_fire, zone, now))
        elif job.follows_calendar:
            notes.append("for its calendar's events")
        elif not job.once:
            notes.append("after another job" if job.follows else "on a webhook")
    return f"{sign} {' · '.join([escape(job.name), *notes])}"


@handles("show")
async def show(context: Context, request: Request) -> Reply:
    job = await find_job(context, request)
    check_is_a_job(job)
    last = await context.db.runs.newest(job_id=job.id, limit=1)
    live = (await context.db.runs.live([job.id]))[job.id]
    run = next(iter(live or last), None)
    options = " ".join(code(f"{name}={value}") for name, value in shown_options(job).items())
    link = context.scheduler.links.url("job", job.id, context.now)
    owner = f" · {code(job.owner)}" if job.owner != context.caller.user else ""
    changed = await changed_line(context, job)
    plan = await plan_of(context.db, job)
    always = list((await allowed_calls(context.db, context.settings, job)).values())
    reply = await about_job(
        context,
        job,
        f"{title(job)} · {job.kind} · {plainly(job.state)} · `{job.id}`{owner}",
        await in_words(context, job),
        outlook(job, context.now) or await next_event(context, job),
        pin_line(job),
        *plan_lines(job, plan, has_run=bool(last)),
        *(f"Always allowed, until an edit: {code(one_line(call, CALL_SHOWN))}" for call in always),
        await hook_line(context, job),
        changed,
        options,
        run_line(run, job.tz, context.now) if run else "It has not run yet.",
        f"[Open its page]({link})",
        job.task and block(job.task),
        *lesson_lines(job),
    )
    more = {
        "url": link,
        "plan": plan and plan_view(plan),
        "run": run and run_view(context, job, run),
        "always_allowed": always,
        "recipe_changed": bool(changed),
    }
    return replace(reply, data=reply.data | more)


@handles("when")
async def when(context: Context, request: Request) -> Reply:
    tz, now = request.options.get("tz") or await context.zone(), context.typed_at
    schedule = parse_when(request.when or "", tz, now, context.settings.min_interval)
    fires = upcoming(schedule, tz, now, 3)
    text = f"{escape(describe(schedule, tz))} ({escape(tz)})\n{fires_line(fires, tz, context.now)}"
    return Reply(text.rstrip(), {"fires": [iso(fire) for fire in fires]})


@handles("help")
async def show_help(context: Context, request: Request) -> Reply:
    text = help_text(request.words[0] if request.words else None, context.operator)
    return Reply(text, {"help": text})
