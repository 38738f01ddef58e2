"""The scheduler's loop. Each step settles, claims and admits in one transaction, and only then launches."""

import asyncio
import logging
import secrets
from collections import ChainMap
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Self

from runner.spec import Executor, RunResult
from scheduler.endpoints.probes import Probes
from scheduler.endpoints.roll_call import RollCall
from scheduler.engine.actions import claim, end_standbys
from scheduler.engine.admission import Admission, admit_queue
from scheduler.engine.clock import Clock
from scheduler.engine.launches import Launches
from scheduler.engine.settle import settle
from scheduler.engine.transaction import Transaction
from scheduler.model.run import Run
from scheduler.notifications.links import Links
from scheduler.settings import Settings
from scheduler.store.database import Store, WriteFailed
from scheduler.store.queries.facts import Fact
from scheduler.upkeep.disk import Disk

log = logging.getLogger(__name__)
FULL_DISK_SWEEP_SECONDS = 5.0
PREPARE_SECONDS = 10.0
LINK_KEY = Fact[str]("link_key", str, "")


class Scheduler:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        executors: Mapping[str, Executor],
        clock: Clock,
        link_key: bytes,
    ) -> None:
        # The one holder: everything reads it at each use and keeps no copy, so assigning it changes them all.
        self.settings = settings
        self.store, self.clock, self._link_key = store, clock, link_key
        self.executors = executors  # by pool; "" is this machine
        self.launches = Launches(lambda: self.settings, store, executors, clock)
        self.disk = Disk(settings.runner.data_dir)
        self.probes = Probes(
            executors, clock, lambda: self.settings, store.read, self.transaction, store.changed
        )
        self.roll_call = RollCall(executors, clock, lambda: self.settings)
        self._stepped_with: Settings | None = None
        self._stepped_at: float | None = None
        self._stepped = asyncio.Event()  # set, and replaced, by each step
        self._stopping = False

    @classmethod
    async def open(
        cls,
        settings: Settings,
        store: Store,
        executor: Executor,
        clock: Clock | None = None,
        pools: Mapping[str, Executor] | None = None,
    ) -> Self:
        if not (key := await store.read.facts.get(LINK_KEY)):
            async with store.transaction() as db:
                await db.facts.set(LINK_KEY, key := secrets.token_hex(32))
        executors = ChainMap({"": executor}, {} if pools is None else pools)  # type: ignore[arg-type]
        scheduler = cls(settings, store, executors, clock or Clock(), bytes.fromhex(key))
        scheduler.disk.keep_reserve()
        return scheduler

    @asynccontextmanager
    async def transaction(self, *, wake: bool = True) -> AsyncIterator[Transaction]:
        try:
            async with self.store.transaction(wake=wake) as db:
                yield Transaction(db, self.settings, self.links, self.clock.now(), self.launches.executing)
        except WriteFailed as error:
            self.disk.refused(error, self.clock.now())
            self.store.changed.set()  # the tick finds out how long it lasts
            raise

    def follow(self, settings: Settings) -> None:
        """After a reload. Call it together with the executor's own, with no wait between them."""
        self.settings = settings
        self.probes.start_over()
        self.store.changed.set()

    @property
    def links(self) -> Links:
        return Links(self._link_key, self.settings.public_url, self.settings.link_lifetime)

    @property
    def healthy(self) -> bool:
        if self._stepped_at is None or self.disk.full or self.disk.failure:
            return False
        return self.clock.timer() - self._stepped_at < 2 * self.settings.sweep_interval

    async def serve(self) -> None:
        """Steps until `shut_down` has ended the runs on this machine and their results are committed."""
        while True:
            self.store.changed.clear()
            try:
                sleep = await self.step()
            except Exception as error:
                # Nothing was committed and no run was forgotten, so the same step is simply taken again.
                log.error("the tick failed: %s", error, exc_info=not isinstance(error, WriteFailed))
                if self._stopping:
                    return
                await self.clock.sleep(1)
                continue
            if self._stopping and not self._local_launches():
                return
            if sleep > 0:
                await self.clock.wait(self.store.changed, sleep)

    async def step(self) -> float:
        """One pass. Returns the seconds until the next one, unless something changes first."""
        results, spending = self.launches.results(), self.launches.spending()
        cost = self.launches.cost()
        self.disk.look(self.clock.now())
        async with self.transaction(wake=False) as transaction:
            await self.disk.tell(transaction)
            if transaction.settings is not self._stepped_with:
                await end_standbys(transaction)
            for run_id, result in results.items():
                try:
                    await settle(transaction, run_id, result, disk_full_at=self.disk.full_at)
                except (ValueError, OverflowError):
                    self.launches.discard_result(run_id)  # or it would fail every step to come
                    raise
            if self._stopping:
                admission = Admission()
            else:
                await claim(transaction, await transaction.db.jobs.due(transaction.now))
                admission = await admit_queue(
                    transaction,
                    waiting=self.probes.waiting(),
                    spending=spending,
                    cost=cost,
                    disk_full=self.disk.full,
                )
            # Only a run of about this moment can fail for the same cause as one that just did.
            release = await transaction.outbox.release(
                gathered=not admission.started and not admission.running
            )
            wake = await transaction.db.jobs.next_wake()
        if transaction.settings is not self._stepped_with and not self._stopping:
            self.probes.look_at_fallbacks()
        self._stepped_at, self._stepped_with = self.clock.timer(), transaction.settings
        self.disk.stored()
        self._stepped.set()
        self._stepped = asyncio.Event()
        await self._act(results, admission, transaction.settings)
        instants = [*admission.look_again, release, await self._prepare_for(wake)]
        if self._stopping:
            return self.settings.sweep_interval
        now = self.clock.now()
        sweep = FULL_DISK_SWEEP_SECONDS if self.disk.full else self.settings.sweep_interval
        return min([sweep, *(instant - now for instant in instants if instant is not None)])

    async def shut_down(self) -> None:
        """Stops admitting, gives runs on this machine a grace and then kills them. Remote ones go on."""
        self._stopping = True
        self.store.changed.set()
        await self.probes.close()
        async with self.transaction():
            pass  # a step that was under way has now launched all that it will
        if tasks := [self.launches.by_run[run_id].task for run_id in self._local_launches()]:
            await asyncio.wait(tasks, timeout=self.settings.shutdown_grace)
        for run_id, launch in self.launches.by_run.items():
            if launch.run.pool:
                launch.task.cancel()
            else:
                self.launches.stop(run_id)

    async def until_ended(self, run_id: str, seconds: float) -> Run | None:
        """The run as it is once it has ended, or after waiting that long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    stepped = self._stepped
                    if not (run := await self.store.read.runs.get(run_id)) or not run.live:
                        break
                    await stepped.wait()
        return await self.store.read.runs.get(run_id)

    def _local_launches(self) -> list[str]:
        return [run_id for run_id, launch in self.launches.by_run.items() if not launch.run.pool]

    async def _act(self, settled: Mapping[str, RunResult], admission: Admission, settings: Settings) -> None:
        """Does what the committed step decided."""
        for run_id, result in settled.items():
            log.info(
                "ended run=%s outcome=%s tokens=%d",
                run_id,
                result.outcome,
                result.tokens_in + result.tokens_out,
            )
            self.launches.forget(run_id)
        for job, run in admission.started:
            log.info("started run=%s job=%s trigger=%s attempt=%d", run.id, job.id, run.trigger, run.attempt)
            self.launches.launch(
                job,
                run,
                admitted_with=settings,
                allowance=admission.allowances.get(run.id),
                cost_allowance=admission.cost_allowances.get(run.id),
            )
        for ticket in admission.running:
            if ticket.id not in self.launches.by_run:
                await self._adopt(ticket.id)
            if ticket.stop_requested:
                self.launches.stop(ticket.id)
            elif ticket.id in admission.to_hold:
                self.launches.hold(ticket.id)
        if not self._stopping:
            for outage in admission.outages:
                self.probes.watch(outage)
            for route in admission.drifted_fallbacks:
                self.probes.look_again(route)
            for route, pool in admission.to_gauge:
                self.probes.gauge(route, pool)

    async def _adopt(self, run_id: str) -> None:
        """A run that is claimed and not launched belongs to an earlier bot."""
        if (run := await self.store.read.runs.get(run_id)) and (
            job := await self.store.read.jobs.get(run.job_id)
        ):
            log.info("recovering run=%s job=%s", run.id, job.id)
            self.launches.launch(job, run)

    async def _prepare_for(self, wake: float | None) -> float | None:
        """Wakes a little before a fire, to have its process ready when it is due."""
        if wake is None:
            return None
        horizon = self.clock.now() + PREPARE_SECONDS
        if wake > horizon + 1:
            return wake - PREPARE_SECONDS
        for kind, model in await self.store.read.jobs.waking_by(horizon + 1):
            self.executors[""].prepare(kind, model)
        return wake
