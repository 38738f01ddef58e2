"""`edit`, `pick`, `remove` and `undo`."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.lookup import find_job, job_to_change, removed_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import OPTIONS, Request
from commands.handlers.creating import confirmation, with_first_look
from commands.handlers.lifecycle import about_all
from commands.jobs import lifecycle
from commands.jobs.definitions import check, check_rights, redefine
from commands.jobs.pins import pin_for
from commands.jobs.saving import revise
from commands.jobs.together import revise_staged, stage_revisions
from commands.present.edits import changes, changes_in_words
from commands.present.wording import about_job
from commands.transfer.exporting import own_jobs
from commands.transfer.pauses import standing_switch, take_back
from commands.webhooks.addresses import with_changed_steps
from runner.spec import Pin
from scheduler.engine.actions import withdraw_requests
from scheduler.engine.kept.job_memory import choices_of, source
from scheduler.model.job import Definition, Job
from scheduler.model.job_records import Switch
from scheduler.model.refusal import Refusal
from scheduler.model.states import FINISHED, JobState
from scheduler.notifications.voice.common import some_names, title
from scheduler.notifications.words import code, plural
from scheduler.pacing import paced
from scheduler.schedules.schedule import At
from scheduler.upkeep.retention import UNDO_DAYS


@handles("edit")
async def edit(context: Context, request: Request) -> Reply:
    if request.target == "all":
        return await _edit_all(context, request)
    job = await find_job(context, request)
    definition = await redefine(context, job, request)
    return await _change(
        context, job, definition, "is changed", parent=job.version, retimed=bool(request.when)
    )


@handles("pick")
async def pick(context: Context, request: Request) -> Reply:
    job = await find_job(context, request)
    choices, number = await choices_of(context.db, job), int(request.words[0])
    if not choices:
        raise Refusal(
            "conflict", f"{code(job.name)} has listed no prices to pick from. See `show {job.name}`"
        )
    if number > len(choices):
        raise Refusal(
            "invalid", f"It listed {plural(len(choices), 'price')}. Send the number of one of them."
        )
    if not choices[number - 1]:
        raise Refusal(
            "conflict",
            "That price shares its place on the page with other numbers, so it cannot be watched alone. "
            f"To hear of any change of the page: `edit {job.name} above= below=`",
        )
    return await edit(context, Request("edit", target=job.id, options={"select": choices[number - 1]}))


async def _edit_all(context: Context, request: Request) -> Reply:
    """Every job changes, or none does. Each takes those of the options that its kind can have."""
    if request.when or request.body or "name" in request.options:
        raise Refusal("invalid", "`edit all` only sets options, such as `tz=`, `model=` or `notify=`.")
    check_rights(context, request.options, trusted=context.operator)
    changes, pins = [], dict[object, Pin | None]()
    async for job in paced(list((await own_jobs(context)).values())):
        options = {key: text for key, text in request.options.items() if job.kind in OPTIONS[key].kinds}
        if not options or job.state in FINISHED:
            continue
        try:
            new = await redefine(context, job, Request("edit", options=options))
            pin = await pin_for(context, new, job, asked=pins)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"Nothing was changed. {code(job.name)}: {refusal.message}") from None
        if new.parts() != job.parts():
            changes.append((job, new, pin))
    names, ids = sorted(job.name for job, _, _ in changes), [job.id for job, _, _ in changes]
    done = await revise_staged(context, await stage_revisions(context, changes))
    withdrawn: list[str] = []
    for job, new, pin in [change for change in changes if change[0].name not in done]:
        withdrawn += (
            await without_requests(context, await revised(context, job, new, pin, parent=job.version))
        )[1]
    if not names:
        return about_all(
            context, [], "Nothing was changed: each of your jobs is so already, or cannot have that."
        )
    text = f"✅ {plural(len(names), 'job')} changed: {some_names(names)}\nTo take one back: `undo {names[0]}`"
    return about_all(context, ids, "\n".join([text, *withdrawn]))


async def revised(
    context: Context,
    read: Job,
    definition: Definition,
    pin: Pin | None,
    *,
    parent: int | None,
    retimed: bool = False,
) -> Job:
    """`read` is the job as it was before the transaction."""
    old = await job_to_change(context, Request("edit", target=read.id))
    if old.version != read.version:
        raise Refusal(
            "conflict",
            f"{code(old.name)} was changed at the same moment. See `show {old.name}`, then try again.",
        )
    return await revise(
        context, old, definition, old.pin if pin == read.pin else pin, parent=parent, retimed=retimed
    )


async def without_requests(context: Context, job: Job) -> tuple[Job, list[str]]:
    """Withdraws what its runs asked before the edit. Also returns the lines that say so."""
    present = None if context.caller.via_api else context.caller.user
    job, withdrawn = await withdraw_requests(await context.write(), job, present=present)
    return job, list(dict.fromkeys(each.body for each in withdrawn))


async def _change(
    context: Context,
    read: Job,
    definition: Definition,
    happened: str,
    *,
    parent: int | None,
    retimed: bool = False,
    switch: Switch | None = None,
) -> Reply:
    pin = await pin_for(context, definition, read)
    job = await revised(context, read, definition, pin, parent=parent, retimed=retimed)
    if switch:
        job = await take_back(context, job, switch)
    job, withdrawn = await without_requests(context, job)
    reply = await confirmation(context, job, happened)
    reply = replace(reply, text="\n".join([reply.text, *withdrawn]))
    if parent == read.version:
        reply = replace(reply, text=f"{reply.text}\nTo take it back: `undo {job.name}`")
    reply = with_changed_steps(context, read, job, reply)
    looks_elsewhere = job.kind.traits.watches and source(job.options) != source(read.options)
    return (
        await with_first_look(context, job, reply)
        if looks_elsewhere and job.state is JobState.ACTIVE
        else reply
    )


@handles("remove")
async def remove(context: Context, request: Request) -> Reply:
    job, live = await lifecycle.remove(context, await job_to_change(context, request))
    followers = [other.name for other in await context.db.jobs.following(job.id) if context.may_see(other)]
    return await about_job(
        context,
        job,
        f"🗑️ {title(job)} is removed{', and its run is stopped' if live else ''}. "
        f"For {UNDO_DAYS} days you can bring it back: `undo {job.name}`",
        f"Nothing fires these any more: {some_names(followers)}" if followers else "",
    )


@handles("undo")
async def undo(context: Context, request: Request) -> Reply:
    name = request.target or (context.about and context.about.job_id)
    if name and (removed := await removed_job(context, name)):
        user, living = context.caller.user, await context.db.jobs.named(name)
        # Another person's job of that name must not stand in the way of one's own.
        if not any(job.owner == user or (removed.owner != user and context.may_see(job)) for job in living):
            return await confirmation(context, await lifecycle.bring_back(context, removed), "is back")
    job = await find_job(context, request)
    switch = await standing_switch(context, job)
    if switch and not switch.edited:
        job = await take_back(context, await job_to_change(context, Request("undo", target=job.id)), switch)
        return await confirmation(context, job, "is as it was before")
    current = await context.db.versions.get(job.id, job.version)
    earlier = current and current.parent and await context.db.versions.get(job.id, current.parent)
    if not earlier:
        raise Refusal("conflict", f"{code(job.name)} has no edit to take back. See `history {job.name}`")
    schedule = earlier.definition.schedule
    if isinstance(schedule, At) and schedule != job.schedule and schedule.instant <= context.now:
        raise Refusal("conflict", f"Its earlier time has passed. Give it a new one: `edit {job.name} in 1h`")
    check(context, earlier.definition, trusted=job.trusted)
    undone = changes_in_words(await changes(context, earlier.definition, job))
    reply = await _change(
        context, job, earlier.definition, "is as it was before", parent=earlier.parent, switch=switch
    )
    first, _, rest = reply.text.partition("\n")
    return replace(reply, text=f"{first}\nTaken back: {undone}\n{rest}".rstrip())
