"""Asking model servers, outside the tick, whether they are back and how long their queues are."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial

from runner.spec import Executor, server_of
from scheduler.endpoints import fallbacks
from scheduler.endpoints.outages import drop, narrow, put_on_trial
from scheduler.engine.clock import Clock
from scheduler.engine.transaction import Transaction
from scheduler.model.endpoint import Outage, endpoint_name
from scheduler.settings import Settings
from scheduler.store.database import Database

log = logging.getLogger(__name__)
READING_LIFETIME = 1.0
MAX_PROBE_INTERVAL = 600.0


class Probes:
    def __init__(
        self,
        executors: Mapping[str, Executor],
        clock: Clock,
        settings: Callable[[], Settings],
        read: Database,
        transaction: Callable[[], AbstractAsyncContextManager[Transaction]],
        wake: asyncio.Event,
    ) -> None:
        self._executors, self._clock, self._settings = executors, clock, settings
        self._read, self._transaction, self._wake = read, transaction, wake
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self._changed = asyncio.Event()
        self._readings: dict[str, tuple[float, int]] = {}

    @property
    def _interval(self) -> float:
        return self._settings().probe_interval

    def waiting(self) -> dict[str, int]:
        """The queue lengths that are fresh enough to act on."""
        now = self._clock.now()
        return {
            name: length for name, (at, length) in self._readings.items() if 0 <= now - at <= READING_LIFETIME
        }

    def watch(self, outage: Outage) -> None:
        self._once(f"outage {outage.key}", lambda: self._await_recovery(outage))

    def gauge(self, route: str, pool: str) -> None:
        self._once(f"gauge {endpoint_name(route, pool)}", lambda: self._read_queue(route, pool))

    def look_at_fallbacks(self) -> None:
        """So that each is pinned, and a swap is told, before the night on which it is needed."""
        for route in fallbacks.names(self._settings().runner):
            self._once(f"fallback {route}", partial(self._look_at, route))

    def look_again(self, route: str) -> None:
        """A fallback that is needed may have its pinned model back."""
        self._once(f"drifted {route}", partial(self._look_at, route, after=self._interval))

    def start_over(self) -> None:
        """A changed config may have mended an endpoint, which is then not left to wait out a long pause."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def close(self) -> None:
        tasks = list(self.tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _once(self, name: str, probe: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                await probe()
            except Exception:
                log.exception("probe failed: %s", name)
                await self._clock.sleep(self._interval)
            finally:
                del self.tasks[name]
                self._wake.set()

        if name not in self.tasks:
            self.tasks[name] = asyncio.create_task(run(), name=name)

    async def _await_recovery(self, outage: Outage) -> None:
        # An endpoint that passes the probe and then fails real requests is tried less and less often.
        await self._clock.wait(
            self._changed, min(self._interval * 2 ** min(outage.trials, 10), MAX_PROBE_INTERVAL)
        )
        while (latest := await self._read.outages.get(outage.key)) and await self._holds_on(latest):
            await self._clock.wait(self._changed, self._interval)

    async def _holds_on(self, outage: Outage) -> bool:
        """Probes once, and records what has changed."""
        config = self._settings().runner
        if not outage.pool and config.route_name(outage.model) != outage.route:
            outage = replace(outage, model=outage.route)  # it was the first route when its job met it
        removed = not outage.pool and outage.route not in config.models
        if removed or (
            outage.key != outage.endpoint and not await self._read.bulk.any_needs(outage.model, outage.pool)
        ):
            async with self._transaction() as transaction:
                await drop(transaction, outage.key)
            return False
        executor = self._executors.get(outage.pool)
        if not (executor and (reason := await executor.trouble(outage.model, outage.pin))):
            async with self._transaction() as transaction:
                await put_on_trial(transaction, outage.key)
            return False
        if outage.whole and outage.route and not await executor.trouble(server_of(outage.model), None):
            async with self._transaction() as transaction:
                await narrow(transaction, outage.key, reason)
            return False
        return True

    async def _look_at(self, route: str, after: float = 0) -> None:
        if after:
            await self._clock.wait(self._changed, after)
        settings = self._settings()
        served = await self._executors[""].resolve(route)
        async with self._transaction() as transaction:
            if transaction.settings is settings:
                await fallbacks.note_served(transaction, served)

    async def _read_queue(self, route: str, pool: str) -> None:
        endpoint = endpoint_name(route, pool)
        if endpoint in self.waiting():
            await self._clock.sleep(READING_LIFETIME)
        executor = self._executors.get(pool)
        length = await executor.waiting(route) if executor else None
        self._readings[endpoint] = (self._clock.now(), length or 0)
