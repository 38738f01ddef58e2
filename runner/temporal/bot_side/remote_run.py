"""One remote run as the bot sees it. It ends with its worker's result, or when it is certainly dead."""

import asyncio
import os
import time
from datetime import timedelta

from temporalio.client import WorkflowExecutionDescription, WorkflowExecutionStatus, WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from runner.journal import whole_lines
from runner.local.lease import size_of
from runner.spec import Outcome, RunResult, RunSpec
from runner.temporal.bot_side.collector import Collector
from runner.temporal.bot_side.inquiry import absence, refusal_in
from runner.temporal.connection import CALL_TIMEOUT, Connection
from runner.temporal.messages import Order, Unreadable, pack, pieces
from runner.temporal.slots import KEPT, log_slots, order_slots
from runner.temporal.workflows import TASK_TIMEOUT, RunWorkflow, Terms, queue_of
from runner.workspace.paths import JobFiles

STOPPED = "it was stopped"
# The workflow's input goes to a worker and back within TASK_TIMEOUT, or the run never starts.
_FIRST_PIECE_BYTES = 16_000
_LOOK_SECONDS = 1.0
_FIRST_LOOK_SECONDS = 0.05
_Status = WorkflowExecutionStatus
_Alarms = list[asyncio.Task[object]]  # each ends when there is cause to look at once


class RemoteRun:
    def __init__(
        self, connection: Connection, pool: str, workflow: str, spec: RunSpec, files: JobFiles
    ) -> None:
        self._connection, self._pool, self._workflow = connection, pool, workflow
        self._spec, self._files = spec, files
        self._config = connection.config
        self._handle = connection.client.get_workflow_handle(workflow)
        self._order_slots = order_slots(connection, workflow)
        self._log_slots = log_slots(connection, workflow)
        self._log = Collector(self._log_slots, spec, files)
        self._more_pieces = 0

    async def offer(self) -> bool:
        """False if Temporal has this run already."""
        connection = self._connection
        order = await asyncio.to_thread(self._order)
        first, more = order[:_FIRST_PIECE_BYTES], pieces(order[_FIRST_PIECE_BYTES:])
        for number, piece in enumerate(more):
            await self._order_slots.put(number, piece)
        self._more_pieces = len(more)
        arguments = [
            Terms(self._config.lease_seconds, len(more)),
            connection.cipher.seal(self._workflow, first),
        ]
        try:
            await connection.insist(
                lambda: connection.client.start_workflow(
                    RunWorkflow.run,
                    args=arguments,
                    id=self._workflow,
                    task_queue=queue_of(self._pool),
                    id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                    execution_timeout=KEPT + timedelta(seconds=self._spec.options.timeout),
                    task_timeout=TASK_TIMEOUT,
                    rpc_timeout=CALL_TIMEOUT,
                )
            )
        except WorkflowAlreadyStartedError:
            return False
        return True

    async def follow(self, stop: asyncio.Event) -> RunResult:
        """Cancelling this leaves the run going."""
        alarms: _Alarms = [
            asyncio.create_task(stop.wait()),
            asyncio.create_task(self._connection.until_closed(self._workflow)),
        ]
        try:
            await self._until_taken(stop, alarms)
            await self._until_ended(stop, alarms)
        except Unreadable as error:
            await self._connection.terminate(self._workflow)
            await asyncio.sleep(self._config.lease_seconds + self._config.patience_seconds)
            return RunResult(outcome=Outcome.LOST, reason=str(error))
        finally:
            for alarm in alarms:
                alarm.cancel()
        assert self._log.result
        return self._log.result

    @property
    def spent(self) -> int:
        return self._log.grown.tokens_in + self._log.grown.tokens_out

    @property
    def cost(self) -> float:
        return self._log.grown.cost

    async def release(self) -> None:
        await self._order_slots.release(self._more_pieces)
        await self._log_slots.release(self._log.count)

    def _order(self) -> bytes:
        spec, path = self._spec, self._files.journal(self._spec.fire_id)
        journal = whole_lines(path)
        if size_of(path) > len(journal):
            os.truncate(path, len(journal))
        earlier = spec.continuation.journal if spec.continuation and not journal else None
        order = Order(spec, len(journal), self._config.lease_seconds)
        return pack(order, whole_lines(self._files.journal(earlier)) if earlier else journal)

    async def _until_taken(self, stop: asyncio.Event, alarms: _Alarms) -> None:
        asked_at = time.monotonic()
        await self._log.catch_up()
        while self._untaken:
            state = await self._describe()
            if not state or state.status is _Status.COMPLETED:
                # It never got there, or Temporal has forgotten it. So it may have run, and may run still.
                await self._outlast(self._config.lease_seconds, "Temporal has no record of it")
            elif stop.is_set():
                await self._withdraw(Outcome.CANCELLED, STOPPED)
            elif state.status is not _Status.RUNNING:
                await self._withdraw(Outcome.OUTAGE, await self._why_closed())
            elif time.monotonic() - asked_at < self._config.patience_seconds / 2:
                await _nap(alarms)
            elif why := await self._absence(alarms):
                await self._withdraw(Outcome.OUTAGE, why)
            else:  # every worker is busy
                asked_at = time.monotonic()
            await self._log.catch_up()

    async def _until_ended(self, stop: asyncio.Event, alarms: _Alarms) -> None:
        while (taken := self._log.taken) and not self._log.result:
            silent = f"its worker, {taken.worker}, stopped answering"
            state = None if stop.is_set() else await self._describe()
            if not state or state.status not in (_Status.RUNNING, _Status.FAILED):
                await self._outlast(taken.lease_seconds, silent)
            elif not state.raw_description.pending_activities:
                await self._outlast(0, silent)  # Temporal has seen the lease run out
            else:
                await _nap(alarms)
                await self._log.catch_up()

    @property
    def _untaken(self) -> bool:
        return not (self._log.taken or self._log.result)

    async def _describe(self) -> WorkflowExecutionDescription | None:
        return await self._connection.if_found(lambda: self._handle.describe(rpc_timeout=CALL_TIMEOUT))

    async def _absence(self, alarms: _Alarms) -> str | None:
        asking = asyncio.create_task(absence(self._connection, self._pool))
        try:
            await asyncio.wait([asking, *alarms], return_when=asyncio.FIRST_COMPLETED)
            return asking.result() if asking.done() else None
        finally:
            asking.cancel()

    async def _why_closed(self) -> str:
        try:
            await self._connection.if_found(self._handle.result)
        except WorkflowFailureError as error:
            if refusal := refusal_in(error):
                return refusal
        return "a worker went away before it began the run"

    async def _withdraw(self, outcome: Outcome, reason: str) -> None:
        """Takes the place of the worker's `Taken`, so that none can begin. Or finds that one just has."""
        await self._log.give_up(outcome, reason)
        if not self._log.taken:
            await self._connection.terminate(self._workflow)

    async def _outlast(self, lease_left: float, reason: str) -> None:
        """Ends the lease's renewals, and waits for the worker's last word or for the run's certain death."""
        await self._log.catch_up()
        if self._log.result:
            return
        await self._connection.terminate(self._workflow)
        dead_at, pause = time.monotonic() + lease_left + self._config.patience_seconds, _FIRST_LOOK_SECONDS
        while not self._log.result:
            if time.monotonic() > dead_at:
                await self._log.give_up(Outcome.LOST, reason)
            else:
                await asyncio.sleep(pause)
                pause = min(pause * 1.2, _LOOK_SECONDS)
                await self._log.catch_up()


async def _nap(alarms: _Alarms) -> None:
    await asyncio.wait(alarms, timeout=_LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
