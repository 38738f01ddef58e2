"""Keeping how a model understood a job's task, and what its fires have added, for each version and pin."""

import hashlib
from dataclasses import replace

from runner.learnt import Learnt
from runner.spec import Outcome, Plan, RunResult
from scheduler.model.job import Job
from scheduler.model.job_records import KeptPlan
from scheduler.model.run import Run, Trigger
from scheduler.store.database import Database


async def plan_of(db: Database, job: Job) -> KeptPlan | None:
    kept = await db.plans.get(job.id)
    return kept if kept and (kept.version, kept.pin) == (job.version, job.pin) else None


async def plan_for(db: Database, job: Job, run: Run) -> tuple[Plan | None, Learnt | None]:
    if not _has_plan(job, run):
        return None, None
    if run.carry.stands_in_for or not (kept := await _kept_for(db, job, run)):
        return None, Learnt()
    # Whoever starts a fire by hand wants an answer, and a watch has seen a change.
    may_skip = run.trigger in (Trigger.SCHEDULE, Trigger.AFTER, Trigger.WEBHOOK) and run.kind is job.kind
    return kept.plan, kept.learnt if may_skip else replace(kept.learnt, last=None)


async def keep_plan(db: Database, job: Job, run: Run, result: RunResult) -> None:
    if not (result.plan and _is_the_jobs_own(job, run, result)):
        return
    if result.served or run.trigger is not Trigger.TRY:  # a rehearsal runs on whatever is served
        await db.plans.put(
            job.id, KeptPlan(job.version, job.pin, _task_digest(job, run), result.plan, Learnt())
        )


async def keep_learnt(db: Database, job: Job, run: Run, result: RunResult) -> None:
    """Only a plain `ok` can stand for the next fire, whatever the runner thought before `check` or a crash."""
    if run.aside or not run.kind.traits.uses_model or not (kept := await plan_of(db, job)):
        return
    own = _is_the_jobs_own(job, run, result) and kept.task == _task_digest(job, run)
    learnt = (own and result.learnt) or replace(kept.learnt, last=None)
    if result.outcome is not Outcome.OK or result.unverified:
        learnt = replace(learnt, last=None)
    if learnt != kept.learnt:
        await db.plans.put(job.id, replace(kept, learnt=learnt))


async def _kept_for(db: Database, job: Job, run: Run) -> KeptPlan | None:
    kept = await plan_of(db, job)
    return kept if kept and kept.task == _task_digest(job, run) else None


def _is_the_jobs_own(job: Job, run: Run, result: RunResult) -> bool:
    """Of the job as it is now, and of its own model."""
    if not _has_plan(job, run) or run.version != job.version or result.outcome is Outcome.DRIFT:
        return False
    swapped = job.pin and result.served and job.pin.drifted_to(result.served)
    return not (swapped or run.carry.stands_in_for)


def _has_plan(job: Job, run: Run) -> bool:
    return job.options.learn and run.kind.traits.uses_model and run.trigger is not Trigger.REPLY


def _task_digest(job: Job, run: Run) -> str:
    return hashlib.sha256((run.carry.task or job.task).encode(errors="replace")).hexdigest()
