"""An endpoint that is down is not its jobs' fault: they wait, with one alert and one recovery."""

from collections.abc import Iterable
from dataclasses import replace

from runner.spec import NO_MODEL, Outcome, RunResult
from scheduler.engine.transaction import Transaction
from scheduler.model.endpoint import Outage, endpoint_name
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.notifications.voice import routes


async def read_outages(transaction: Transaction) -> list[Outage]:
    return list((await transaction.db.outages.all()).values())


async def note_result(transaction: Transaction, job: Job, run: Run, result: RunResult) -> None:
    if result.outcome is Outcome.OUTAGE and not run.aside:
        # A pool that resolved nothing never got as far as the route.
        route = run.route if result.served or not run.pool else ""
        first = Outage(
            route=route,
            pool=run.pool,
            model=job.options.model if route or not run.pool else NO_MODEL,
            pin=job.pin,
            reason=result.reason,
            since=transaction.now,
        )
        outage = await transaction.db.outages.get(first.endpoint) or first
        outage = replace(outage, reason=result.reason, on_trial=False)
        await transaction.db.outages.put(outage.endpoint, outage)
        await tell_of(transaction, outage, [job.owner])
    elif result.outcome in (Outcome.OK, Outcome.NEEDS_HUMAN, Outcome.ERROR, Outcome.TIMEOUT, Outcome.DRIFT):
        for endpoint in {endpoint_name(run.route, run.pool), endpoint_name("", run.pool)} - {""}:
            if (known := await transaction.db.outages.get(endpoint)) and known.on_trial:
                await close(transaction, known)


async def tell_of(transaction: Transaction, outage: Outage, owners: Iterable[str]) -> None:
    """Alerts those who have not heard yet, and an operator, who can mend it."""
    users = dict.fromkeys([*outage.told, *owners])
    if not any(map(transaction.settings.is_operator, users)):
        users[transaction.settings.first_operator] = None
    if new := [user for user in users if user not in outage.told]:
        await transaction.db.outages.put(outage.endpoint, replace(outage, told=tuple(users)))
        for user in new:
            reason = outage.reason if transaction.settings.is_operator(user) else routes.OUTAGE_FOR_GUESTS
            await transaction.outbox.post(routes.down(user, outage.name, reason))


async def put_on_trial(transaction: Transaction, endpoint: str) -> None:
    if outage := await transaction.db.outages.get(endpoint):
        await transaction.db.outages.put(endpoint, replace(outage, on_trial=True, trials=outage.trials + 1))


async def close(transaction: Transaction, outage: Outage) -> None:
    await transaction.db.outages.delete(outage.endpoint)
    await transaction.outbox.post(
        *(routes.back(user, outage.name, transaction.now - outage.since) for user in outage.told)
    )
