"""What a door can ask of a job's runs. Each is one function, whichever door asks."""

from dataclasses import replace

from runner.spec import Continuation
from scheduler.engine.kept import standing
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.message import Message
from scheduler.model.reasons import Why
from scheduler.model.run import Carry, Lane, Run, Trigger
from scheduler.model.states import JobState, Status
from scheduler.notifications.voice import alerts
from scheduler.rules import approvals
from scheduler.rules.decision import Decision
from scheduler.rules.due import mended
from scheduler.rules.fires import new_fire, next_attempt, placed
from scheduler.rules.kinds import due_rule
from scheduler.rules.policy import finish_fire

EVENTS_WAITING_MAX = 100


async def live_runs(transaction: Transaction, job: Job) -> list[Run]:
    return (await transaction.db.runs.live([job.id]))[job.id]


async def claim(transaction: Transaction, jobs: list[Job]) -> list[Job]:
    """Claims what is due of these jobs, and returns them as they then are."""
    if not jobs:
        return []
    live = await transaction.db.runs.live(job.id for job in jobs)

    def going(job: Job) -> list[Run]:
        """An earlier bot's run is most likely dead, and no reason to skip a fire."""
        return [run for run in live[job.id] if run.status is Status.QUEUED or transaction.executing(run.id)]

    nagged = {job.owner for job in jobs if job.nag}
    quiet = {owner: await transaction.outbox.quiet_until(owner) for owner in nagged}
    decisions = [
        due_rule(job.kind)(job, going(job), transaction.settings, transaction.now, quiet.get(job.owner))
        for job in jobs
    ]
    await transaction.apply(
        *(decision for decision, job in zip(decisions, jobs, strict=True) if decision.job is not job)
    )
    return [decision.job for decision in decisions]


async def end_standbys(transaction: Transaction) -> None:
    jobs = await transaction.db.jobs.listed(state=JobState.BROKEN)
    await transaction.apply(
        *filter(None, (mended(job, transaction.settings, transaction.now) for job in jobs))
    )


async def bring_up_to_now(transaction: Transaction, job: Job) -> Job:
    """Call before changing a job, so that a fire that has just come due is not lost with the change."""
    return (await claim(transaction, [job]))[0]


async def submit_event(transaction: Transaction, job: Job, trigger: Trigger, carry: Carry) -> Run:
    """Queues a fire for an event. If the job cannot take it, that is recorded as a skip."""
    job = await bring_up_to_now(transaction, job)
    if skip := await turned_away(transaction, job, trigger, len(await live_runs(transaction, job))):
        return skip
    run = new_fire(job, trigger, transaction.settings, transaction.now, carry=carry)
    await transaction.apply(Decision(job, added=[run]))
    return run


async def turned_away(transaction: Transaction, job: Job, trigger: Trigger, waiting: int) -> Run | None:
    """The recorded skip, if a job with that many events waiting cannot take another."""
    if job.state in (JobState.PAUSED, JobState.EXPIRED, JobState.DONE):
        return await skip_event(transaction, job, trigger, Why.JOB_INACTIVE, job.state)
    if waiting >= EVENTS_WAITING_MAX:
        return await skip_event(transaction, job, trigger, Why.EVENTS_WAITING, EVENTS_WAITING_MAX, alert=True)
    return None


async def skip_event(
    transaction: Transaction,
    job: Job,
    trigger: Trigger,
    why: Why,
    detail: object = "",
    *,
    alert: bool = False,
) -> Run:
    run = new_fire(job, trigger, transaction.settings, transaction.now, recurring=True)
    run = run.end(Status.SKIPPED, transaction.now, why, str(detail))
    decision = Decision(job, added=[run])
    if alert and not job.starved:
        decision.update(starved=True)
        decision.messages.append(alerts.starved(job, run.reason, skipped=True))
    await transaction.apply(decision)
    return run


async def stop(transaction: Transaction, job: Job, runs: list[Run]) -> Job:
    """Drops those that are queued. The tick kills one that is running, and then no retry follows."""
    decision = Decision(job)
    for run in runs:
        if run.status is Status.RUNNING:
            decision.changed.append(replace(run, stop_requested=True))
        else:
            decision.changed.append(
                run.end(Status.CANCELLED, transaction.now, Why.STOPPED, stop_requested=True)
            )
            finish_fire(decision, run)
    await transaction.apply(decision)
    return decision.job


async def answer(transaction: Transaction, job: Job, run: Run, continuation: Continuation) -> Run:
    """Continues a run that asked. Closing its question in the same transaction makes that happen once."""
    going_on = next_attempt(
        job, run, continuation, transaction.settings, transaction.now, lane=Lane.INTERACTIVE
    )
    if run.why is Why.UNCONFIRMED:
        if continuation.kind != "approve":
            going_on = going_on.end(Status.SKIPPED, transaction.now, Why.DECLINED)
        elif not await transaction.db.runs.get(run.carry.report_of or ""):
            going_on = going_on.end(Status.SKIPPED, transaction.now, Why.REPORT_GONE)
    await transaction.apply(Decision(job, changed=[replace(run, asking=False)], added=[going_on]))
    return going_on


async def withdrawal(transaction: Transaction, job: Job, run: Run) -> Decision | None:
    """The end of a request, answered or not, if the job is no longer what was shown."""
    if not approvals.awaits_or_carries_answer(run):
        return None
    version = await transaction.db.versions.get(job.id, run.version)
    shown = job if run.version == job.version else version.definition if version else None
    changes = approvals.changes_that_matter(run, shown, job, transaction.settings)
    return approvals.withdraw(job, run, changes, transaction.now) if changes else None


async def withdraw_requests(
    transaction: Transaction, job: Job, *, present: str | None = None
) -> tuple[Job, list[Message]]:
    """After an edit. The messages for the `present` user are returned in place of being sent."""
    theirs = []
    for run in [*await transaction.db.runs.asking(job.id), *await live_runs(transaction, job)]:
        if decision := await withdrawal(transaction, job, run):
            if decision.messages[0].user == present:
                theirs.append(decision.messages.pop())
            await transaction.apply(decision)
            job = decision.job
    if told := await standing.withdraw(transaction, job):
        if told.user == present:
            theirs.append(told)
        else:
            await transaction.apply(Decision(job, messages=[told]))
    return job, theirs


async def requeue(transaction: Transaction, job: Job) -> None:
    """After an edit or a repin, the job's queued runs wait for what the job now needs, and no longer."""
    queued = [run for run in await live_runs(transaction, job) if run.status is Status.QUEUED]
    await transaction.db.runs.save(
        *(
            replace(
                run,
                **placed(job, run.kind, run.lane, transaction.settings),
                not_before=run.not_before if run.failures else None,
            )
            for run in queued
        )
    )
