"""What a door can ask of a job's runs. Each is one function, whichever door asks."""

from dataclasses import replace

from runner.spec import Continuation
from scheduler.engine.transaction import Decision, Ledger
from scheduler.model.job import Carry, Job, Lane, Run, Trigger
from scheduler.model.states import JobState, Status
from scheduler.notifications.voice import alerts
from scheduler.rules.due import come_due
from scheduler.rules.fires import new_fire, next_attempt, placed
from scheduler.rules.policy import STOPPED, finish_fire

EVENTS_WAITING_MAX = 100


async def live_runs(ledger: Ledger, job: Job) -> list[Run]:
    return (await ledger.db.runs.live([job.id]))[job.id]


async def claim(ledger: Ledger, jobs: list[Job]) -> list[Job]:
    """Claims what is due of these jobs, and returns them as they then are."""
    if not jobs:
        return []
    live = await ledger.db.runs.live(job.id for job in jobs)

    def going(job: Job) -> list[Run]:
        """An earlier bot's run is most likely dead, and no reason to skip a fire."""
        return [run for run in live[job.id] if run.status is Status.QUEUED or ledger.executing(run.id)]

    decisions = [come_due(job, going(job), ledger.settings, ledger.now) for job in jobs]
    await ledger.apply(
        *(decision for decision, job in zip(decisions, jobs, strict=True) if decision.job is not job)
    )
    return [decision.job for decision in decisions]


async def bring_up_to_now(ledger: Ledger, job: Job) -> Job:
    """Call before changing a job, so that a fire that has just come due is not lost with the change."""
    return (await claim(ledger, [job]))[0]


async def submit_event(ledger: Ledger, job: Job, trigger: Trigger, carry: Carry) -> Run:
    """Queues a fire for an event. If the job cannot take it, that is recorded as a skip."""
    job = await bring_up_to_now(ledger, job)
    if job.state in (JobState.PAUSED, JobState.EXPIRED, JobState.DONE):
        return await skip_event(ledger, job, trigger, f"the job is {job.state}")
    if len(await live_runs(ledger, job)) >= EVENTS_WAITING_MAX:
        reason = f"{EVENTS_WAITING_MAX} events are waiting already"
        return await skip_event(ledger, job, trigger, reason, alert=True)
    run = new_fire(job, trigger, ledger.settings, ledger.now, carry=carry)
    await ledger.apply(Decision(job, added=[run]))
    return run


async def skip_event(ledger: Ledger, job: Job, trigger: Trigger, reason: str, *, alert: bool = False) -> Run:
    run = new_fire(job, trigger, ledger.settings, ledger.now, recurring=True)
    decision = Decision(job, added=[run.end(Status.SKIPPED, ledger.now, reason)])
    if alert and not job.starved:
        decision.update(starved=True)
        decision.messages.append(alerts.starved(job, reason, skipped=True))
    await ledger.apply(decision)
    return decision.added[0]


async def stop(ledger: Ledger, job: Job, runs: list[Run]) -> Job:
    """Drops those that are queued. The tick kills one that is running, and then no retry follows."""
    decision = Decision(job)
    for run in runs:
        if run.status is Status.RUNNING:
            decision.changed.append(replace(run, stop_requested=True))
        else:
            decision.changed.append(run.end(Status.CANCELLED, ledger.now, STOPPED, stop_requested=True))
            finish_fire(decision, run)
    await ledger.apply(decision)
    return decision.job


async def answer(ledger: Ledger, job: Job, run: Run, continuation: Continuation) -> Run:
    """Continues a run that asked. Closing its question in the same transaction makes that happen once."""
    going_on = next_attempt(job, run, continuation, ledger.settings, ledger.now, lane=Lane.INTERACTIVE)
    await ledger.apply(Decision(job, changed=[replace(run, asking=False)], added=[going_on]))
    return going_on


async def requeue(ledger: Ledger, job: Job) -> None:
    """After an edit or a repin, the job's queued runs wait for what the job now needs, and no longer."""
    queued = [run for run in await live_runs(ledger, job) if run.status is Status.QUEUED]
    await ledger.db.runs.save(
        *(
            replace(
                run,
                **placed(job, run.kind, run.lane, ledger.settings),
                not_before=run.not_before if run.failures else None,
            )
            for run in queued
        )
    )
