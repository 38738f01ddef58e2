"""Moving waiting fires between a route and its fallback, and keeping the fallback's own pin."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from runner.config import RunnerConfig
from runner.spec import Pin
from scheduler.engine.transaction import Transaction
from scheduler.model.endpoint import Outage
from scheduler.model.states import Status
from scheduler.notifications.voice import routes
from scheduler.rules.fallback import route_for
from scheduler.rules.governor import Ticket
from scheduler.store.database import Database
from scheduler.store.queries.facts import Fact


@dataclass(frozen=True, slots=True)
class FallbackPin:
    """One for all the jobs that a route stands in for, since none of them was made for it."""

    configured: tuple[str, str]  # the route's address and model. To change those is to choose anew.
    pin: Pin
    drift: Pin | None = None


PINNED = Fact[FallbackPin | None]("fallback_pin", FallbackPin | None, None, if_damaged=None)


def names(config: RunnerConfig) -> set[str]:
    return {route.fallback for route in config.models.values() if route.fallback}


async def pinned(db: Database, config: RunnerConfig, name: str) -> FallbackPin | None:
    kept, route = await db.facts.get(PINNED, name), config.models.get(name)
    return kept if kept and route and kept.configured == (route.address, route.model) else None


async def pin_of(db: Database, config: RunnerConfig, name: str) -> Pin | None:
    kept = await pinned(db, config, name)
    return kept.pin if kept else None


async def drifted(db: Database, config: RunnerConfig) -> dict[str, FallbackPin]:
    pins = {name: await pinned(db, config, name) for name in sorted(names(config))}
    return {name: kept for name, kept in pins.items() if kept and kept.drift}


async def passing_on(db: Database, config: RunnerConfig) -> list[str]:
    return [name for name in names(config) if (pin := await pin_of(db, config, name)) and pin.passed_on]


async def kept_near(db: Database, config: RunnerConfig) -> list[str]:
    """The routes whose data may not leave, and whose fallback has turned out to pass requests on."""
    proxies = await passing_on(db, config)
    return [
        name
        for name, route in config.models.items()
        if route.fallback in proxies and not route.lets_data_leave
    ]


async def usable_for(transaction: Transaction, outage: Outage) -> str | None:
    """The route that can take the fires which this outage stops."""
    db, config = transaction.db, transaction.settings.runner
    route = None if outage.pool else config.models.get(outage.route)
    if not (route and route.fallback) or route.fallback in await drifted(db, config):
        return None
    if outage.route in await kept_near(db, config):
        return None
    down = (each for each in (await db.outages.all()).values() if not each.on_trial)
    return None if any(each.covers(route.fallback, "", None) for each in down) else route.fallback


async def note_served(transaction: Transaction, served: Pin) -> None:
    """Pins a fallback at first sight, and tells an operator once of each change."""
    config, name = transaction.settings.runner, served.route
    if name not in names(config):
        return
    route, kept = config.models[name], await pinned(transaction.db, config, name)
    new = FallbackPin((route.address, route.model), served)
    if kept and kept.pin.drifted_to(served):
        if served.agrees_with(kept.drift):
            return
        follows = route.on_drift == "follow" and served.listed
        new = new if follows else replace(kept, drift=served)
        operator = transaction.settings.first_operator
        await transaction.outbox.post(routes.fallback_changed(operator, kept.pin, served, followed=follows))
    elif not served.resolved or (kept and kept.pin.knows_more_than(served)):
        return  # what the server does not tell just now shows nothing
    if new != kept:
        await _keep(transaction, name, new)


async def _keep(transaction: Transaction, name: str, new: FallbackPin) -> None:
    db, settings = transaction.db, transaction.settings
    before = await kept_near(db, settings.runner)
    await db.facts.set(PINNED, new, name)
    for own in await kept_near(db, settings.runner):
        if own not in before:
            await transaction.outbox.post(routes.fallback_passes_on(settings.first_operator, own, name))


async def accept(transaction: Transaction, name: str) -> None:
    kept = await pinned(transaction.db, transaction.settings.runner, name)
    if kept and kept.drift:
        await _keep(transaction, name, replace(kept, pin=kept.drift, drift=None))


async def place(transaction: Transaction, tickets: list[Ticket], down: Collection[Outage]) -> list[Ticket]:
    """Puts each waiting run on the route that it is to take now, which a reload can change too."""
    db, settings = transaction.db, transaction.settings
    if not (doubtful := [ticket for ticket in tickets if _may_move(ticket, settings.runner, down)]):
        return tickets
    runs = await db.runs.by_ids(ticket.id for ticket in doubtful)
    jobs = await db.jobs.by_ids({ticket.job_id for ticket in doubtful})
    changed, near = await drifted(db, settings.runner), await kept_near(db, settings.runner)
    moved = {
        run.id: replace(run, route=route)
        for run in runs.values()
        if (route := route_for(jobs[run.job_id], run, settings, down, changed, near)) != run.route
    }
    await db.runs.save(*moved.values())
    return [each._replace(route=moved[each.id].route) if each.id in moved else each for each in tickets]


def _may_move(ticket: Ticket, config: RunnerConfig, down: Collection[Outage]) -> bool:
    if ticket.status != Status.QUEUED or not ticket.route or ticket.pool:
        return False
    if (own := config.route_name(ticket.model)) != ticket.route:
        return bool(own)
    has_fallback = own in config.models and config.models[own].fallback is not None
    return has_fallback and (ticket.attempt > 1 or any(map(ticket.depends_on, down)))
