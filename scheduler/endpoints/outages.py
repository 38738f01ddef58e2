"""An endpoint that is down is not its jobs' fault: they wait, with one alert and one recovery."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from runner.spec import NO_MODEL, Outcome, Pin, RunResult
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.notifications.voice import routes
from scheduler.rules.governor import endpoint_name
from scheduler.store.queries.facts import Fact


@dataclass(frozen=True, slots=True, kw_only=True)
class Outage:
    route: str  # empty: the pool itself has no worker
    pool: str
    model: str | None
    pin: Pin | None
    reason: str
    since: float
    told: tuple[str, ...] = ()
    # The probe passed, so fires may go. It is over only when one gets through, or alerts could flap.
    on_trial: bool = False
    trials: int = 0

    @property
    def endpoint(self) -> str:
        return endpoint_name(self.route, self.pool)

    @property
    def name(self) -> str:
        return self.endpoint if self.route else f"Pool {self.pool}"


OUTAGE = Fact[Outage | None]("outage", Outage, None, if_damaged=None)


async def read_outages(transaction: Transaction) -> list[Outage]:
    return [outage for outage in (await transaction.db.facts.all(OUTAGE)).values() if outage]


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
        outage = await transaction.db.facts.get(OUTAGE, first.endpoint) or first
        outage = replace(outage, reason=result.reason, on_trial=False)
        await transaction.db.facts.set(OUTAGE, outage, outage.endpoint)
        await tell_of(transaction, outage, [job.owner])
    elif result.outcome in (Outcome.OK, Outcome.NEEDS_HUMAN, Outcome.ERROR, Outcome.TIMEOUT, Outcome.DRIFT):
        for endpoint in {endpoint_name(run.route, run.pool), endpoint_name("", run.pool)} - {""}:
            if (known := await transaction.db.facts.get(OUTAGE, endpoint)) and known.on_trial:
                await close(transaction, known)


async def tell_of(transaction: Transaction, outage: Outage, owners: Iterable[str]) -> None:
    """Alerts those who have not heard yet, and an operator, who can mend it."""
    users = dict.fromkeys([*outage.told, *owners])
    if not any(map(transaction.settings.is_operator, users)):
        users[transaction.settings.first_operator] = None
    if new := [user for user in users if user not in outage.told]:
        await transaction.db.facts.set(OUTAGE, replace(outage, told=tuple(users)), outage.endpoint)
        await transaction.outbox.post(*(routes.down(user, outage.name, outage.reason) for user in new))


async def put_on_trial(transaction: Transaction, endpoint: str) -> None:
    if outage := await transaction.db.facts.get(OUTAGE, endpoint):
        await transaction.db.facts.set(
            OUTAGE, replace(outage, on_trial=True, trials=outage.trials + 1), endpoint
        )


async def close(transaction: Transaction, outage: Outage) -> None:
    await transaction.db.facts.clear(OUTAGE, outage.endpoint)
    await transaction.outbox.post(
        *(routes.back(user, outage.name, transaction.now - outage.since) for user in outage.told)
    )
