"""An endpoint is a route in one pool. This is its name, and the record of its outage."""

from dataclasses import dataclass

from runner.spec import Pin


def endpoint_name(route: str, pool: str) -> str:
    return f"{route}@{pool}" if pool else route


def other_model(route: str, model: str | None) -> str:
    """What a job's `model` option asks of this route in place of the route's own model, if anything."""
    named, _, name = (model or "").partition("/")
    return name if named == route else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Outage:
    route: str  # empty: the pool itself has no worker
    pool: str
    model: str | None  # the option of the job that met it last
    pin: Pin | None
    reason: str
    since: float
    told: tuple[str, ...] = ()
    # The probe passed, so fires may go. It is over only when one gets through, or alerts could flap.
    on_trial: bool = False
    trials: int = 0
    whole: bool = True  # False: the server answers, and only `model` is out

    @property
    def endpoint(self) -> str:
        return endpoint_name(self.route, self.pool)

    @property
    def key(self) -> str:
        """A server and its route's own model share one, as users know them by one name."""
        other = "" if self.whole else other_model(self.route, self.model)
        return endpoint_name(f"{self.route}/{other}", self.pool) if other else self.endpoint

    @property
    def name(self) -> str:
        return self.key if self.route else f"Pool {self.pool}"

    def covers(self, route: str, pool: str, model: str | None) -> bool:
        """Whether it stops a run on that route and pool, of a job with that `model` option."""
        if pool != self.pool or (self.route and route != self.route):
            return False
        if not self.route:
            return bool(pool)
        return self.whole or other_model(route, model) == other_model(route, self.model)
