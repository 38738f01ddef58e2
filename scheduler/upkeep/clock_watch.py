"""Telling an operator when the clock was set back."""

from scheduler.engine.tick import Scheduler
from scheduler.notifications.voice import system
from scheduler.store.queries.facts import Fact

CLOCK_SLACK = 3600
TOLD_CLOCK_BACK = Fact[float]("told_clock_back", float, 0)


async def warn_of_clock(scheduler: Scheduler) -> None:
    """No fire is repeated after the clock is set back, so after a large step some jobs are silent for long."""
    ahead = await scheduler.store.browse.jobs.last_due_after(scheduler.clock.now() + CLOCK_SLACK)
    latest = max((job.last_due or 0 for job in ahead), default=0)
    if ahead and latest != await scheduler.store.browse.facts.get(TOLD_CLOCK_BACK):
        async with scheduler.transaction() as transaction:
            await transaction.db.facts.set(TOLD_CLOCK_BACK, latest)
            await transaction.outbox.post(
                system.clock_back(transaction.settings.first_operator, ahead, latest - transaction.now)
            )
