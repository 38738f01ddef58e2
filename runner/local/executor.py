"""Executes each run as a process on this machine, and sees that it ends."""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from runner.config import RunnerConfig
from runner.kinds.runners import runner_of
from runner.kinds.traits import Kind
from runner.local import record
from runner.local.child import Order
from runner.local.launcher import Child
from runner.local.lease import Lease
from runner.local.processes import kill_run
from runner.local.record import Record
from runner.local.setup import Setup
from runner.masking import masker
from runner.reports import conclude, explain
from runner.run import Ending, Failure
from runner.sandbox import repositories
from runner.spec import Narrowing, Outcome, Pin, Reverted, RunResult, RunSpec
from runner.workspace import snapshot
from runner.workspace.paths import JobFiles

T = TypeVar("T")

_STOPPED = Ending(outcome=Outcome.CANCELLED, reason="it was stopped")
_KILLED = Ending(outcome=Outcome.KILLED, reason="the bot stopped while it ran")
_TERMINATED = Ending(outcome=Outcome.KILLED, reason="the system told its process to end")
_LOST = Ending(outcome=Outcome.LOST, reason="the bot stopped, and its process is gone")
_DIED = Ending(outcome=Outcome.ERROR, reason="its process died, perhaps for lack of memory")


class _Stopped(Exception):
    pass


@dataclass(slots=True)
class _Going:
    spec: RunSpec
    setup: Setup
    spent_before: int  # by all runs, when it was given its allowance
    cost_before: float
    spent: int = 0
    cost: float = 0


