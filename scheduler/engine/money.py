"""How much is left under the governor's caps on money."""

from collections.abc import Mapping

from scheduler.model.reasons import Why
from scheduler.notifications.words import day
from scheduler.settings import DAY, Settings
from scheduler.store.database import Database


async def money_left(
    db: Database, settings: Settings, levers: Mapping[str, int], now: float, going: float = 0
) -> dict[Why, float]:
    """In dollars, for each cap that is set. `going` is what runs in progress have spent."""
    left = {}
    if cents := levers["cost_per_month"]:
        first = day(now, settings.timezone)[:-2] + "01"
        left[Why.MONTH_COST] = cents / 100 - await db.usage.cost_from_day(first)
    if cents := levers["cost_per_day"]:
        left[Why.DAY_COST] = cents / 100 - await db.usage.cost_between(now - DAY, now)
    return {cap: round(dollars - going, 9) for cap, dollars in left.items()}
