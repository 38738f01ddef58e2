"""What is done beside the tick, in small transactions: retention, the daily line, and watching the clock."""

import asyncio
import logging
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from runner.workspace.paths import JobFiles
from scheduler.engine.tick import Scheduler
from scheduler.model.preferences import PERSON, next_time_of_day
from scheduler.notifications.voice import system
from scheduler.notifications.words import day
from scheduler.settings import DAY
from scheduler.store.queries.facts import Fact

log = logging.getLogger(__name__)
RUNS_ALWAYS_KEPT = 100
UNDO_DAYS = 7
CLOCK_SLACK = 3600
_BATCH = 200
TOLD_CLOCK_BACK = Fact[float]("told_clock_back", float, 0)


async def do_chores(scheduler: Scheduler) -> None:
    tidied_at, looked_at = 0.0, float("inf")
    while True:
        now = scheduler.clock.now()
        try:
            if now < looked_at - CLOCK_SLACK:
                await warn_of_clock(scheduler)
            await send_daily_lines(scheduler)
            if abs(now - tidied_at) > DAY:
                await tidy(scheduler)
                tidied_at = now
        except Exception:
            log.exception("a chore failed")
        looked_at = now
        await scheduler.clock.sleep(scheduler.settings.sweep_interval)


async def warn_of_clock(scheduler: Scheduler) -> None:
    """No fire is repeated after the clock is set back, so after a large step some jobs are silent for long."""
    ahead = await scheduler.store.browse.jobs.last_due_after(scheduler.clock.now() + CLOCK_SLACK)
    latest = max((job.last_due or 0 for job in ahead), default=0)
    if ahead and latest != await scheduler.store.browse.facts.get(TOLD_CLOCK_BACK):
        async with scheduler.ledger() as ledger:
            await ledger.db.facts.set(TOLD_CLOCK_BACK, latest)
            await ledger.outbox.post(
                system.clock_back(ledger.settings.first_operator, ahead, latest - ledger.now)
            )


async def send_daily_lines(scheduler: Scheduler) -> None:
    settings, db, now = scheduler.settings, scheduler.store.browse, scheduler.clock.now()
    for user, person in (await db.facts.all(PERSON)).items():
        if person.daily_line is None or not settings.is_listed(user):
            continue
        if next_time_of_day(person.daily_line, person.tz or settings.timezone, person.last_daily_line) <= now:
            tally = await db.runs.tally(None if settings.is_operator(user) else user, now - DAY)
            async with scheduler.ledger() as ledger:
                current = await ledger.db.facts.get(PERSON, user)
                await ledger.db.facts.set(PERSON, replace(current, last_daily_line=now), user)
                await ledger.outbox.post(system.daily_line(user, tally))


async def tidy(scheduler: Scheduler) -> None:
    """Lets go of what is past keeping."""
    store, now = scheduler.store, scheduler.clock.now()
    horizon = now - scheduler.settings.history_days * DAY
    for job_id in await store.browse.jobs.removed_before(now - UNDO_DAYS * DAY):
        await _purge(scheduler, job_id)
    for job_id in await store.browse.jobs.ids():
        await _trim_history(scheduler, job_id, horizon)
    deleted = True
    while deleted:
        async with store.transaction(wake=False) as db:
            deleted = bool(
                await db.messages.delete_before(horizon, _BATCH)
                + await db.receipts.delete_before(horizon, _BATCH)
                + await db.usage.delete_before(day(horizon, scheduler.settings.timezone), now - DAY, _BATCH)
            )


async def _trim_history(scheduler: Scheduler, job_id: str, horizon: float) -> None:
    store, files = scheduler.store, JobFiles(scheduler.settings.runner.data_dir, job_id)
    while old := await store.browse.runs.past_keeping(job_id, horizon, RUNS_ALWAYS_KEPT, _BATCH):
        # Files first: a crash in between then leaves a row to find next time, not a file that nothing names.
        ended = [run.fire for run in old if (await store.browse.runs.last_of_fire(run)).id == run.id]
        await asyncio.to_thread(_delete, [*(files.report(run.id) for run in old), *map(files.journal, ended)])
        async with store.transaction(wake=False) as db:
            await db.runs.delete(run.id for run in old)


async def _purge(scheduler: Scheduler, job_id: str) -> None:
    """A removed job's history goes, and its reports stay."""
    store = scheduler.store
    await asyncio.to_thread(_delete, JobFiles(scheduler.settings.runner.data_dir, job_id).leftovers)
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
