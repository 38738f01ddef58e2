"""An endpoint is a route in one pool. This is its name, and the record of its outage."""

from dataclasses import dataclass

from runner.spec import Pin


def endpoint_name(route: str, pool: str) -> str:
    return f"{route}@{pool}" if pool else route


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
