"""All that is known after a chaos run: what others saw, and the bot's own books, which are to be checked."""

from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass

from scheduler.model.message import Delivery
from scheduler.model.states import JobState
from scheduler.store.database import Store

UNSENT = (Delivery.HELD, Delivery.PENDING)  # as a message moves, so that none slips between two looks


@dataclass(frozen=True)
class Grid:
    """A recurring job's fires, by arithmetic alone. It was paused between the last two instants."""

    first: float
    period: int
    paused_after: float
    paused_before: float

    def fires_until(self, instant):
        return int((instant - self.first) // self.period) + 1


@dataclass(frozen=True)
class Books:
    runs: dict  # by job name, oldest first
    sent: dict  # each message's event
    continued: set  # the further events of messages that took several
    unsent: list


@dataclass(frozen=True, kw_only=True)
class Evidence:
    kills: Counter
    outages: Counter
    grids: dict
    edits: dict  # of each task: when each was sent, and when it was answered
    one_shots: list
    commands: list  # the name in each, as they were sent
    timeline: list  # the bot's messages, as the phone decrypts them
    traces: dict
    requests: list  # as the model server got them
    processes: list
    log: str
    books: Books


@asynccontextmanager
async def _reading(data_dir):
    store = await Store.open(data_dir)
    try:
        yield store.read
    finally:
        await store.close()


async def _unsent(db, states):
    return [message for state in states for message in await db.messages.in_state(state)]


async def _jobs(db):
    return (await db.jobs.by_ids(await db.jobs.ids())).values()


async def is_settled(data_dir):
    async with _reading(data_dir) as db:
        waiting = [job for job in await _jobs(db) if job.state is JobState.ACTIVE and "baton" not in job.name]
        return not (waiting or await db.runs.tickets() or await _unsent(db, UNSENT))


async def read_books(data_dir, events):
    async with _reading(data_dir) as db:
        return Books(
            runs={job.name: (await db.runs.newest(job_id=job.id, limit=-1))[::-1] for job in await _jobs(db)},
            sent={
                one.id: await db.messages.first_event(one.id)
                for one in await db.messages.in_state(Delivery.SENT)
            },
            continued={event for event in events if await db.messages.sent_as(event)},
            unsent=await _unsent(db, [*UNSENT, Delivery.REFUSED]),
        )
