"""Putting one message into its room, so that it shows once however often this is tried."""

import asyncio
import hashlib
import logging
import time
from contextlib import suppress
from dataclasses import replace

from bot.matrix import content, media
from bot.matrix.addresses import Addresses
from bot.matrix.api import Json
from bot.matrix.client import MARK, SENT_AT, Client
from bot.matrix.devices import Device
from bot.matrix.errors import Away, Refused
from bot.matrix.rooms import Room
from bot.matrix.trust import Standing, Trust, goes_in_the_clear
from scheduler.message import Attachment, Message
from scheduler.reports import read_report
from scheduler.tick import Scheduler

log = logging.getLogger(__name__)

_TXN_SECONDS = 12 * 3600  # Synapse remembers a transaction id for a day
_CLOCK_SLACK = 600
_QUICK_CHARS = 1_000  # rendering more than this is done off the event loop


class NoReader(Away):
    """The user has no device that may have the key, so they could never read the message."""

    def __init__(self, standing: Standing) -> None:
        super().__init__(f"{standing.user} has no trusted device")
        self.standing = standing


class Courier:
    def __init__(self, client: Client, trust: Trust, addresses: Addresses, scheduler: Scheduler) -> None:
        self._client, self._trust, self._addresses = client, trust, addresses
        self._store, self._settings = scheduler.store, scheduler.settings

    async def deliver(self, message: Message) -> None:
        room = await self._addresses.reach(message)
        await self._readers(message, room)
        there = await self._already_there(message, room)
        parts = await self._parts(message, room)
        if message.tried_room and message.tried_room != room.id and len(there) >= len(parts):
            return await self._mark_sent(message, [there[part] for part in sorted(there)])
        if message.tried_room != room.id:
            there = {}
            async with self._store.transaction(wake=False) as db:
                await db.messages.trying(message.id, time.time(), room.id, self._login)
        events: list[str] = []
        for number, part in enumerate(parts):
            events.append(
                there.get(number) or await self._send(message, room, part, content.txn_id(message, number))
            )
        if message.has_more:
            try:
                events += (
                    [there[len(parts)]] if len(parts) in there else await self._rest(message, room, events)
                )
            except Refused as refusal:  # the head, with its link, has arrived
                log.warning("The whole report of message %s was refused: %s", message.id, refusal)
        return await self._mark_sent(message, events)

    async def edit(self, message: Message, event: str, markdown: str, txn: str) -> None:
        room = self._client.rooms.get(message.tried_room or "")
        if room and self._may_go(message, room):
            await self._client.send(
                room.id, content.edit(event, markdown), txn, await self._readers(message, room)
            )

    @property
    def _login(self) -> str:
        """A logout makes the homeserver forget the device's transactions, even if its id is used again."""
        return (
            f"{self._client.keys.device.id}:{hashlib.sha256(self._client.api.token.encode()).hexdigest()[:8]}"
        )

    async def _already_there(self, message: Message, room: Room) -> dict[int, str]:
        """Each part's event from an earlier try. We look only where its transaction id cannot be relied on."""
        if message.tried_at is None or message.tried_room is None:
            return {}
        same = (message.tried_room, message.tried_device) == (room.id, self._login)
        found: dict[int, str] = {}
        if not same or time.time() - message.tried_at > _TXN_SECONDS:
            with suppress(Refused):  # we can no longer read there
                async for event in self._client.history(message.tried_room, only_own=True):
                    if event[SENT_AT] < message.tried_at - _CLOCK_SLACK:
                        break
                    part = content.message_part(str(event["content"].get(MARK)))
                    if part and part[0] == message.id and event["sender"] == self._client.user:
                        found[part[1]] = event["event_id"]
        return found

    async def _parts(self, message: Message, room: Room) -> list[Json | Attachment]:
        body = message.body
        texts = (
            content.texts(body) if len(body) < _QUICK_CHARS else await asyncio.to_thread(content.texts, body)
        )
        if message.mentions_user:
            texts[0]["m.mentions"] = {"user_ids": [self._addresses.user_of(message)]}
        if message.room == room.id:
            texts[0] |= content.relation(message.reply_to, message.thread)
            for text in texts[1:]:
                text |= content.relation(None, message.thread)
        return [*texts, message.attachment] if message.attachment else [*texts]

    async def _rest(self, message: Message, room: Room, events: list[str]) -> list[str]:
        """The whole report, under its head. Any event but an edit pushes in an encrypted room, so it is one."""
        run = await self._store.read.runs.get(message.run_id or "")
        if not run or not (report := await read_report(self._settings, run)):
            return []
        job = await self._store.read.jobs.get(run.job_id)
        whole = await asyncio.to_thread(content.in_one_event, report, "m.notice")
        file = Attachment(f"{job.name if job else 'report'}-{run.id}.md", report)
        # Threads do not nest.
        thread = (message.thread if message.room == room.id else None) or events[0]
        threaded = replace(message, room=room.id, thread=thread)
        part = whole | content.relation(events[0], thread) if whole else file
        return [await self._send(threaded, room, part, content.txn_id(message, len(events)))]

    async def _send(self, message: Message, room: Room, part: Json | Attachment, txn: str) -> str:
        if isinstance(part, Attachment):
            part = await media.upload(self._client.api, part, encrypted=room.encrypted) | {"m.mentions": {}}
            part |= content.relation(None, message.thread if message.room == room.id else None)
        readers = await self._readers(message, room)
        if not self._may_go(message, room):
            raise Away("someone has just entered the room")
        return await self._client.send(room.id, part, txn, readers)

    def _may_go(self, message: Message, room: Room) -> bool:
        named = message.named_room and message.room is not None
        return named or self._addresses.is_private(room, self._addresses.user_of(message))

    async def _readers(self, message: Message, room: Room) -> frozenset[Device] | None:
        user = self._addresses.user_of(message)
        if not room.encrypted or goes_in_the_clear(message.body, user):
            return None
        readers = await self._trust.readers(room)
        shared = message.named_room and not room.is_between(self._client.user, user)
        if not shared and not any(device.user_id == user for device in readers):
            raise NoReader(await self._trust.standing(user, afresh=True))
        return readers

    async def _mark_sent(self, message: Message, events: list[str]) -> None:
        async with self._store.transaction(wake=False) as db:
            await db.messages.sent(message.id, events)
        log.info("Sent %s %s", message.purpose, message.id)
