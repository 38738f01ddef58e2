"""Which live runs a cap on money binds."""

from collections.abc import Sequence
from functools import cache

from runner.models.prices import has_unknown_cost, may_cost
from scheduler.endpoints import fallbacks
from scheduler.engine.transaction import Transaction
from scheduler.rules.governor import Ticket


async def by_cost(transaction: Transaction, tickets: Sequence[Ticket]) -> tuple[set[str], set[str]]:
    """The ids of those that may cost money, and of those among them whose cost could not be counted."""
    db, config = transaction.db, transaction.settings.runner
    here = [each for each in tickets if each.metered and not each.pool]
    remote = [each for each in tickets if each.metered and each.pool]
    proxied_jobs = await db.bulk.passed_on({each.job_id for each in here})
    proxied_fallbacks = await fallbacks.passing_on(db, config)
    is_unknown = cache(lambda model, passed_on: has_unknown_cost(config, model, passed_on=passed_on))
    unknown = {
        each.id
        for each in here
        if (
            is_unknown(each.model, each.job_id in proxied_jobs)
            if config.route_name(each.model) == each.route
            else is_unknown(each.route, each.route in proxied_fallbacks)
        )
    }
    paid = unknown | {each.id for each in here + remote if may_cost(config, each.route)}
    # A worker's routes are not known here, and one may cost where the bot's of that name does not.
    have_cost = await db.usage.with_cost({each.job_id for each in remote}) if remote else set()
    return paid | {each.id for each in remote if each.job_id in have_cost}, unknown
