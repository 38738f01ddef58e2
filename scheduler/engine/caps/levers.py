"""The governor's levers: their defaults, the values that an operator has set, and the money that they leave."""

from collections.abc import Mapping

from scheduler.model.reasons import Why
from scheduler.notifications.words import day
from scheduler.settings import DAY, Settings
from scheduler.store.database import Database
from scheduler.store.queries.facts import Fact

TUNED = Fact[dict[str, int]]("levers", dict[str, int], {}, if_damaged={})

DEFAULTS = {
    "max_concurrent": 4,
    "scheduled.max_concurrent": 2,
    "api.max_concurrent": 2,
    "scheduled.tokens_per_hour": 0,
    "api.tokens_per_hour": 0,
    "tokens_per_day": 0,
    "cost_per_day": 0,
    "cost_per_month": 0,
    "queue_depth_max": 16,
    "defer_when_interactive": 0,
    "defer_threshold": 2,
}
IN_CENTS = frozenset({"cost_per_day", "cost_per_month"})
SWITCHES = frozenset({"defer_when_interactive"})


async def read_levers(db: Database, settings: Settings) -> dict[str, int]:
    defaults = DEFAULTS | {f"pool.{name}.max_concurrent": cap for name, cap in settings.pools.items()}
    tuned = await db.facts.get(TUNED)
    return {name: tuned.get(name, default) for name, default in defaults.items()}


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
