"""What is done beside the tick, each part in small transactions of its own."""

import logging
import math

from scheduler.engine.tick import Scheduler
from scheduler.settings import DAY
from scheduler.upkeep.checkin import Judge, send_checkins
from scheduler.upkeep.clock_watch import CLOCK_SLACK, warn_of_clock
from scheduler.upkeep.retention import tidy

log = logging.getLogger(__name__)


async def keep_up(scheduler: Scheduler, judge: Judge) -> None:
    tidied_at, looked_at = 0.0, math.inf
    while True:
        now = scheduler.clock.now()
        try:
            if now < looked_at - CLOCK_SLACK:
                await warn_of_clock(scheduler)
            if looked_at < math.inf:  # at the very start, the tick has not yet shown that it works
                await send_checkins(scheduler, judge)
            if abs(now - tidied_at) > DAY:
                await tidy(scheduler)
                tidied_at = now
        except Exception:
            log.exception("upkeep failed")
        looked_at = now
        await scheduler.clock.sleep(scheduler.settings.sweep_interval)
