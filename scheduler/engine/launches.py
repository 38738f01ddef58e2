"""The runs that this bot has going, from their launch until their result is committed."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from runner.spec import Executor, Outcome, RunResult, RunSpec
from scheduler.engine.clock import Clock
from scheduler.engine.specs import build_spec
from scheduler.model.endpoint import endpoint_name
from scheduler.model.job import Job
from scheduler.model.run import Lane, Run
from scheduler.settings import Settings
from scheduler.store.database import Store

log = logging.getLogger(__name__)
STAGGER_STEP = 0.25
STAGGER_MAX = 5.0


@dataclass(slots=True)
class Launch:
    run: Run
    starts_at: float
    orphan: bool
    allowance: int | None
    cost_allowance: float | None
    admitted_with: Settings | None  # None: by an earlier bot
    task: asyncio.Task[None] = field(init=False)
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    result: RunResult | None = None


class Launches:
    def __init__(
        self, settings: Callable[[], Settings], store: Store, executors: Mapping[str, Executor], clock: Clock
    ) -> None:
        self._settings, self._store, self._executors, self._clock = settings, store, executors, clock
        self.by_run: dict[str, Launch] = {}

    def launch(
        self,
        job: Job,
        run: Run,
        *,
        admitted_with: Settings | None = None,
        allowance: int | None = None,
        cost_allowance: float | None = None,
    ) -> None:
        """Executes a claimed run, or finds out what became of one that an earlier bot claimed."""
        now, orphan = self._clock.now(), admitted_with is None
        launch = Launch(
            run,
            now if orphan else self._staggered(run, now),
            orphan,
            allowance,
            cost_allowance,
            admitted_with,
        )
        launch.task = asyncio.create_task(self._see_through(job, launch), name=f"run {run.id}")
        self.by_run[run.id] = launch

    def stop(self, run_id: str) -> None:
        self.by_run[run_id].stopping.set()

    def hold(self, run_id: str) -> None:
        if executor := self._executor_of(self.by_run[run_id]):
            executor.hold(run_id)

    def spending(self) -> Counter[str]:
        """By class, the tokens of the runs that have no result yet."""
        spent: Counter[str] = Counter()
        for run, executor in self._spenders():
            spent[run.lane] += executor.spent(run.id)
        return spent

    def cost(self) -> float:
        """The same in dollars, for all classes."""
        return sum(executor.cost(run.id) for run, executor in self._spenders())

    def _spenders(self) -> Iterator[tuple[Run, Executor]]:
        for launch in self.by_run.values():
            if launch.run.route and not launch.result and (executor := self._executor_of(launch)):
                yield launch.run, executor

    def executing(self, run_id: str) -> bool:
        return run_id in self.by_run and not self.by_run[run_id].orphan

    def results(self) -> dict[str, RunResult]:
        return {run_id: launch.result for run_id, launch in self.by_run.items() if launch.result}

    def discard_result(self, run_id: str) -> None:
        """Puts a plain failure in its place. The work may be done, so it is not tried again."""
        reason = "Nightbell could not store its result; the log has more"
        self.by_run[run_id].result = RunResult(outcome=Outcome.ERROR, reason=reason, retryable=False)

    def forget(self, run_id: str) -> None:
        self.by_run.pop(run_id).settled.set()

    def _staggered(self, run: Run, now: float) -> float:
        if not run.route or run.lane is Lane.INTERACTIVE:
            return now
        endpoint = endpoint_name(run.route, run.pool)
        others = [
            each for each in self.by_run.values() if endpoint_name(each.run.route, each.run.pool) == endpoint
        ]
        return min(max([now, *(other.starts_at + STAGGER_STEP for other in others)]), now + STAGGER_MAX)

    async def _see_through(self, job: Job, launch: Launch) -> None:
        try:
            spec = await build_spec(self._store.read, self._settings(), job, launch.run, self._clock.now())
            spec = replace(spec, allowance=launch.allowance, cost_allowance=launch.cost_allowance)
            launch.result = await self._execute(job, spec, launch)
        except Exception as error:
            log.exception("run=%s could not be executed", launch.run.id)
            reason = f"Nightbell could not execute it ({type(error).__name__}); the log has more"
            launch.result = RunResult(
                outcome=Outcome.ERROR, reason=reason, retryable=launch.run.kind.traits.safe_to_repeat
            )
        self._store.changed.set()

    def _executor_of(self, launch: Launch) -> Executor | None:
        """A run that may be going is seen to its end, even in a pool that the config no longer lists."""
        with suppress(KeyError):
            if launch.orphan or launch.run.pool in self._executors:
                return self._executors[launch.run.pool]
        return None

    async def _execute(self, job: Job, spec: RunSpec, launch: Launch) -> RunResult:
        if not spec.kind.traits.has_process:
            return RunResult(outcome=Outcome.OK, summary=spec.task, excerpt=spec.task)
        if (executor := self._executor_of(launch)) is None:
            return RunResult(outcome=Outcome.ERROR, reason=f"the config has no pool named {launch.run.pool}")
        if spec.rehearsal and spec.plan and not launch.orphan:
            spec = await _without_foreign_plan(executor, job, spec)
        if (delay := launch.starts_at - self._clock.now()) > 0:
            await self._clock.wait(launch.stopping, min(delay, STAGGER_MAX))
        # After a reload it is admitted anew: its owner, its route or an approved folder may be another.
        if not launch.orphan and (launch.stopping.is_set() or launch.admitted_with is not self._settings()):
            return RunResult(outcome=Outcome.CANCELLED, begun=False)
        stopper = asyncio.create_task(_stop_when(launch.stopping, executor, spec.run_id))
        try:
            return await (executor.recover(spec) if launch.orphan else executor.run(spec))
        finally:
            stopper.cancel()


async def _without_foreign_plan(executor: Executor, job: Job, spec: RunSpec) -> RunSpec:
    """A rehearsal runs on whatever is served, and another model is to be judged on its own plan."""
    served = await executor.resolve(spec.options.model)
    return replace(spec, plan=None) if job.drift or (job.pin and job.pin.drifted_to(served)) else spec


async def _stop_when(stopping: asyncio.Event, executor: Executor, run_id: str) -> None:
    await stopping.wait()
    await executor.stop(run_id)
