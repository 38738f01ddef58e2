"""Takes a pool's runs from Temporal, and gives them to the local executor."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from weakref import WeakValueDictionary

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from runner.kinds.traits import Kind
from runner.local.executor import LocalExecutor
from runner.run import Failure
from runner.temporal import Unusable
from runner.temporal.config import TemporalConfig
from runner.temporal.connection import AWAY, Connection
from runner.temporal.messages import Answer, Inquiry, Order, Unreadable, pack, unpack
from runner.temporal.slots import order_slots
from runner.temporal.worker_side.assignment import Assignment
from runner.temporal.workflows import (
    ANSWER,
    EXECUTE,
    TASK_TIMEOUT,
    InquiryWorkflow,
    RunWorkflow,
    Terms,
    queue_of,
)

log = logging.getLogger(__name__)
_RECONNECT_SECONDS = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    pool: str
    name: str
    slots: int  # runs at once
    shutdown_grace: float


async def work(
    temporal: TemporalConfig,
    executor: LocalExecutor,
    post: Post,
    stopping: asyncio.Event,
) -> None:
    """Works until `stopping` is set. No other process may use the executor's data folder."""
    if not (connection := await _connect(temporal, stopping)):
        return
    try:
        activities = _Activities(connection, executor, post.name)
        worker = Worker(
            connection.client,
            task_queue=queue_of(post.pool),
            identity=post.name,
            workflows=[RunWorkflow, InquiryWorkflow],
            activities=[activities.execute, activities.answer],
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_concurrent_activities=post.slots,
            # As few as may be, since each open poll of a frozen worker swallows a task.
            max_concurrent_workflow_task_polls=2,
            max_concurrent_activity_task_polls=1,
            sticky_queue_schedule_to_start_timeout=TASK_TIMEOUT,
            graceful_shutdown_timeout=timedelta(seconds=post.shutdown_grace),
        )
        async with worker:
            if executor.config.models:
                executor.prepare(Kind.AGENT)
            log.info("ready pool=%s worker=%s slots=%d", post.pool, post.name, post.slots)
            await stopping.wait()
            log.info("stopping")
    except RuntimeError as error:  # the library gives up only when it is refused
        raise Unusable(f"This worker cannot go on: {await connection.trouble() or error}.") from None


async def _connect(temporal: TemporalConfig, stopping: asyncio.Event) -> Connection | None:
    lazy, said = await Connection.open(temporal), None
    while not stopping.is_set():
        if not (trouble := await lazy.trouble()):
            with suppress(*AWAY):
                return await Connection.open(temporal, lazy=False)  # the library's workers take no other
        elif trouble != said:
            log.warning("waiting: %s", said := trouble)
        await asyncio.sleep(_RECONNECT_SECONDS)
    return None


class _Activities:
    def __init__(self, connection: Connection, executor: LocalExecutor, name: str) -> None:
        self._connection, self._executor, self._name = connection, executor, name
        self._jobs: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @activity.defn(name=EXECUTE)
    async def execute(self, terms: Terms, first_piece: bytes) -> None:
        workflow = activity.info().workflow_id or ""
        slots = order_slots(self._connection, workflow)
        with _refusing():
            packed = [self._connection.cipher.open(workflow, first_piece)]
            for number in range(terms.more_pieces):
                activity.heartbeat()  # keeps the offer ours; without details, it does not count as begun
                packed.append(await slots.get(number) or b"")
            order, journal = await asyncio.to_thread(unpack, b"".join(packed))
        assert isinstance(order, Order)
        # After a freeze, a run that the bot has given up may still be clearing away this job's files.
        async with self._jobs.setdefault(order.spec.job_id, asyncio.Lock()):
            await Assignment(self._connection, self._executor, self._name, order).carry_out(journal)

    @activity.defn(name=ANSWER)
    async def answer(self, sealed: bytes) -> bytes:
        workflow, cipher = activity.info().workflow_id or "", self._connection.cipher
        with _refusing():
            inquiry, _ = unpack(cipher.open(workflow, sealed))
        assert isinstance(inquiry, Inquiry)
        return cipher.seal(workflow, pack(await self._answer(inquiry)))

    async def _answer(self, inquiry: Inquiry) -> Answer:
        match inquiry.about:
            case "presence":
                return Answer(self._name)
            case "resolve":
                return Answer(self._name, served=await self._executor.resolve(inquiry.model))
            case "trouble":
                return Answer(self._name, trouble=await self._executor.trouble(inquiry.model, inquiry.pin))
            case "revert":
                try:
                    return Answer(
                        self._name, reverted=await self._executor.revert(inquiry.job_id, inquiry.fire_id)
                    )
                except Failure as failure:
                    return Answer(self._name, trouble=str(failure))
            case "waiting":
                # For a job that names no route, the bot can only guess what ours is called.
                config = self._executor.config
                route = config.route_name(inquiry.model if inquiry.model in config.models else None)
                return Answer(self._name, waiting=await self._executor.waiting(route))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        log.error("refused: %s", error)
        raise ApplicationError(str(error), type=Unreadable.__name__) from None
