"""The course of the number that a watch reads, for the plot on its page."""

from scheduler.model.job import Job
from scheduler.model.job_records import Numbers
from scheduler.store.database import Database

MOST_CHANGES = 500


async def numbers_of(db: Database, job: Job) -> tuple[tuple[float, float], ...]:
    kept = await db.numbers.get(job.id)
    return kept.changes if kept and kept.source == _source(job) else ()


async def note_number(db: Database, job: Job, number: float, now: float) -> None:
    changes = await numbers_of(db, job)
    if not changes or changes[-1][1] != number:
        await db.numbers.put(job.id, Numbers(_source(job), (*changes, (now, number))[-MOST_CHANGES:]))


def _source(job: Job) -> str:
    """Without its limits: under a new `below`, it is still the same price."""
    options = job.options
    return repr((options.url, options.cmd, options.workspace, options.select, options.json))
