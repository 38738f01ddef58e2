"""From syncs to events, each once and in order. The cursor moves only past what has been committed."""

import asyncio
import heapq
import logging
import time
from dataclasses import replace
from itertools import takewhile

from bot.matrix.client.api import Json
from bot.matrix.client.backoff import Backoff
from bot.matrix.client.session import SENT_AT, Batch, Client
from bot.matrix.crypto.trust import Objection
from bot.matrix.errors import Away, Refused
from bot.matrix.inbound.cursor import Cursor
from bot.matrix.inbound.listener import Listener
from scheduler.engine.tick import Scheduler
from scheduler.settings import DAY
from scheduler.store.database import Database, WriteFailed
from scheduler.store.queries.facts import Fact

log = logging.getLogger(__name__)

# Tries of one event while our own homeserver answers, so that a file on a dead one holds nobody up for long.
_PATIENCE = 7
_OLD_IN_A_ROW = 100  # after so many, nothing new is further back
_FAILED = Objection("⚠️ I could not act on that message, and nothing was done. Send it again.")


CURSOR = Fact[Cursor | None]("matrix_cursor", Cursor | None, None)


async def forget_history(db: Database, now: float) -> None:
    """Nothing that was sent before `now` will be executed."""
    await db.facts.set(CURSOR, Cursor(now))


class Inbox:
    def __init__(self, client: Client, scheduler: Scheduler, listener: Listener) -> None:
        self._client, self._listener = client, listener
        self._scheduler, self._store = scheduler, scheduler.store
        self._batches: asyncio.Queue[tuple[Batch, float]] = asyncio.Queue()

    async def open(self, db: Database) -> bool:
        """Whether this is the account's first start."""
        stored = await db.facts.get(CURSOR)
        first = stored is None or stored.account not in (None, self._client.user)
        cursor = Cursor(time.time()) if first or stored is None else stored
        self._cursor = replace(cursor, account=self._client.user)
        await db.facts.set(CURSOR, self._cursor)
        return first

    def put(self, batch: Batch) -> None:
        self._batches.put_nowait((batch, asyncio.get_running_loop().time()))

    async def serve(self) -> None:
        while True:
            batch, arrived = await self._batches.get()
            backoff = Backoff()
            while True:
                try:
                    await self._take(batch, arrived)
                    break
                except (Away, WriteFailed) as error:
                    log.warning("Commands wait: %s", error)
                    await backoff.wait(self._client.change)
                    await self._client.until(lambda: self._client.online)

    async def _take(self, batch: Batch, arrived: float) -> None:
        news = {room: await self._news(room, batch) for room in batch.timelines}
        placed = ([(room, event) for event in events] for room, events in news.items())
        for room, event in heapq.merge(*placed, key=lambda item: item[1][SENT_AT]):
            if event["sender"] in self._scheduler.settings.chat_users and "state_key" not in event:
                await self._hand_over(room, event, arrived)
        cursor = self._cursor.moved(batch.token, news, self._client.rooms)
        if any(news.values()) or not self._cursor.token:
            async with self._store.transaction(wake=False) as db:
                await db.facts.set(CURSOR, cursor)
                await self._listener.remember(db)
        self._cursor = cursor

    async def _hand_over(self, room_id: str, event: Json, arrived: float) -> None:
        if not (room := self._client.rooms.get(room_id)):
            return
        backoff = Backoff()
        for _ in range(_PATIENCE):
            try:
                await self._listener.hear(room, event, arrived)
                return
            except WriteFailed:
                raise
            except Away:
                await backoff.wait()
                if not self._client.online:
                    raise
            except Exception:
                log.exception("Failed on event %s", event["event_id"])
                break
        if self._listener.is_dm(room, event):
            await self._listener.decline(room, event, _FAILED)

    async def _news(self, room: str, batch: Batch) -> list[Json]:
        """Oldest first. Where we have just joined, they start at the invitation, which may be before the cursor."""
        events = batch.timelines[room]
        if events is None or not self._cursor.token:
            events = await self._page_back(room, batch.token, self._cursor.token)
        else:
            events = self._unread(room, events)
        if any(self._own_move(event) for event in events):
            return await self._page_back(room, batch.token, None)
        return events

    def _unread(self, room: str, timeline: list[Json]) -> list[Json]:
        last, earliest = self._cursor.last_event(room), self._earliest(room, in_gap=False)
        newest_first = takewhile(lambda event: event["event_id"] != last, reversed(timeline))
        return [event for event in newest_first if event[SENT_AT] >= earliest][::-1]

    async def _page_back(self, room: str, start: str, stop: str | None) -> list[Json]:
        events, old, earliest = [], 0, self._earliest(room, in_gap=True)
        try:
            async for event in self._client.history(room, start=start, stop=stop):
                old = old + 1 if event[SENT_AT] < earliest else 0
                history = not stop and event[SENT_AT] < self._cursor.not_before
                if history or old > _OLD_IN_A_ROW or event["event_id"] == self._cursor.last_event(room):
                    break
                if not old:
                    events.append(event)
                if self._own_move(event) not in (None, ("invite", "join")):
                    break  # we were not asked into the room before this
        except Refused as refusal:
            log.warning("Cannot read what was said in %s: %s", room, refusal)
        return events[::-1]

    def _earliest(self, room: str, *, in_gap: bool) -> float:
        remembered = self._scheduler.settings.history_days * DAY
        return self._cursor.earliest(room, time.time(), remembered, in_gap=in_gap)

    def _own_move(self, event: Json) -> tuple[str, str] | None:
        """From which membership to which, if the event changes ours."""
        if (event["type"], event.get("state_key")) != ("m.room.member", self._client.user):
            return None
        before = event.get("unsigned", {}).get("prev_content", {}).get("membership", "leave")
        after = event["content"].get("membership")
        return None if before == after else (before, after)
