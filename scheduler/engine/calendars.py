"""The loop beside the tick for reminders that follow calendars.

A reminder's run is added in the transaction that notes its event as told, and the tick does the rest.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from runner.accounts.calendars.event import Events
from runner.accounts.calendars.process import read_apart
from runner.accounts.lookup import configured
from runner.config import CalendarAccount
from runner.masking import masker
from runner.run import Failure
from scheduler.engine.tick import Scheduler
from scheduler.model.job import Job
from scheduler.model.job_records import Agenda
from scheduler.rules import events
from scheduler.rules.due import broken, unfit

log = logging.getLogger(__name__)
PASS_SECONDS = 10.0  # how soon a new or edited job is noticed
READERS = 4

Read = Callable[[CalendarAccount, float, float, str], Awaitable[Events]]


class CalendarReminders:
    def __init__(self, scheduler: Scheduler, read: Read = read_apart) -> None:
        self._scheduler, self._read = scheduler, read
        self._turns = asyncio.Semaphore(READERS)
        self.readings: dict[str, asyncio.Task[None]] = {}  # by job
        self._began: dict[str, float] = {}

    async def serve(self) -> None:
        try:
            while True:
                sleep = PASS_SECONDS
                try:
                    sleep = await self.step()
                except Exception:
                    log.exception("following the calendars failed")
                await self._scheduler.clock.sleep(sleep)
        finally:
            for task in self.readings.values():
                task.cancel()

    async def step(self) -> float:
        """One pass. Returns the seconds until the next."""
        scheduler = self._scheduler
        self.readings = {job_id: task for job_id, task in self.readings.items() if not task.done()}
        jobs = await scheduler.store.browse.jobs.on_calendars()
        waits = [
            PASS_SECONDS if jobs or scheduler.settings.runner.calendars else scheduler.settings.sweep_interval
        ]
        for job in jobs:
            agenda, now = await scheduler.store.browse.agendas.get(job.id), scheduler.clock.now()
            if not events.is_on(job, now) or unfit(job, scheduler.settings):
                if agenda.since is not None or events.is_on(job, now):
                    await self._update(job.id)
                continue
            if self._next_ring(job, agenda, now) <= now:
                agenda = await self._update(job.id)
            if job.id not in self.readings and events.next_reading(job, agenda, now) <= now:
                self._began[job.id] = now
                self.readings[job.id] = asyncio.create_task(self._refresh(job, agenda))
            waits.append(self._next_ring(job, agenda, now) - scheduler.clock.now())
        return max(min(waits), 0)

    def _next_ring(self, job: Job, agenda: Agenda, now: float) -> float:
        """A slow server holds up no reminder: a reading that has had its time counts as a try."""
        waited = now - self._began.get(job.id, now) >= events.READ_AHEAD - 2 * PASS_SECONDS
        return events.next_ring(job, replace(agenda, tried_at=now) if waited else agenda, now)

    async def _refresh(self, job: Job, agenda: Agenda) -> None:
        began = self._began[job.id]
        try:
            span = events.span(job, agenda, began)
            read = {name: await self._read_one(name, span, job.tz) for name in job.options.calendar}
            await self._update(job.id, (events.read_for(job), read, began))
        except Exception:
            log.exception("job=%s could not follow its calendar", job.id)
            await self._scheduler.clock.sleep(events.READ_AHEAD)
        finally:
            del self._began[job.id]

    async def _read_one(self, name: str, span: tuple[float, float], tz: str) -> Events | str:
        config = self._scheduler.settings.runner
        try:
            async with self._turns:
                return await self._read(configured(name, config.calendars, "calendars"), *span, tz)
        except (Failure, OSError) as failure:
            return masker(config)(str(failure))

    async def _update(
        self, job_id: str, reading: tuple[str, dict[str, Events | str], float] | None = None
    ) -> Agenda:
        """Decides on the job as it is now: it may have been edited, paused or removed meanwhile."""
        async with self._scheduler.transaction() as transaction:
            db, settings, now = transaction.db, transaction.settings, transaction.now
            job, agenda = await db.jobs.get(job_id), await db.agendas.get(job_id)
            if job is None or not job.follows_calendar:
                return Agenda()
            decision = None
            if not events.is_on(job, now):
                agenda = replace(agenda, since=None)
            elif fault := unfit(job, settings):
                decision = broken(job, fault, settings)
            elif reading and reading[0] == events.read_for(job):
                decision, agenda = events.after_reading(job, agenda, *reading[1:], settings, now)
            elif self._next_ring(job, agenda, now) <= now:
                decision, agenda = events.ring(job, agenda, settings, now)
            await transaction.apply(*filter(None, [decision]))
            await db.agendas.put(job_id, agenda)
            return agenda
