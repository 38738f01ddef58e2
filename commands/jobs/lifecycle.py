"""The operations on a job that exists, with their refusals. Handlers find the job, and put the outcome into words.

A job that is passed in must have been read in this transaction, by `job_to_change`.
"""

from dataclasses import replace
from typing import Any

from commands.core.context import Context
from commands.core.lookup import removed_job
from commands.jobs.definitions import check, stored_definition
from commands.jobs.saving import back_on_schedule, check_names_free, check_room_for
from commands.kinds.table import handling_of
from commands.present.wording import outlook
from runner.spec import Data
from scheduler.engine import actions
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.run import Carry, Lane, Run, Trigger
from scheduler.model.states import DISABLED, FINISHED, IN_SERVICE, JobState, Status
from scheduler.notifications.voice.common import sentence
from scheduler.notifications.words import code
from scheduler.pacing import paced
from scheduler.rules.decision import Decision
from scheduler.rules.due import unfit
from scheduler.rules.fires import activated, clock_trigger, done_if_spent, is_last_claim, new_fire, spent
from scheduler.rules.payloads import carry_of, payload_in
from scheduler.store.queries.staged import activated_row


async def pause(context: Context, job: Job, until: float | None) -> Job:
    if job.state not in IN_SERVICE:
        if job.nag:
            raise Refusal(
                "conflict", f"{code(job.name)} has rung. Reply `snooze 1h` to it, or: `done {job.name}`"
            )
        raise _conflict(context, job, "is not firing")
    return await _saved(context, job.become(JobState.PAUSED, paused_until=until))


async def pause_all(context: Context, until: float | None) -> list[str]:
    """The ids of the jobs that it holds."""
    transaction = await _up_to_now(context)
    return await transaction.db.bulk.pause(context.only_owner, until)


async def resume(context: Context, job: Job) -> Job:
    if job.state is not JobState.PAUSED:
        raise _conflict(context, job, "is not paused")
    return await _saved(context, activated(job, context.now))


async def resume_all(context: Context) -> list[str]:
    """The ids of the jobs that `pause_all` held. Call before the transaction."""

    async def released() -> list[Job]:
        held = await context.db.bulk.paused_by_all(context.only_owner)
        return [activated(job, context.now) async for job in paced(held) if job.paused_by_all]

    # The tick waits for the transaction, so the next fires are worked out before it.
    batch = await context.stage(map(activated_row, ready := await released()))
    ids = {job.id for job in ready}
    context.after_commit(ready.clear)
    db = (await _up_to_now(context)).db
    ids -= await db.staged.resume(batch)
    await db.jobs.save(*(changed_since := await released()))
    return [*ids, *(job.id for job in changed_since)]


async def enable(context: Context, job: Job) -> tuple[Job, Run | None]:
    """Forgets its failures. A one-shot whose fire is spent gets a run at once."""
    transaction, now = await context.write(), context.now
    if job.state in FINISHED or job.state is JobState.PAUSED:
        raise _conflict(context, job, "is not disabled")
    enabled, again = await _enabled(context, job), None
    if job.state in DISABLED and spent(enabled):
        live = await actions.live_runs(transaction, job)
        if not any(is_last_claim(job, run) for run in live):
            enabled = replace(enabled, last_due=max(now, enabled.last_due or 0))
            again = new_fire(enabled, clock_trigger(job), context.settings, now, due_at=enabled.last_due)
    await transaction.apply(Decision(enabled, added=[again] if again else []))
    return enabled, again


async def _enabled(context: Context, job: Job) -> Job:
    enabled = replace(job, failures=0, reason="", alerted_at=None, flaps=None)
    if job.state in DISABLED:
        definition = await stored_definition(context, job)
        check(context, definition, trusted=job.trusted)
        enabled = activated(replace(enabled, **definition.parts()), context.now)
        if fault := unfit(enabled, context.settings):
            raise Refusal("conflict", f"{code(job.name)} is still broken: {sentence(fault)}")
    return enabled


async def enable_all(context: Context) -> tuple[list[Job], list[Refusal]]:
    """The jobs that were disabled and now are not, and why each of the others still is.

    Call before the transaction. The tick waits for that, so the jobs are checked and worked out before it.
    """
    ready, refusals = dict[str, Job](), []

    def refused(job: Job, refusal: Refusal) -> None:
        refusals.append(Refusal(refusal.code, f"{code(job.name)}: {refusal.message}"))

    for state in sorted(DISABLED):
        async for job in paced(
            filter(context.may_see, await context.db.jobs.listed(context.only_owner, state))
        ):
            try:
                ready[job.id] = await _enabled(context, job)
            except Refusal as refusal:
                refused(job, refusal)
    to_run = {job.id for job in ready.values() if spent(job)}
    batch = await context.stage(activated_row(job) for job in ready.values() if job.id not in to_run)
    context.after_commit(ready.clear)
    db = (await context.write()).db
    left = to_run | await db.staged.enable(batch)
    enabled = [job for job in ready.values() if job.id not in left]
    for job in (await db.jobs.by_ids(left)).values():
        if job.state in DISABLED and job.removed_at is None:
            try:
                enabled.append((await enable(context, job))[0])
            except Refusal as refusal:  # it refuses before it writes
                refused(job, refusal)
    return enabled, refusals


