"""The workflows. They pass on sealed bytes, and decide nothing about a run."""

from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, TimeoutError, TimeoutType

EXECUTE, ANSWER = "nightbell.execute", "nightbell.answer"
# A frozen worker's open poll swallows a workflow task. After this long, another worker gets it.
TASK_TIMEOUT = timedelta(seconds=2)
LONGEST_ANSWER = timedelta(seconds=330)  # a readiness probe may wait five minutes for a model to load
_ONCE = RetryPolicy(maximum_attempts=1)


def queue_of(pool: str) -> str:
    return f"nightbell.pool.{pool}"


@dataclass(frozen=True, slots=True)
class Terms:
    """All that Temporal can read of a run, besides its id and its pool."""

    lease_seconds: float
    more_pieces: int  # of the order, in its slots


@workflow.defn(name="nightbell.run")
class RunWorkflow:
    @workflow.run
    async def run(self, terms: Terms, first_piece: bytes) -> None:
        while True:
            try:
                await workflow.execute_activity(
                    EXECUTE,
                    args=[terms, first_piece],
                    start_to_close_timeout=workflow.info().execution_timeout,
                    heartbeat_timeout=timedelta(seconds=terms.lease_seconds),
                    retry_policy=_ONCE,
                )
                return
            except ActivityError as error:
                if not _never_begun(error.cause):
                    raise


def _never_begun(cause: BaseException | None) -> bool:
    """Whether a frozen worker or an overloaded server swallowed the offer. A run's lease leaves details."""
    return (
        isinstance(cause, TimeoutError)
        and cause.type is TimeoutType.HEARTBEAT
        and not cause.last_heartbeat_details
    )


@workflow.defn(name="nightbell.inquiry")
class InquiryWorkflow:
    @workflow.run
    async def run(self, inquiry: bytes) -> bytes:
        # A local activity takes none of the slots for runs, so a busy worker answers too.
        answer: bytes = await workflow.execute_local_activity(
            ANSWER, inquiry, result_type=bytes, start_to_close_timeout=LONGEST_ANSWER, retry_policy=_ONCE
        )
        return answer
