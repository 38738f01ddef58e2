"""Asking whichever worker of a pool answers first."""

import asyncio
import uuid
from datetime import timedelta

from temporalio.client import WorkflowFailureError
from temporalio.exceptions import ApplicationError

from runner.temporal.connection import AWAY, Connection
from runner.temporal.messages import Answer, Inquiry, Unreadable, pack, unpack
from runner.temporal.workflows import TASK_TIMEOUT, InquiryWorkflow, queue_of


class NoAnswer(Exception):
    """The text is a reason for the owner."""


def no_worker(pool: str) -> str:
    return f"no worker answers. Start one: nightbell worker --pool {pool}"


def refusal_in(failure: BaseException | None) -> str | None:
    """Why a worker could not read what it was sent, if that is what failed a workflow."""
    while failure and not (isinstance(failure, ApplicationError) and failure.type == Unreadable.__name__):
        failure = failure.__cause__
    return failure.message if isinstance(failure, ApplicationError) else None


async def ask(connection: Connection, pool: str, inquiry: Inquiry, *, extra_seconds: float = 0) -> Answer:
    if trouble := await connection.trouble():
        raise NoAnswer(trouble)
    name, seconds = f"inquiry-{uuid.uuid4()}", connection.config.patience_seconds + extra_seconds
    try:
        async with asyncio.timeout(seconds):
            sealed = await connection.client.execute_workflow(
                InquiryWorkflow.run,
                connection.cipher.seal(name, pack(inquiry)),
                id=name,
                task_queue=queue_of(pool),
                execution_timeout=timedelta(seconds=seconds),
                task_timeout=TASK_TIMEOUT,
            )
        answer, _ = unpack(connection.cipher.open(name, sealed))
    except (*AWAY, TimeoutError, WorkflowFailureError) as error:
        raise NoAnswer(refusal_in(error) or no_worker(pool)) from None
    except Unreadable as error:
        raise NoAnswer(str(error)) from None
    assert isinstance(answer, Answer)
    return answer


async def absence(connection: Connection, pool: str) -> str | None:
    """Why the pool can take no run, or None if it has a worker, however busy."""
    try:
        await ask(connection, pool, Inquiry("presence"))
    except NoAnswer as why:
        return str(why)
    return None
