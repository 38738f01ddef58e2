"""The calls that an owner has approved for good. They hold for one version of a job, in one folder."""

from runner.spec import Question
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.job_records import Standing
from scheduler.model.message import Message
from scheduler.model.refusal import Refusal
from scheduler.notifications.voice import alerts
from scheduler.rules.approvals import folder_of
from scheduler.settings import Settings
from scheduler.store.database import Database

MOST_CALLS = 20


async def allowed_calls(db: Database, settings: Settings, job: Job) -> dict[str, str]:
    kept = await db.standing.get(job.id)
    return (
        kept.calls if kept and (kept.version, kept.folder) == (job.version, folder_of(job, settings)) else {}
    )


async def allow(transaction: Transaction, job: Job, question: Question) -> None:
    calls = await allowed_calls(transaction.db, transaction.settings, job) | {question.call: question.text}
    if len(calls) > MOST_CALLS:
        raise Refusal(
            "limit", f"A job can have {MOST_CALLS} calls that are always allowed. An edit withdraws them all."
        )
    await transaction.db.standing.put(
        job.id, Standing(job.version, folder_of(job, transaction.settings), calls)
    )


async def withdraw(transaction: Transaction, job: Job) -> Message | None:
    """After an edit. Returns what its owner is to be told."""
    kept = await transaction.db.standing.get(job.id)
    if not kept or kept.version == job.version:
        return None
    await transaction.db.standing.delete(job.id)
    return alerts.asks_again(job, len(kept.calls))
