"""Keeping how a model understood a job's task, so that it is asked once for each version and pin."""

import hashlib

from runner.spec import Outcome, Plan, RunResult
from scheduler.model.job import Job
from scheduler.model.job_records import KeptPlan
from scheduler.model.run import Run, Trigger
from scheduler.store.database import Database


async def plan_of(db: Database, job: Job) -> Plan | None:
    kept = await _valid(db, job)
    return kept.plan if kept else None


async def plan_for(db: Database, job: Job, run: Run) -> Plan | None:
    kept = await _valid(db, job) if _does_the_task(run) else None
    return kept.plan if kept and kept.task == _task_digest(job, run) else None


async def keep_plan(db: Database, job: Job, run: Run, result: RunResult) -> None:
    if result.plan is None or not _does_the_task(run) or run.version != job.version:
        return
    if result.outcome is Outcome.DRIFT or (job.pin and result.served and job.pin.drifted_to(result.served)):
        return
    if result.served or run.trigger is not Trigger.TRY:  # a rehearsal runs on whatever is served
        await db.plans.put(job.id, KeptPlan(job.version, job.pin, _task_digest(job, run), result.plan))


async def _valid(db: Database, job: Job) -> KeptPlan | None:
    kept = await db.plans.get(job.id)
    return kept if kept and (kept.version, kept.pin) == (job.version, job.pin) else None


def _does_the_task(run: Run) -> bool:
    return run.kind.traits.uses_model and run.trigger is not Trigger.REPLY


def _task_digest(job: Job, run: Run) -> str:
    return hashlib.sha256((run.carry.task or job.task).encode(errors="replace")).hexdigest()
