"""`schedule`, `script`, `watch`, `expect`, `remind` and `rekey`."""

import re
from dataclasses import replace

from commands.access.scope import check_scope
from commands.core.context import Context
from commands.core.lookup import find_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, fold, parse_name
from commands.grammar.table import MAKERS, kind_made_by
from commands.jobs import lifecycle
from commands.jobs.costs import likely_cost
from commands.jobs.definitions import define
from commands.jobs.pins import pin_for
from commands.jobs.saving import create
from commands.present.wording import about_job, in_words, outlook
from commands.webhooks.addresses import listens, with_first_secret, with_new_secret
from runner.kinds.traits import Kind
from scheduler.engine.caps.levers import read_levers
from scheduler.model.job import Job, short_id
from scheduler.model.refusal import Refusal
from scheduler.model.run import Carry, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import sentence, title
from scheduler.notifications.voice.head import HEAD_CHARS, head
from scheduler.notifications.words import code, duration, escape, plural, series
from scheduler.reports import read_report
from scheduler.rules.nagging import MOST_REPEATS

FIRST_LOOK_WAIT = 15
QUEUED_SOON = 60


@handles(*MAKERS.values())
async def make(context: Context, request: Request) -> Reply:
    kind = kind_made_by(request.command)
    name = request.target or request.options.get("name") or await _name_for(context, kind, request.body or "")
    definition = await define(context, request, kind, name)
    job = await create(context, definition, await pin_for(context, definition))
    if context.caller.via_api:
        await _check_queue(context, job)
    reply = await confirmation(context, job, "is set")
    return await with_first_look(context, job, reply) if kind.traits.watches else reply


@handles("rekey")
async def rekey(context: Context, request: Request) -> Reply:
    await context.write(wake=False)
    job = await find_job(context, request)
    if not listens(job):
        raise Refusal("conflict", f"{code(job.name)} has no secret: it does not fire on a webhook.")
    check_scope(context, request, job)
    reply = await about_job(context, job, f"✅ {title(job)} has a new secret. The old one no longer works.")
    return await with_new_secret(context, job, reply)


async def _check_queue(context: Context, job: Job) -> None:
    """Call once the job is saved: a refusal takes it back."""
    soon = context.now + QUEUED_SOON
    if not job.once or job.kind.traits.rings or (job.next_fire or 0) > soon:
        return
    depth = (await read_levers(context.db, context.settings))["queue_depth_max"]
    if depth and await context.db.jobs.count_submitted(soon) > depth:
        raise Refusal(
            "overloaded",
            f"The queue is full, at {plural(depth, 'one-shot')}. Send it again later, or raise `queue_depth_max`.",
        )


async def confirmation(context: Context, job: Job, happened: str) -> Reply:
    """The schedule in words, its zone and its next three fires; for a new webhook, its secret."""
    nag = job.options.nag
    notices = [duration(lead) for lead in sorted(job.options.before, reverse=True)]
    reply = await about_job(
        context,
        job,
        f"✅ {title(job)} {happened}: {await in_words(context, job)}",
        outlook(job, context.now),
        f"{'It rings' if job.follows_calendar else 'With a notice'} {series(notices)} before."
        if notices
        else "",
        f"It repeats every {duration(nag)} until it is done, {MOST_REPEATS} times at most." if nag else "",
        pin_line(job),
        await likely_cost(context, job),
    )
    return await with_first_secret(context, job, reply)


def pin_line(job: Job) -> str:
    if not job.uses_model:
        return ""
    if job.pin and job.pin.resolved:
        return f"Model: {escape(job.pin.name)}"
    return "Model: the endpoint has not named it yet. The job is pinned at its first answer."


async def with_first_look(context: Context, job: Job, reply: Reply) -> Reply:
    """A new watch looks at once. In a chat what it sees is the next message; other callers wait for it."""
    look = await lifecycle.fire(context, job, Trigger.FIRST_LOOK, carry=Carry(asked=context.place))

    async def completed() -> Reply:
        run = await context.scheduler.until_ended(look.id, FIRST_LOOK_WAIT) or look
        if run.live:
            seen = f"It is still looking. In a moment: `report {job.name}`"
        elif run.status is Status.OK:
            seen, _ = head(await read_report(context.settings, run, 2 * HEAD_CHARS))
        else:
            seen = f"It cannot see its source: {sentence(run.reason)}"
        return replace(reply, text=f"{reply.text}\n\n{seen}", data=reply.data | {"seen": seen})

    return replace(reply, completed=completed)


async def _name_for(context: Context, kind: Kind, text: str) -> str:
    """From its first words, so that `remove dentist` needs no look at the list."""
    words = re.findall(r"[^\W_]+", fold(text[:200]))[:3]
    try:
        name = parse_name("-".join(words)[:24].rstrip("-"))
    except Refusal:
        name = kind.value
    free = name
    # A guest must not learn from the ending that someone else has such a job.
    while any(context.only_owner in (None, job.owner) for job in await context.db.jobs.named(free)):
        free = f"{name}-{short_id(3)}"
    return free
