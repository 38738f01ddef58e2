"""Executes each run on some worker of one pool."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from runner.kinds.traits import Kind
from runner.run import Failure
from runner.spec import NO_MODEL, Narrowing, Outcome, Pin, Reverted, RunResult, RunSpec
from runner.temporal.bot_side.inquiry import NoAnswer, absence, ask
from runner.temporal.bot_side.remote_run import STOPPED, RemoteRun
from runner.temporal.connection import Connection
from runner.temporal.messages import Inquiry
from runner.temporal.workflows import LONGEST_ANSWER
from runner.workspace.paths import JobFiles, write_durably

_RELEASE_SECONDS = 2
_REVERT_TRIES = 20


class RemoteExecutor:
    def __init__(self, connection: Connection, pool: str, data_dir: Path) -> None:
        self._connection, self._pool, self._data_dir = connection, pool, data_dir
        self._stops: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._followed: dict[str, RemoteRun] = {}
        self._releases: set[asyncio.Task[None]] = set()

    def prepare(self, kind: Kind, model: str | None = None) -> None:
        """Workers keep themselves ready."""

    async def run(self, spec: RunSpec) -> RunResult:
        with self._stoppable(spec) as stop:
            # Asked first, because an offer that gets no answer may have arrived, and must then be seen through.
            if trouble := await self._connection.trouble():
                return RunResult(outcome=Outcome.OUTAGE, reason=trouble)
            while not stop.is_set():
                turn = await asyncio.to_thread(self._turn, spec)
                remote = self._remote(spec, turn)
                is_new = await remote.offer()
                result = await self._follow(remote, stop)
                if is_new or result.outcome not in (Outcome.DRIFT, Outcome.HELD):
                    return result
                await asyncio.to_thread(write_durably, self._turn_file(spec), b"%d" % (turn + 1))
            return RunResult(outcome=Outcome.CANCELLED, reason=STOPPED)

    async def recover(self, spec: RunSpec) -> RunResult:
        with self._stoppable(spec) as stop:
            return await self._follow(self._remote(spec, await asyncio.to_thread(self._turn, spec)), stop)

    async def stop(self, run_id: str) -> None:
        self._stops[run_id].set()

    def spent(self, run_id: str) -> int:
        return self._followed[run_id].spent if run_id in self._followed else 0

    def cost(self, run_id: str) -> float:
        return self._followed[run_id].cost if run_id in self._followed else 0

    def hold(self, run_id: str) -> None:
        """Nothing reaches a run that a worker has taken, so it goes by its allowance."""

    async def revert(self, job_id: str, fire_id: str) -> Reverted | None:
        """Each worker that had a run of the fire has its part of it, and any of the pool may answer."""
        inquiry = Inquiry("revert", job_id=job_id, fire_id=fire_id)
        if absent := await absence(self._connection, self._pool):
            raise Failure(absent)
        parts: list[tuple[str, Reverted]] = []
        for _ in range(_REVERT_TRIES):
            try:
                answer = await ask(
                    self._connection, self._pool, inquiry, extra_seconds=LONGEST_ANSWER.total_seconds()
                )
            except NoAnswer as why:
                raise Failure(str(why)) from None
            if answer.trouble:
                raise Failure(f"on {answer.answered_by}: {answer.trouble}")
            if answer.reverted:
                parts.append((answer.answered_by, answer.reverted))
        latest = dict(parts).values()  # of each worker: what is still undone
        return (
            Reverted(
                restored=sum(part.restored for _, part in parts),
                removed=sum(part.removed for _, part in parts),
                left=sum(part.left for part in latest),
                failed=sum(part.failed for part in latest),
                left_names=tuple(name for part in latest for name in part.left_names),
                failed_names=tuple(name for part in latest for name in part.failed_names),
            )
            if parts
            else None
        )

    async def resolve(self, model: str | None) -> Pin:
        try:
            served = (await ask(self._connection, self._pool, Inquiry("resolve", model))).served
        except NoAnswer:
            served = None
        route, _, name = (model or "").partition("/")
        return served or Pin(route, "", name)

    async def trouble(self, model: str | None, pin: Pin | None) -> str | None:
        if (absent := await absence(self._connection, self._pool)) or model == NO_MODEL:
            return absent
        inquiry, seconds = Inquiry("trouble", model, pin), LONGEST_ANSWER.total_seconds()
        try:
            return (await ask(self._connection, self._pool, inquiry, extra_seconds=seconds)).trouble
        except NoAnswer as why:
            return str(why)

    async def complete(
        self, model: str | None, system: str, prompt: str, max_tokens: int, narrowing: Narrowing | None = None
    ) -> tuple[str, int, int]:
        raise Failure("A pool only executes runs. This needs a model in the bot's own config.")

    async def waiting(self, route: str) -> int | None:
        try:
            return (await ask(self._connection, self._pool, Inquiry("waiting", route))).waiting
        except NoAnswer:
            return None

    async def close(self) -> None:
        if self._releases:
            await asyncio.wait(self._releases, timeout=_RELEASE_SECONDS)
        for release in self._releases:
            release.cancel()

    @contextmanager
    def _stoppable(self, spec: RunSpec) -> Iterator[asyncio.Event]:
        try:
            yield self._stops[spec.run_id]
        finally:
            self._stops.pop(spec.run_id, None)
            self._followed.pop(spec.run_id, None)

    async def _follow(self, remote: RemoteRun, stop: asyncio.Event) -> RunResult:
        result = await remote.follow(stop)
        self._releases.add(release := asyncio.create_task(remote.release()))
        release.add_done_callback(self._releases.discard)
        if stop.is_set() and result.outcome in (Outcome.KILLED, Outcome.LOST):
            return replace(result, outcome=Outcome.CANCELLED, reason=STOPPED)
        return result

    def _remote(self, spec: RunSpec, turn: int) -> RemoteRun:
        workflow = f"{spec.run_id}.{turn}" if turn > 1 else spec.run_id
        files = JobFiles(self._data_dir, spec.job_id)
        self._followed[spec.run_id] = RemoteRun(self._connection, self._pool, workflow, spec, files)
        return self._followed[spec.run_id]

    def _turn(self, spec: RunSpec) -> int:
        """A drifted or held run is queued again under its own id, which Temporal takes only once."""
        path = self._turn_file(spec)
        return int(path.read_bytes()) if path.exists() else 1

    def _turn_file(self, spec: RunSpec) -> Path:
        return JobFiles(self._data_dir, spec.job_id).journals / f"{spec.run_id}.turn"
