"""The governor's levers: their defaults, and the values that an operator has set."""

from scheduler.settings import Settings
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