async def remove(context: Context, job: Job) -> tuple[Job, list[Run]]:
    """Also returns the runs that it stopped."""
    transaction = await context.write()
    live = await actions.live_runs(transaction, job)
    job = replace(await actions.stop(transaction, job, live), removed_at=transaction.now, nag=None)
    await transaction.db.runs.close_questions(job.id)
    return await _saved(context, job), live


async def bring_back(context: Context, removed: Job) -> Job:
    """Reads it again, within the transaction."""
    await context.write()
    if (job := await removed_job(context, removed.id)) is None:
        raise Refusal("conflict", f"{code(removed.name)} is no longer among the removed jobs. See `list`")
    await check_names_free(context, job.owner, job.name)
    if job.state not in FINISHED:
        await check_room_for(context, job)
    await context.db.plans.delete(job.id)
    job = done_if_spent(replace(job, removed_at=None))
    return await _saved(context, back_on_schedule(job, context.now) if job.state is JobState.ACTIVE else job)


async def run_now(context: Context, job: Job, payload: str | None = None) -> Run:
    if job.state not in (JobState.ACTIVE, JobState.DONE):
        raise _conflict(context, job, "was not started")
    if live := await actions.live_runs(await context.write(), job):
        raise _busy(job, live[0])
    carry = carry_of(job, payload, payload_in(payload)) if payload else Carry()
    lane = Lane.API if context.caller.via_api else Lane.INTERACTIVE
    run = await fire(context, job, Trigger.MANUAL, lane=lane, carry=carry)
    if payload and job.kind.traits.task_is_template:
        await context.db.payloads.put(run.fire, payload)
    return run


async def rehearse(context: Context, job: Job, last: Run | None, compare_with: tuple[Data, ...]) -> Run:
    """`last` is its last good run, whose input the rehearsal gets again."""
    if job.state is JobState.BROKEN:
        raise _conflict(context, job, "was not rehearsed")
    for other in await actions.live_runs(await context.write(), job):
        if other.status is Status.RUNNING or other.trigger is Trigger.TRY:
            raise _busy(job, other)
    kind, carry = job.kind, Carry(asked=context.place, compare_with=compare_with)
    if last and last.kind is kind.traits.on_change and job.task:
        # It is the model that is to be judged, so it is given the last change again.
        kind, carry = last.kind, replace(carry, data=last.carry.data)
    elif last:
        task = last.carry.task if last.version == job.version else None
        carry = replace(carry, task=task, data=last.carry.data, report_of=last.carry.report_of)
    return await fire(context, job, Trigger.TRY, kind=kind, carry=carry)


async def fire(context: Context, job: Job, trigger: Trigger, **fields: Any) -> Run:
    """Queues a fire that someone asked for."""
    if job.follows_calendar:
        raise Refusal(
            "conflict", f"{code(job.name)} rings for its calendar's events. For the next: `show {job.name}`"
        )
    if why := handling_of(job.kind).cannot_fire:
        raise Refusal("conflict", f"{code(job.name)} {why}. See `runs {job.name}`")
    transaction = await context.write()
    run = new_fire(job, trigger, context.settings, transaction.now, **fields)
    await transaction.apply(Decision(job, added=[run]))
    return run


async def _up_to_now(context: Context) -> Transaction:
    """So that no fire which has just come due is lost with a change to all jobs."""
    transaction = await context.write()
    await actions.claim(transaction, await transaction.db.jobs.due(transaction.now))
    return transaction


async def _saved(context: Context, job: Job) -> Job:
    await (await context.write()).db.jobs.save(job)
    return job


def _conflict(context: Context, job: Job, what: str) -> Refusal:
    return Refusal("conflict", f"{code(job.name)} {what}. {outlook(job, context.now)}")


def _busy(job: Job, run: Run) -> Refusal:
    why = f": {sentence(run.reason)}" if run.reason else "."
    return Refusal(
        "conflict", f"{code(job.name)} is {run.status} already{why} To end that: `stop {job.name}`"
    )
