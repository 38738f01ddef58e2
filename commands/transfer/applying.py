"""Carrying out a plan, in one transaction."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from commands.core.context import Context
from commands.core.lookup import job_to_change
from commands.grammar import Request
from commands.jobs.definitions import leader_named
from commands.jobs.saving import create, revise
from commands.jobs.together import Batch, create_staged, revise_staged, stage_new, stage_revisions
from commands.transfer.exporting import pause_of
from commands.transfer.pauses import switched
from commands.transfer.plan import Change, Plan, nothing_imported
from scheduler.engine.actions import withdraw_requests
from scheduler.model.job import Definition, Job
from scheduler.model.job_records import Switch
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.notifications.words import escape
from scheduler.pacing import paced
from scheduler.schedules.schedule import After, At, Webhook


async def apply(context: Context, plan: Plan) -> dict[str, Job]:
    """The jobs that were made or changed, by name."""
    changes = _leaders_first(plan.changes)
    new, edited = await _stage(context, changes)
    jobs = await create_staged(context, new) | await revise_staged(context, edited)
    for change in [change for change in changes if change.definition.name not in jobs]:
        try:
            job = await (_revise(context, change, change.job) if change.job else _create(context, change))
        except Refusal as refusal:
            raise nothing_imported([f"{change.entry.label}: {refusal.message}"]) from None
        await context.db.jobs.save(job)
        jobs[job.name] = job
    return jobs


def _leaders_first(changes: list[Change]) -> list[Change]:
    by_name = {change.definition.name: change for change in changes}
    leaders = {
        name: [schedule.job] if isinstance(schedule := change.definition.schedule, After) else []
        for name, change in by_name.items()
    }
    try:
        return [by_name[name] for name in TopologicalSorter(leaders).static_order() if name in by_name]
    except CycleError as error:
        names = error.args[1][::-1]
        circle = escape(" after ".join(names[:10]))
        problem = f"{by_name[names[0]].entry.label}: That is a circle: {circle}. Give one of them a time."
        raise nothing_imported([problem]) from None


async def _stage(context: Context, changes: list[Change]) -> tuple[Batch, Batch]:
    """The new jobs and the plain edits that follow no other job. One by one, the tick would wait far longer."""
    alone = [each for each in changes if not isinstance(each.definition.schedule, After)]
    new = {each.definition.name: each for each in alone if not each.job}
    wanted = [(each.definition, each.pin) for each in new.values()]
    edits = [
        (job, each.definition, each.pin)
        async for each in paced(alone)
        if (job := each.job) and each.differences and not each.switches and not _drops_secret(each, job)
    ]
    made = await stage_new(context, wanted, lambda job: _as_imported(context, job, new[job.name]))
    return made, await stage_revisions(context, edits)


def _drops_secret(change: Change, job: Job) -> bool:
    return isinstance(job.schedule, Webhook) and not isinstance(change.definition.schedule, Webhook)


async def _create(context: Context, change: Change) -> Job:
    return _as_imported(context, await create(context, await _linked(context, change), change.pin), change)


def _as_imported(context: Context, job: Job, change: Change) -> Job:
    if job.options.expires and job.options.expires <= context.now:
        return job.become(JobState.EXPIRED)
    if isinstance(job.schedule, At) and job.schedule.instant <= context.now and not change.pause:
        return job.become(JobState.DONE, last_due=job.schedule.instant)
    return switched(job, change.pause, context.now)


async def _revise(context: Context, change: Change, planned: Job) -> Job:
    job = await job_to_change(context, Request("edit", target=planned.id))
    if job.version != planned.version:
        raise Refusal("conflict", "It was changed at the same moment. Import the file again.")
    if change.differences:
        pin = job.pin if change.pin == planned.pin else change.pin
        job = await revise(context, job, await _linked(context, change), pin, parent=job.version)
        job, _ = await withdraw_requests(await context.write(), job)
        if not isinstance(job.schedule, Webhook):
            await context.db.webhook_secrets.delete(job.id)
    before, job = pause_of(job), switched(job, change.pause, context.now)
    if change.switches:
        switch = Switch(job.version, bool(change.differences), before, pause_of(job))
        await context.db.switches.put(job.id, switch)
    return job


async def _linked(context: Context, change: Change) -> Definition:
    definition, job = change.definition, change.job
    if not isinstance(definition.schedule, After):
        return definition
    if job and "when" not in change.differences:
        return replace(definition, schedule=job.schedule)
    return replace(definition, schedule=await leader_named(context, definition.schedule.job, job))
