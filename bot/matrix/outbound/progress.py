"""Showing how a run that was started by hand is doing, by edits, which ring no phone."""

import asyncio
import logging
import secrets

from bot.matrix.client.session import Client
from bot.matrix.errors import Away, Refused
from bot.matrix.outbound.delivery import Courier
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Message
from scheduler.notifications.voice.common import progress
from scheduler.store.database import WriteFailed

log = logging.getLogger(__name__)

# Edits count against the rate limit, which by default is a message in five seconds.
_SHORTEST, _LONGEST = 10.0, 300.0


class Progress:
    def __init__(self, client: Client, courier: Courier, scheduler: Scheduler) -> None:
        self._client, self._courier = client, courier
        self._store, self._clock = scheduler.store, scheduler.clock
        self._woken = asyncio.Event()
        self._due: dict[str, float] = {}

    def wake(self) -> None:
        """A message was sent, which may show progress or be a run's result."""
        self._woken.set()

    async def serve(self) -> None:
        while True:
            await self._client.until(lambda: self._client.online)
            self._woken.clear()
            showing = await self._store.read.messages.showing_progress()
            self._due = {one.id: self._due.get(one.id, self._clock.now() + _SHORTEST) for one in showing}
            for message in showing:
                try:
                    await self._update(message)
                except (Away, WriteFailed) as error:
                    log.debug("Progress of message %s waits: %s", message.id, error)
            if showing:  # a run with nothing to say ends without a message
                await self._clock.wait(self._woken, _SHORTEST / 2)
            else:
                await self._woken.wait()

    async def _update(self, message: Message) -> None:
        db, now = self._store.read, self._clock.now()
        first = await db.runs.get(message.run_id or "")
        run = await db.runs.last_of_fire(first) if first else None
        if run and run.live and now < self._due[message.id]:
            return
        self._due[message.id] = now + min(max((now - message.created_at) / 2, _SHORTEST), _LONGEST)
        job = await db.jobs.get(run.job_id) if run else None
        event = await db.messages.first_event(message.id)
        if run and job and event:
            txn = f"{message.id}.edit-{secrets.token_hex(4) if run.live else 'last'}"
            told = not run.live and await db.messages.tell_of(run, message.user, message.room)
            try:
                await self._courier.edit(message, event, progress(job, run, now, told=told), txn)
                if run.live:
                    return
            except Refused as refusal:
                log.warning("Progress of message %s was refused: %s", message.id, refusal)
        async with self._store.transaction(wake=False) as writing:
            await writing.messages.end_progress(message.id)