class LocalExecutor:
    def __init__(self, config: RunnerConfig, hidden: Sequence[Path] = (), *, die_with_parent: bool = False):
        """`hidden` names what runs must not see, besides the data folder and the key files."""
        self._setup = Setup(config, hidden)
        self._retiring: dict[asyncio.Task[None], Setup] = {}
        self._die_with_parent = die_with_parent
        self._stops: dict[str, asyncio.Event] = {}
        self._going: dict[str, _Going] = {}
        self._spent, self._cost = 0, 0.0  # by all runs, ever
        self._early_stops: deque[str] = deque(maxlen=1000)

    @property
    def config(self) -> RunnerConfig:
        return self._setup.config

    def follow(self, config: RunnerConfig, hidden: Sequence[Path]) -> None:
        """Later runs get this config, which must have the same data folder."""
        old, self._setup = self._setup, Setup(config, hidden)
        retirement = asyncio.create_task(old.close_when_unused())
        self._retiring[retirement] = old
        retirement.add_done_callback(self._retiring.pop)

    def prepare(self, kind: Kind, model: str | None = None) -> None:
        """Gets ready for a run that is about to be due. Returns at once."""
        if kind.traits.has_process:
            self._setup.launchers[kind].prepare(model)

    async def run(self, spec: RunSpec, lease: Lease | None = None) -> RunResult:
        setup, launcher = self._setup, self._setup.launchers[spec.kind]
        served, child = None, None
        with self._stoppable(spec.run_id) as stop, setup.in_use(), launcher.in_use(), self._counted(spec):
            try:
                if spec.kind.traits.uses_model:
                    served = await _unless(stop, setup.endpoints.resolve(spec.options.model))
                    if spec.pin and spec.pin.drifted_to(served):
                        return RunResult(outcome=Outcome.DRIFT, served=served)
                child = await _unless(stop, launcher.fork(spec.options.model))
                with closing(child.writer):
                    return await self._supervise(child, self._order(spec, served, lease), stop)
            except _Stopped:
                return RunResult(outcome=_STOPPED.outcome, reason=_STOPPED.reason, served=served)
            except Exception as error:
                retryable = not child or spec.kind.traits.safe_to_repeat
                return RunResult(
                    outcome=Outcome.ERROR, reason=explain(error), retryable=retryable, served=served
                )

    async def recover(self, spec: RunSpec) -> RunResult:
        with self._stoppable(spec.run_id) as stop:
            try:
                return await asyncio.to_thread(self._recover, spec, stop)
            except Exception as error:
                return RunResult(outcome=Outcome.LOST, reason=explain(error))

    async def stop(self, run_id: str) -> None:
        if stop := self._stops.get(run_id):
            stop.set()
        else:  # its task may be made and not yet begun
            self._early_stops.append(run_id)

    def spent(self, run_id: str) -> int:
        return self._going[run_id].spent if run_id in self._going else 0

    def cost(self, run_id: str) -> float:
        return self._going[run_id].cost if run_id in self._going else 0

    def hold(self, run_id: str) -> None:
        if going := self._going.get(run_id):
            with suppress(OSError):  # its own allowance still ends it
                self._files(going.spec).hold.touch()

    async def revert(self, job_id: str, fire_id: str) -> Reverted | None:
        from runner.workspace.revert import revert

        try:
            return await asyncio.to_thread(revert, JobFiles(self.config.data_dir, job_id), fire_id)
        except OSError as error:
            raise Failure(explain(error)) from None

    async def resolve(self, model: str | None) -> Pin:
        with self._setup.in_use() as setup:
            return await setup.endpoints.resolve(model)

    async def trouble(self, model: str | None, pin: Pin | None) -> str | None:
        with self._setup.in_use() as setup:
            return await setup.endpoints.trouble(model, pin)

    async def complete(
        self, model: str | None, system: str, prompt: str, max_tokens: int, narrowing: Narrowing | None = None
    ) -> tuple[str, int, int]:
        with self._setup.in_use() as setup:
            return await setup.endpoints.complete(model, system, prompt, max_tokens, narrowing)

    async def waiting(self, route: str) -> int | None:
        with self._setup.in_use() as setup:
            return await setup.endpoints.waiting(route)

    async def close(self) -> None:
        setups = [self._setup, *self._retiring.values()]
        for retirement in self._retiring:
            retirement.cancel()
        await asyncio.gather(*(setup.close() for setup in setups))

    @contextmanager
    def _stoppable(self, run_id: str) -> Iterator[asyncio.Event]:
        stop = self._stops[run_id] = asyncio.Event()
        if run_id in self._early_stops:
            stop.set()
        try:
            yield stop
        finally:
            self._stops.pop(run_id, None)

    @contextmanager
    def _counted(self, spec: RunSpec) -> Iterator[None]:
        with suppress(OSError):
            self._files(spec).hold.unlink()
        self._going[spec.run_id] = _Going(spec, self._setup, self._spent, self._cost)
        try:
            yield
        finally:
            self._going.pop(spec.run_id, None)

    def _count(self, known: Record) -> None:
        """Runs that go on together draw on the same caps. One that is held too soon is simply started again."""
        going = self._going[known.run_id]
        if more := known.spent.tokens - going.spent:
            self._spent += more
            self._cost += known.spent.cost - going.cost
            going.spent, going.cost = known.spent.tokens, known.spent.cost
            for run_id, each in self._going.items():
                if each.spec.is_past_allowance(
                    self._spent - each.spent_before, self._cost - each.cost_before
                ):
                    self.hold(run_id)

    def _setup_of(self, spec: RunSpec) -> Setup:
        going = self._going.get(spec.run_id)
        return going.setup if going else self._setup

    def _order(self, spec: RunSpec, served: Pin | None, lease: Lease | None = None) -> Order:
        return Order(spec, self._setup_of(spec).hidden, served, self._die_with_parent, lease)

    def _files(self, spec: RunSpec) -> JobFiles:
        return JobFiles(self.config.data_dir, spec.job_id)

    async def _supervise(self, child: Child, order: Order, stop: asyncio.Event) -> RunResult:
        files = self._files(order.spec)
        known = Record(order.spec.run_id, child.identity)
        # A fresh agent's first request need not wait for the disk: its journal guards all that it does.
        fresh_agent = order.spec.kind.traits.uses_model and not (
            order.spec.continuation or order.spec.options.cmd
        )
        await asyncio.to_thread(known.begin, files.process, not fresh_agent)
        if stop.is_set():
            raise _Stopped
        child.writer.write(pickle.dumps(order))
        try:
            ending = await _unless(stop, _listen(child.reader, known, order.spec, self._count))
        except _Stopped:
            ending = _STOPPED
        except asyncio.CancelledError:
            await asyncio.shield(asyncio.to_thread(self._cut_short, order, known, _KILLED))
            raise
        if ending is _DIED:
            ending = replace(ending, retryable=order.spec.kind.traits.safe_to_repeat)
        return known.result or await asyncio.to_thread(self._cut_short, order, known, ending)

    def _recover(self, spec: RunSpec, stop: asyncio.Event) -> RunResult:
        known = Record.read(self._files(spec).process, spec.run_id)
        survived = known and kill_run(known.process)
        ending = _STOPPED if stop.is_set() else _KILLED if survived else _LOST
        if not known:
            return RunResult(outcome=ending.outcome, reason=ending.reason, begun=False)
        return self._settle(self._order(spec, None), known, ending)

    def _cut_short(self, order: Order, known: Record, ending: Ending) -> RunResult:
        kill_run(known.process)
        return self._settle(order, known, ending)

    def _settle(self, order: Order, known: Record, ending: Ending) -> RunResult:
        """The result of a process that is dead by now: its own, if it got that far, or `ending`."""
        spec, files, config = order.spec, self._files(order.spec), self._setup_of(order.spec).config
        known = Record.read(files.process, spec.run_id) or known
        if known.result:
            return known.result
        with suppress(Failure, OSError):  # the outcome stands without them
            run = order.as_run(config, lambda *_: None)
            for git in repositories.find_all(run):  # it had no chance to
                repositories.undo_redirection(git)
            ending = replace(ending, report=runner_of(spec.kind).so_far(run))
            files.output.unlink(missing_ok=True)
        appendix, deleted, dropped = snapshot.finish(spec, config.data_dir)
        result = replace(
            conclude(ending, files.report(spec.run_id), masker(config), appendix),
            outcome=ending.outcome,
            reason=ending.reason,
            served=order.served,
            deleted=deleted,
            dropped=dropped,
        )
        result = known.spent.written_into(result)
        record.append(files.process, record.result_line(result), durably=True)
        return result


async def _unless(stop: asyncio.Event, work: Coroutine[Any, Any, T]) -> T:
    working, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        raise _Stopped
    finally:
        working.cancel()
        stopping.cancel()


async def _listen(
    reader: asyncio.StreamReader, known: Record, spec: RunSpec, heard: Callable[[Record], None]
) -> Ending:
    """Follows the process until it has a result. Returns the ending to use if it has none."""
    options = spec.options
    try:
        async with asyncio.timeout(spec.time_left) as overall:
            while not known.result and (line := await asyncio.wait_for(reader.readline(), options.idle)):
                if line == record.TERMINATED_LINE:  # a service manager stops the bot and its runs together
                    return _TERMINATED
                known.take(line)
                heard(known)
    except TimeoutError:
        if overall.expired() or not options.idle:
            reason = f"it ran longer than its timeout of {_duration(options.timeout)}"
        else:
            reason = f"it did nothing for {_duration(options.idle)}, its idle limit"
        return Ending(outcome=Outcome.TIMEOUT, reason=reason)
    except ConnectionError:
        pass
    return _DIED


def _duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("m", 60)):
        if seconds % length == 0:
            return f"{seconds / length:g}{unit}"
    return f"{seconds:g}s"
