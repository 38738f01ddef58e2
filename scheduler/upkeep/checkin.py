"""The daily line that a user can ask for with `checkin`."""

from dataclasses import replace

from scheduler.engine.tick import Scheduler
from scheduler.model.preferences import next_time_of_day
from scheduler.notifications.voice import system
from scheduler.settings import DAY


async def send_checkins(scheduler: Scheduler) -> None:
    settings, db, now = scheduler.settings, scheduler.store.browse, scheduler.clock.now()
    for user, person in (await db.preferences.all()).items():
        if person.checkin is None or not settings.is_listed(user):
            continue
        if next_time_of_day(person.checkin, person.tz or settings.timezone, person.last_checkin) <= now:
            tally = await db.runs.tally(None if settings.is_operator(user) else user, now - DAY)
            async with scheduler.transaction() as transaction:
                current = await transaction.db.preferences.get(user)
                await transaction.db.preferences.put(user, replace(current, last_checkin=now))
                await transaction.outbox.post(system.checkin(user, tally))
