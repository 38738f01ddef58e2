"""Recording the end of a run, with all that follows from it, in the caller's transaction."""

from dataclasses import replace

from runner.spec import Outcome, RunResult
from scheduler.endpoints import outages, pin
from scheduler.engine import actions, followers
from scheduler.engine.caps import token_waits
from scheduler.engine.kept import job_memory, job_plans
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.message import Purpose
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.unlinking import unlinked
from scheduler.notifications.voice import alerts
from scheduler.notifications.voice.routes import change, reason_for_guest
from scheduler.notifications.words import day
from scheduler.rules.decision import Decision
from scheduler.rules.fallback import with_work_noted
from scheduler.rules.policy import after_run
from scheduler.store.queries.usage import Spent

# After these, the same run may go back to the queue.
_MAY_WAIT = {Outcome.DRIFT: pin.held_for_model, Outcome.HELD: token_waits.requeued}


async def settle(
    transaction: Transaction, run_id: str, result: RunResult, *, disk_full_at: float = 0
) -> None:
    db = transaction.db
    run = await db.runs.get(run_id)
    if run is None or run.status is not Status.RUNNING or (job := await db.jobs.get(run.job_id)) is None:
        return
    if job.unreadable:
        job = await actions.bring_up_to_now(transaction, job)
    if not (result.begun or run.stop_requested):
        await db.runs.save(run.become(Status.QUEUED, started_at=None))
        return
    for_guest = not transaction.settings.is_operator(job.owner)
    if result.outcome is Outcome.DRIFT and job.pin and result.served:
        result = replace(result, reason=change(job.pin, result.served, addresses=not for_guest))
    await _count_tokens(transaction, job, run, result)
    run = with_work_noted(run, result)
    run, result = outages.unless_own_doing(run, result)
    await outages.note_result(transaction, job, run, result)
    if for_guest and run.route:
        result = replace(result, reason=reason_for_guest(job, result))
    if run.stop_requested and run.kind.traits.watches and job.task:
        result = replace(result, outcome=Outcome.CANCELLED)  # its task must not start; the change stays new
    job = await pin.note_result(transaction, job, run, result)
    await job_plans.keep_plan(db, job, run, result)
    if await _requeued(transaction, job, run, result):
        return
    # By the time that this can be stored, the disk may have room again.
    disk_full = disk_full_at >= (run.started_at or transaction.now)
    if disk_full and result.outcome is Outcome.ERROR and run.kind.traits.uses_model:
        result = replace(result, outcome=Outcome.OUTAGE)  # not the job's fault either
    if result.unverified:
        result = replace(result, excerpt=unlinked(result.excerpt, result.unverified))
    await job_plans.keep_learnt(db, job, run, result)

    baseline = run.kind.traits.watches and await job_memory.last_seen(db, job) is None
    decision = after_run(job, run, result, transaction.settings, transaction.now, baseline=baseline)
    await transaction.apply(await _unless_edited(transaction, decision))
    if run.trigger in (Trigger.WEBHOOK, Trigger.MANUAL):
        await db.payloads.delete_ended()
    sent = any(each.purpose is Purpose.REPORT and each.run_id == run.id for each in decision.messages)
    await job_memory.remember(transaction, job, run, result, fire_goes_on=bool(decision.added), sent=sent)
    if not (run.aside or decision.added or baseline) and job.removed_at is None:
        await _after_fire(transaction, job, run, result)


async def _unless_edited(transaction: Transaction, decision: Decision) -> Decision:
    """A run that began before an edit must not ask on behalf of the job as it is now."""
    if not (withdrawn := await actions.withdrawal(transaction, decision.job, decision.changed[0])):
        return decision
    others = [message for message in decision.messages if message.purpose is not Purpose.QUESTION]
    return replace(withdrawn, messages=others + withdrawn.messages)


async def _requeued(transaction: Transaction, job: Job, run: Run, result: RunResult) -> bool:
    requeue = _MAY_WAIT.get(result.outcome)
    if not (requeue and (held := requeue(job, run, result, transaction.now))):
        return False
    if result.losses:  # no later result counts them again
        held.messages.append(alerts.deleted(job, run, result.losses))
    await transaction.apply(held)
    return True


async def _after_fire(transaction: Transaction, job: Job, run: Run, result: RunResult) -> None:
    # Each event is work of its own, so only a run of the same task replaces a question.
    if result.outcome in (Outcome.OK, Outcome.NEEDS_HUMAN) and _repeats_task(run):
        await transaction.db.runs.close_questions(job.id, except_fire=run.fire)
    if result.outcome is Outcome.OK and not result.silent and run.trigger is not Trigger.NOTICE:
        await followers.start_followers(transaction, job, run, result)


def _repeats_task(run: Run) -> bool:
    return (
        run.kind.traits.uses_model
        and run.trigger not in (Trigger.WEBHOOK, Trigger.AFTER)
        and not run.carry.seen
        and not run.carry.task
    )


async def _count_tokens(transaction: Transaction, job: Job, run: Run, result: RunResult) -> None:
    # A fire that needed no model counts too, or the forecast would take every fire for one that does.
    spared = bool(run.route) and result.outcome is Outcome.OK and not (job.options.cmd or run.fire_tokens)
    if result.tokens_in or result.tokens_out or spared:
        today = day(transaction.now, transaction.settings.timezone)
        first_spend = not run.fire_tokens
        spent = Spent(
            today,
            job.id,
            job.name,
            job.owner,
            int(first_spend),
            result.tokens_in,
            result.tokens_out,
            result.priced_tokens,
            result.cost,
        )
        if job.unlisted:
            spent = spent._replace(job_id=f"questions of {job.owner}", job_name="(questions)")
        await transaction.db.usage.add(spent, run.lane, transaction.now)
