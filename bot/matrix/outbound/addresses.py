"""Which room a message goes to: unless an operator named it, one where no outsider can read."""

import asyncio
import logging
from collections import defaultdict

from bot.matrix.client.api import path
from bot.matrix.client.rooms import Room
from bot.matrix.client.session import Client
from bot.matrix.crypto.trust import Trust
from bot.matrix.errors import Away
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Message, Purpose
from scheduler.notifications.words import code
from scheduler.settings import LOCAL_USER
from scheduler.store.queries.facts import Fact

log = logging.getLogger(__name__)

LAST_DM = Fact[str]("matrix_dm", str, "")
AVOIDED = Fact[list[str]]("matrix_avoided_rooms", list[str], [])  # those that the user was told of
_SYNC_SECONDS = 15


class Addresses:
    def __init__(self, client: Client, trust: Trust, scheduler: Scheduler) -> None:
        self._client, self._trust, self._scheduler = client, trust, scheduler
        self._store = scheduler.store
        self._last_dms: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._opening: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._created: dict[str, str] = {}  # DMs that no sync has shown yet

    async def load(self) -> None:
        self._last_dms = await self._store.read.facts.all(LAST_DM)

    def user_of(self, message: Message) -> str:
        return self._scheduler.settings.first_operator if message.user == LOCAL_USER else message.user

    def known(self, message: Message) -> Room | None:
        """Where it would go now, if we are in that room already."""
        user, named = self.user_of(message), message.room or ""
        room = self._client.rooms.get(self._aliases.get(named, named))
        if (named and message.named_room) or (room and not room.successor and self.is_private(room, user)):
            return room
        return self._dm(user)

    def lane(self, message: Message) -> str:
        """Messages with the same lane are sent in order."""
        if room := self.known(message):
            return room.id
        return message.room if message.room and message.named_room else self.user_of(message)

    async def reach(self, message: Message) -> Room:
        """Joins or opens the room if need be."""
        if message.room and message.named_room:
            return await self._latest(await self._named(message.room))
        user = self.user_of(message)
        if asked := self._client.rooms.get(message.room or ""):
            await self._tell_if_overheard(asked, user)
        await self._review_dm(user)
        if not (room := self.known(message)):
            async with self._opening[user]:
                room = await self._new_dm(user)
        if room.is_between(self._client.user, user) and self._last_dms.get(user) != room.id:
            async with self._store.transaction(wake=False) as db:
                await db.facts.set(LAST_DM, room.id, user)
            self._last_dms[user] = room.id
        return room

    async def review(self) -> None:
        """Tells each user whose DM someone else has entered."""
        for user in filter(self._scheduler.settings.is_listed, list(self._last_dms)):
            await self._review_dm(user)

    def is_private(self, room: Room, user: str) -> bool:
        return user in room.members and not room.open_to_all and not self._outsiders(room, user)

    def _outsiders(self, room: Room, user: str) -> list[str]:
        return sorted(room.members.keys() - {self._client.user, user, *self._scheduler.settings.operators})

    def _dm(self, user: str) -> Room | None:
        """The one that they have joined, if any, and of those the one in use."""
        last = self._last_dms.get(user)
        rooms = [
            room
            for room in self._client.rooms.values()
            if (room.id == last or room.is_between(self._client.user, user))
            and self.is_private(room, user)
            and not room.successor
            and (room.encrypted or self._trust.allows_plain(user))
        ]
        return max(
            rooms, key=lambda room: (room.has_joined(user), room.id == last, room.encrypted), default=None
        )

    async def _new_dm(self, user: str) -> Room:
        client = self._client
        await client.until(lambda: user not in client.invites.values(), _SYNC_SECONDS)  # we are about to join
        if room := self._dm(user):
            return room
        if user not in self._created:
            self._created[user] = await client.create_dm(user)
            log.info("Opened a DM with %s", user)
        await client.until(lambda: self._dm(user), _SYNC_SECONDS)
        if self._created[user] in client.rooms:
            del self._created[user]
        if not (room := self._dm(user)):
            raise Away("the new DM has not shown up yet")
        return room

    async def _named(self, name: str) -> Room:
        client, room = self._client, name
        if name.startswith("#"):
            room = self._aliases[name] = (await client.api.get(path("directory", "room", name)))["room_id"]
        if room not in client.rooms:
            await client.join(name)
            if not await client.until(lambda: room in client.rooms, _SYNC_SECONDS):
                raise Away("the room has not shown up yet")
        return client.rooms[room]

    async def _latest(self, room: Room) -> Room:
        """A job keeps the id that it was given, through every upgrade of that room."""
        passed = set()
        while room.successor and room.id not in passed:
            passed.add(room.id)
            room = await self._named(room.successor)
        return room

    async def _review_dm(self, user: str) -> None:
        if room := self._client.rooms.get(self._last_dms.get(user, "")):
            await self._tell_if_overheard(room, user)

    async def _tell_if_overheard(self, room: Room, user: str) -> None:
        if user not in room.members or self.is_private(room, user):
            return
        if room.id in await self._store.read.facts.get(AVOIDED, user):
            return
        outsiders = self._outsiders(room, user)
        who = code(outsiders[0]) if outsiders else "Anyone"
        who += f" and {len(outsiders) - 1} more" if len(outsiders) > 1 else ""
        body = (
            f"⚠️ {who} can read the other room that we share, so your reports and replies come here instead."
        )
        async with self._scheduler.transaction() as transaction:
            if room.id not in (avoided := await transaction.db.facts.get(AVOIDED, user)):
                await transaction.db.facts.set(AVOIDED, [*avoided, room.id], user)
                await transaction.outbox.post(Message(purpose=Purpose.ALERT, user=user, body=body))
