"""The daily line that a user can ask for with `checkin`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from scheduler.engine.tick import Scheduler
from scheduler.model.preferences import next_time_of_day
from scheduler.model.verdict import Verdict
from scheduler.notifications.voice import system
from scheduler.settings import DAY

Judge = Callable[[str], Awaitable[Verdict]]  # for a user


async def send_checkins(scheduler: Scheduler, judge: Judge) -> None:
    settings, db, now = scheduler.settings, scheduler.store.browse, scheduler.clock.now()
    for user, person in (await db.preferences.all()).items():
        if person.checkin is None or not settings.is_listed(user):
            continue
        if next_time_of_day(person.checkin, person.tz or settings.timezone, person.last_checkin) <= now:
            if (verdict := await judge(user)).cut_off:
                continue  # by the time that it arrived, it would be untrue
            tally = await db.runs.tally(None if settings.is_operator(user) else user, now - DAY)
            async with scheduler.transaction() as transaction:
                current = await transaction.db.preferences.get(user)
                await transaction.db.preferences.put(user, replace(current, last_checkin=now))
                await transaction.outbox.post(system.checkin(user, verdict, tally))
