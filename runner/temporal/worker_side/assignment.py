"""One run as its worker sees it: keep the lease, execute it, and write its log."""

import asyncio
import logging
import shutil
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path

from temporalio import activity
from temporalio.client import AsyncActivityCancelledError

from runner import sent_files
from runner.local.executor import LocalExecutor
from runner.local.lease import Lease, size_of, uptime
from runner.local.record import Record
from runner.models.meter import Meter
from runner.reports import explain
from runner.run import Failure
from runner.spec import Outcome, RunResult
from runner.temporal.connection import AGAIN_SECONDS, AWAY, Connection, not_found
from runner.temporal.messages import (
    PIECE_BYTES,
    Ended,
    EndedPiece,
    FilePiece,
    Grown,
    Message,
    Order,
    Taken,
    pack,
    pieces,
)
from runner.temporal.slots import log_slots
from runner.tools import catalogue
from runner.workspace.paths import JobFiles, make_private_folder, write_durably

log = logging.getLogger(__name__)
_RENEWALS_PER_LEASE = 10
_JOURNAL_LOOK_SECONDS = 0.02
_LAST_WORD_SECONDS = 5


class _GivenUp(Exception):
    """The bot has closed the log, or another worker has the run."""


class Assignment:
    def __init__(self, connection: Connection, executor: LocalExecutor, name: str, order: Order) -> None:
        self._connection, self._executor, self._name = connection, executor, name
        self._order, self._spec = order, order.spec
        self._workflow = activity.info().workflow_id or ""
        self._activity = connection.client.get_async_activity_handle(task_token=activity.info().task_token)
        self._log, self._entries = log_slots(connection, self._workflow), 0
        self._files = JobFiles(executor.config.data_dir, order.spec.job_id)
        self._journal = self._files.journal(order.spec.fire_id)
        self._lease = Lease(self._files.process.with_suffix(".lease"))
        self._until, self._safe_bytes = 0.0, order.journal_bytes
        self._sent = sent_files.folder_of(order.spec, self._files.data_dir)
        self._shipped: set[tuple[str, int, int]] = set()
        self._shutting_down = False

    async def carry_out(self, journal: bytes) -> None:
        """Cancelling this kills the run, and gives its result a moment to get out."""
        if not await self._renew():
            return
        renewing = asyncio.create_task(self._keep_lease())
        working = asyncio.create_task(self._work(journal))
        try:
            await asyncio.shield(working)
        except asyncio.CancelledError:
            self._shutting_down = activity.is_worker_shutdown()
            await self._executor.stop(self._spec.run_id)
            await _while_we_may(working)
        finally:
            renewing.cancel()

    async def _work(self, journal: bytes) -> None:
        try:
            await self._say(Taken(self._name, self._order.lease_seconds))
        except _GivenUp:
            return
        log.info("started run=%s job=%s", self._spec.run_id, self._spec.job_id)
        try:
            result = self._as_the_bot_sees_it(await self._execute(journal))
            log.info("ended run=%s outcome=%s", self._spec.run_id, result.outcome)
            await self._deliver(result)
        except _GivenUp:
            log.warning("the bot has given up run=%s", self._spec.run_id)
        finally:
            await asyncio.to_thread(self._tidy)

    async def _execute(self, journal: bytes) -> RunResult:
        try:
            await asyncio.to_thread(self._lay_out, journal)
        except (Failure, OSError) as error:
            return RunResult(outcome=Outcome.ERROR, reason=f"on {self._name}: {explain(error)}")
        self._grant()
        running = asyncio.create_task(self._executor.run(self._spec, self._lease))
        closed = asyncio.create_task(self._connection.until_closed(self._workflow))
        shipping = asyncio.create_task(self._ship_while(running))
        try:
            await asyncio.wait([running, closed, shipping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            closed.cancel()
            if not running.done():
                await self._executor.stop(self._spec.run_id)
                await asyncio.wait([running])
        await shipping
        return running.result()

    def _lay_out(self, journal: bytes) -> None:
        spec = self._spec
        make_private_folder(self._lease.path.parent)
        self._tidy()  # after a crash, what is here may be ahead of what the bot knows
        if journal:
            write_durably(self._journal if self._order.journal_bytes else self._earlier_journal, journal)
        # The bot cannot know this machine's tools and skills.
        if spec.kind.traits.uses_model and spec.operator:
            catalogue.check(spec.options, spec.operator, self._executor.config)

    @property
    def _earlier_journal(self) -> Path:
        earlier = self._spec.continuation and self._spec.continuation.journal
        return self._files.journal(earlier) if earlier else self._journal

    def _tidy(self) -> None:
        for path in (self._journal, self._earlier_journal, self._files.report(self._spec.run_id)):
            path.unlink(missing_ok=True)
        shutil.rmtree(self._sent, ignore_errors=True)

    def _as_the_bot_sees_it(self, result: RunResult) -> RunResult:
        if result.outcome not in (Outcome.CANCELLED, Outcome.KILLED):
            return result
        if self._shutting_down:
            return replace(result, outcome=Outcome.KILLED, reason=f"its worker, {self._name}, was shut down")
        if result.outcome is Outcome.KILLED and uptime() < self._until:
            return result
        return replace(result, outcome=Outcome.LOST, reason=f"its worker, {self._name}, was cut off")

    async def _keep_lease(self) -> None:
        while True:
            await asyncio.sleep(self._order.lease_seconds / _RENEWALS_PER_LEASE)
            if not await self._renew():
                return

    async def _renew(self) -> bool:
        """False once Temporal refuses. The library's own heartbeat does not say whether it arrived."""
        seconds = self._order.lease_seconds
        while True:
            sent_at = uptime()  # so the lease ends here before it ends at the server
            try:
                await self._activity.heartbeat(True, rpc_timeout=timedelta(seconds=seconds / 3))
            except (*AWAY, AsyncActivityCancelledError) as error:
                if not_found(error) or isinstance(error, AsyncActivityCancelledError):
                    return False
                await asyncio.sleep(AGAIN_SECONDS)
            else:
                activity.heartbeat(True)  # or the library would time the activity out by itself
                self._until = sent_at + seconds
                self._grant()
                return True

    def _grant(self) -> None:
        with suppress(OSError):  # then the lease runs out
            self._lease.grant(self._until, self._safe_bytes)

    async def _ship_while(self, running: asyncio.Task[RunResult]) -> None:
        ended = False
        while not ended:
            pause = _JOURNAL_LOOK_SECONDS if self._spec.kind.traits.uses_model else None
            ended = bool((await asyncio.wait([running], timeout=pause))[0])
            while size_of(self._journal) > self._safe_bytes:
                grown, data = await asyncio.to_thread(self._growth)
                await self._ship_files()  # first, so that no journal tells of a file which the bot lacks
                await self._say(grown, data)
                self._safe_bytes += len(data)
                self._grant()

    async def _ship_files(self) -> None:
        for path in sent_files.kept_in(self._sent):
            status = path.stat()
            if (version := (path.name, status.st_ino, status.st_mtime_ns)) not in self._shipped:
                parts = pieces(await asyncio.to_thread(path.read_bytes))
                for number, piece in enumerate(parts, 1):
                    await self._say(FilePiece(path.name, last=number == len(parts)), piece)
                self._shipped.add(version)

    def _growth(self) -> tuple[Grown, bytes]:
        known = Record.read(self._files.process, self._spec.run_id)
        spent = known.spent if known else Meter()
        with self._journal.open("rb") as file:
            file.seek(self._safe_bytes)
            return Grown(self._safe_bytes, **asdict(spent)), file.read(PIECE_BYTES)

    async def _deliver(self, result: RunResult) -> None:
        await self._ship_files()
        path = self._files.report(self._spec.run_id)
        report = await asyncio.to_thread(path.read_bytes) if result.report_chars else b""
        *first, last = pieces(pack(Ended(result), report))
        for piece in first:
            await self._say(EndedPiece(last=False), piece)
        await self._say(EndedPiece(last=True), last)

    async def _say(self, message: Message, body: bytes = b"") -> None:
        if not await self._log.put(self._entries, pack(message, body)):
            raise _GivenUp
        self._entries += 1


async def _while_we_may(working: asyncio.Task[None]) -> None:
    """A result waits for Temporal however long that is away, but holds up a shutdown only briefly."""
    shutdown = asyncio.create_task(activity.wait_for_worker_shutdown())
    await asyncio.wait([working, shutdown], return_when=asyncio.FIRST_COMPLETED)
    shutdown.cancel()
    with suppress(TimeoutError):
        await asyncio.wait_for(working, _LAST_WORD_SECONDS)
