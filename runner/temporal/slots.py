"""Numbered places in Temporal, each of which can be filled once.

A place is a workflow that never starts, and what it holds is that workflow's input. So it is kept while the
bot is down, no history grows towards Temporal's limits, and of two writers exactly one wins.
"""

from datetime import timedelta

from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from runner.temporal.connection import CALL_TIMEOUT, Connection

KEPT = timedelta(days=30)
_NAME = "nightbell.parcel"


class Slots:
    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self._name = connection, name

    async def put(self, number: int, data: bytes) -> bool:
        """False if someone else has filled that place."""
        connection, place = self._connection, self._place(number)
        sealed = connection.cipher.seal(place, data)
        try:
            await connection.insist(
                lambda: connection.client.start_workflow(
                    _NAME,
                    sealed,
                    id=place,
                    task_queue=_NAME,
                    id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                    start_delay=KEPT,
                    execution_timeout=timedelta(seconds=1),  # counted from the end of the delay
                    rpc_timeout=CALL_TIMEOUT,
                )
            )
        except WorkflowAlreadyStartedError:
            # Perhaps by an earlier try of this call, whose answer was lost. The nonce tells.
            return await self._sealed(place) == sealed
        return True

    async def get(self, number: int) -> bytes | None:
        place = self._place(number)
        sealed = await self._sealed(place)
        return None if sealed is None else self._connection.cipher.open(place, sealed)

    async def release(self, count: int) -> None:
        """The places stay filled until the namespace's retention ends."""
        for number in range(count):
            await self._connection.terminate(self._place(number))

    def _place(self, number: int) -> str:
        return f"{self._name}/{number}"

    async def _sealed(self, place: str) -> bytes | None:
        handle = self._connection.client.get_workflow_handle(place)
        first = await self._connection.if_found(
            lambda: anext(handle.fetch_history_events(page_size=1, rpc_timeout=CALL_TIMEOUT))
        )
        return first.workflow_execution_started_event_attributes.input.payloads[0].data if first else None


def order_slots(connection: Connection, workflow: str) -> Slots:
    """Holds what of an order does not fit in the workflow's own input."""
    return Slots(connection, f"{workflow}/order")


def log_slots(connection: Connection, workflow: str) -> Slots:
    """A run's log: `Taken`, each `Grown` and `FilePiece`, then each `EndedPiece`, or else a `GivenUp`."""
    return Slots(connection, f"{workflow}/log")
