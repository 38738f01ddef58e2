"""A person's side of the chat, for the demo's prompt, tests and benchmarks."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bot.matrix.client.api import Json
from bot.matrix.client.backoff import Backoff
from bot.matrix.client.login import with_password
from bot.matrix.client.session import Batch, Client
from bot.matrix.errors import Away, MatrixError
from bot.matrix.inbound.message_text import relation_of
from bot.matrix.outbound.content import relation

_WAIT_SECONDS = 60
_KEY_WAIT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Received:
    event: str
    room: str
    sender: str
    body: str  # of an edit, the new text
    replaces: str | None
    thread: str | None
    content: Json


class UserClient:
    """Joins whatever it is invited to, and receives what others say from its start on."""

    def __init__(self, homeserver: str, user: str, password: str, folder: Path) -> None:
        self.user, self._password = user, password
        self.client = Client(homeserver, user, folder)
        self._events: asyncio.Queue[tuple[str, Json]] = asyncio.Queue()
        self._taken: tuple[str, Json] | None = None
        self._seen: set[str] = set()

    async def __aenter__(self) -> Self:
        client = self.client
        try:
            device = await with_password(client.api, self.user, self._password, client.folder)
            await client.set_up(device, self._password)
            self._following = asyncio.create_task(self._follow((await client.sync()).token))
        except BaseException:
            await client.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._following.cancel()
        with suppress(asyncio.CancelledError):
            await self._following
        await self.client.close()

    async def open_dm(self, bot: str) -> str:
        """The DM that there is, or a new encrypted one. Returns when both have joined."""
        client = self.client

        def dms() -> list[str]:
            rooms = [room for room in client.rooms.values() if room.is_between(self.user, bot)]
            return [room.id for room in rooms if room.has_joined(bot)]

        if not dms() and bot not in client.invites.values():
            await client.create_dm(bot)
        if not await client.until(dms, _WAIT_SECONDS):
            raise MatrixError(f"{bot} has not joined the chat. Is it running?")
        return dms()[0]

    async def send(self, room: str, text: str, reply_to: str | None = None) -> str:
        known = self.client.rooms[room]
        others = known.members.keys() - {self.user}
        readers = await self.client.devices_of(known, others) if known.encrypted else None
        content = {"msgtype": "m.text", "body": text} | relation(reply_to, None)
        return await self.client.send(room, content, secrets.token_hex(12), readers)

    async def receive(self) -> Received:
        """Cancelling it loses no message."""
        room, event = self._taken = self._taken or await self._events.get()
        content, keys = event["content"], self.client.keys
        if event["type"] == "m.room.encrypted":
            await self.client.until(lambda: keys.can_open(room, event["content"]), _KEY_WAIT_SECONDS)
            opened = keys.decrypt(room, content)
            content = opened.content if opened else {"body": "(This message cannot be decrypted.)"}
        self._taken, related = None, relation_of(content)
        body = content.get("m.new_content", content).get("body", "")
        replaces, thread = related.target("m.replace"), related.target("m.thread")
        return Received(event["event_id"], room, event["sender"], body, replaces, thread, content)

    async def _follow(self, since: str) -> None:
        client, backoff, batch = self.client, Backoff(longest=2), None
        while True:
            try:
                for room in list(client.invites):
                    await client.join(room)
                batch = batch or await client.sync()
                await self._collect(batch, since)
                since, batch = batch.token, None
            except Away:
                await backoff.wait()

    async def _collect(self, batch: Batch, since: str) -> None:
        for room, events in batch.timelines.items():
            joined = any(event.get("state_key") == self.user for event in events or ())
            if events is None or joined:
                pages = self.client.history(room, start=batch.token, stop=since)
                events = [event async for event in pages][::-1]
                if any(event.get("state_key") == self.user for event in events):
                    events = [event async for event in self.client.history(room, start=batch.token)][::-1]
            for event in events:
                is_message = event["type"] in ("m.room.message", "m.room.encrypted")
                if is_message and event["sender"] != self.user and event["event_id"] not in self._seen:
                    self._seen.add(event["event_id"])
                    self._events.put_nowait((room, event))
