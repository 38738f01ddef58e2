"""The daily line that a user can ask for with `checkin`."""

from dataclasses import replace

from scheduler.engine.tick import Scheduler
from scheduler.model.preferences import next_time_of_day
from scheduler.notifications.voice import system
from scheduler.settings import DAY
from scheduler.store.queries.facts import PERSON


async def send_daily_lines(scheduler: Scheduler) -> None:
    settings, db, now = scheduler.settings, scheduler.store.browse, scheduler.clock.now()
    for user, person in (await db.facts.all(PERSON)).items():
        if person.daily_line is None or not settings.is_listed(user):
            continue
        if next_time_of_day(person.daily_line, person.tz or settings.timezone, person.last_daily_line) <= now:
            tally = await db.runs.tally(None if settings.is_operator(user) else user, now - DAY)
            async with scheduler.transaction() as transaction:
                current = await transaction.db.facts.get(PERSON, user)
                await transaction.db.facts.set(PERSON, replace(current, last_daily_line=now), user)
                await transaction.outbox.post(system.daily_line(user, tally))
