"""An endpoint that is down is not its jobs' fault: they wait, with one alert and one recovery."""

from collections.abc import Iterable
from dataclasses import replace

from runner.spec import NO_MODEL, Outcome, RunResult
from scheduler.endpoints import fallbacks
from scheduler.engine.transaction import Transaction
from scheduler.model.endpoint import Outage
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.notifications.voice import routes
from scheduler.rules.fallback import outlasts_outage

# So many outages in a row, each after a probe that passed, are the doing of the fire that met them.
OUTAGES_OF_ONE_FIRE = 3
_GOT_THROUGH = (Outcome.OK, Outcome.NEEDS_HUMAN, Outcome.ERROR, Outcome.TIMEOUT, Outcome.DRIFT)


async def read_outages(transaction: Transaction) -> list[Outage]:
    return list((await transaction.db.outages.all()).values())


def unless_own_doing(run: Run, result: RunResult) -> tuple[Run, RunResult]:
    """A request that crashes its server finds it down for longer than a run waits, and would for ever."""
    # Only a server that names its model is known to have had a real probe.
    if (
        result.outcome is not Outcome.OUTAGE
        or result.over_limit
        or not (result.served and result.served.resolved)
    ):
        return run, result
    count = 1 if result.tokens_in else run.carry.outages + 1
    if count >= OUTAGES_OF_ONE_FIRE:
        result = replace(result, outcome=Outcome.ERROR, reason=routes.own_doing(result.reason))
    return replace(run, carry=replace(run.carry, outages=count)), result


async def note_result(transaction: Transaction, job: Job, run: Run, result: RunResult) -> None:
    if result.outcome is Outcome.OUTAGE and outlasts_outage(job, run, transaction.settings):
        # A pool that resolved nothing never got as far as the route.
        route = run.route if result.served or not run.pool else ""
        outage = Outage(
            route=route,
            pool=run.pool,
            model=job.options.model if route or not run.pool else NO_MODEL,
            pin=job.pin,
            reason=result.reason,
            since=transaction.now,
            whole=not result.only_model,
        )
        if run.carry.stands_in_for:
            pin = await fallbacks.pin_of(transaction.db, transaction.settings.runner, route)
            outage = replace(outage, model=route, pin=pin)
        if known := await transaction.db.outages.get(outage.key):
            outage = replace(outage, since=known.since, told=known.told, trials=known.trials)
        await transaction.db.outages.put(outage.key, outage)
        await tell_of(transaction, outage, [job.owner])
    elif result.outcome in _GOT_THROUGH and (run.route or run.pool):
        for known in await read_outages(transaction):
            if known.on_trial and known.covers(run.route, run.pool, job.options.model):
                await close(transaction, known)


async def tell_of(transaction: Transaction, outage: Outage, owners: Iterable[str]) -> None:
    """Alerts those who have not heard yet, and an operator, who can mend it."""
    users = dict.fromkeys([*outage.told, *owners])
    if not any(map(transaction.settings.is_operator, users)):
        users[transaction.settings.first_operator] = None
    if new := [user for user in users if user not in outage.told]:
        await transaction.db.outages.put(outage.key, replace(outage, told=tuple(users)))
        fallback = await fallbacks.usable_for(transaction, outage)
        for user in new:
            reason = outage.reason if transaction.settings.is_operator(user) else routes.OUTAGE_FOR_GUESTS
            await transaction.outbox.post(routes.down(user, outage.name, reason, fallback))


async def put_on_trial(transaction: Transaction, key: str) -> None:
    if outage := await transaction.db.outages.get(key):
        await transaction.db.outages.put(key, replace(outage, on_trial=True, trials=outage.trials + 1))


async def narrow(transaction: Transaction, key: str, reason: str) -> None:
    """The server answers again, and the model that was asked for still does not."""
    if outage := await transaction.db.outages.get(key):
        narrowed = replace(outage, whole=False, reason=reason)
        if narrowed.key == key:
            await transaction.db.outages.put(key, narrowed)
        else:  # the fires of that model will open an outage of their own
            await put_on_trial(transaction, key)


async def close(transaction: Transaction, outage: Outage) -> None:
    await transaction.db.outages.delete(outage.key)
    await transaction.outbox.post(
        *(routes.back(user, outage.name, transaction.now - outage.since) for user in outage.told)
    )


async def drop(transaction: Transaction, key: str) -> None:
    """For a model that may still be out, but that no job asks for."""
    if outage := await transaction.db.outages.get(key):
        await transaction.db.outages.delete(key)
        await transaction.outbox.post(*(routes.unneeded(user, outage.name) for user in outage.told))
