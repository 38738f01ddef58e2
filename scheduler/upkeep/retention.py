"""Letting go of old runs, messages, removed jobs and finished one-shots."""

import asyncio
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from runner.workspace.copies import KEPT_DAYS, Copies
from runner.workspace.paths import JobFiles
from scheduler.engine.tick import Scheduler
from scheduler.model.job import Job
from scheduler.notifications.words import day
from scheduler.settings import DAY
from scheduler.upkeep.sent_files import sweep_sent_files

RUNS_ALWAYS_KEPT = 100
UNDO_DAYS = 7
_BATCH = 200


async def tidy(scheduler: Scheduler) -> None:
    """Lets go of what is past keeping."""
    store, now = scheduler.store, scheduler.clock.now()
    horizon = now - scheduler.settings.history_days * DAY
    await _purge_done(scheduler, horizon)
    for job_id in await store.browse.jobs.removed_before(now - UNDO_DAYS * DAY):
        await _purge(scheduler, job_id)
    for job_id in await store.browse.jobs.ids():
        await _trim_history(scheduler, job_id, horizon)
    await asyncio.to_thread(Copies(scheduler.settings.runner.data_dir).sweep, now)
    await sweep_sent_files(scheduler)
    # `cost_per_month` needs its whole month, however short the history.
    first_day = day(min(horizon, now - 31 * DAY), scheduler.settings.timezone)
    deleted = True
    while deleted:
        async with store.transaction(wake=False) as db:
            deleted = bool(
                await db.messages.delete_before(horizon, _BATCH)
                + await db.receipts.delete_before(horizon, _BATCH)
                + await db.usage.delete_before(first_day, now - DAY, _BATCH)
            )


def _horizon_of(scheduler: Scheduler, job: Job | None, horizon: float) -> float:
    """`revert` needs the run as well as its snapshot, which may be on a worker."""
    if not job or not (job.options.worker or any(_files(scheduler, job.id).snapshots.glob("*.kept"))):
        return horizon
    return min(horizon, scheduler.clock.now() - KEPT_DAYS * DAY)


def _files(scheduler: Scheduler, job_id: str) -> JobFiles:
    return JobFiles(scheduler.settings.runner.data_dir, job_id)


async def _trim_history(scheduler: Scheduler, job_id: str, horizon: float) -> None:
    store, files = scheduler.store, _files(scheduler, job_id)
    if scheduler.settings.history_days < KEPT_DAYS:
        horizon = _horizon_of(scheduler, await store.browse.jobs.get(job_id), horizon)
    while old := await store.browse.runs.past_keeping(job_id, horizon, RUNS_ALWAYS_KEPT, _BATCH):
        # Files first: a crash in between then leaves a row to find next time, not a file that nothing names.
        ended = [run.fire for run in old if (await store.browse.runs.last_of_fire(run)).id == run.id]
        await asyncio.to_thread(_delete, [*(files.report(run.id) for run in old), *map(files.journal, ended)])
        async with store.transaction(wake=False) as db:
            await db.runs.delete(run.id for run in old)


async def _purge_done(scheduler: Scheduler, horizon: float) -> None:
    """A one-shot leaves once all of its history is past keeping."""
    store, beyond_undo = scheduler.store, scheduler.clock.now() - UNDO_DAYS * DAY
    for job_id in await store.browse.jobs.done_before(horizon):
        async with store.transaction(wake=False) as db:
            job = await db.jobs.get(job_id)
            if not job or not await db.jobs.done_before(_horizon_of(scheduler, job, horizon), job_id):
                continue  # it can still be reverted, or has just been given a new time
            await db.jobs.save(replace(job, removed_at=beyond_undo))
        await asyncio.to_thread(_delete, [_files(scheduler, job_id).reports])
        await _purge(scheduler, job_id)


async def _purge(scheduler: Scheduler, job_id: str) -> None:
    """A removed job's history goes, and its reports stay."""
    store = scheduler.store
    await asyncio.to_thread(_delete, _files(scheduler, job_id).leftovers)
    while runs := await store.browse.runs.newest(job_id=job_id, limit=_BATCH):
        async with store.transaction(wake=False) as db:
            await db.runs.delete(run.id for run in runs)
    async with store.transaction(wake=False) as db:
        await db.jobs.delete(job_id)


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
