"""Deciding what one event is: a command, a reaction, something to refuse, or none of our business."""

import asyncio
import time
from contextlib import suppress

from bot.matrix.client import media
from bot.matrix.client.api import Json, path
from bot.matrix.client.rooms import Room
from bot.matrix.client.session import MARK, SENT_AT, Client
from bot.matrix.crypto.keys import Opened
from bot.matrix.crypto.trust import NOT_ENCRYPTED, PLAIN_ROOM, Objection, Trust
from bot.matrix.errors import Refused
from bot.matrix.inbound import message_text
from bot.matrix.inbound.file_text import as_text
from bot.matrix.outbound.content import message_part
from commands.chat.events import Chat
from commands.core.reply import Heard
from scheduler.engine.tick import Scheduler
from scheduler.store.database import Database

KEY_WAIT_SECONDS = 10.0
UNDECRYPTABLE = Objection(
    "⚠️ I could not decrypt that message, so nothing was done. Send it again. "
    "If this repeats, first send `/discardsession`."
)


class Listener:
    def __init__(self, client: Client, trust: Trust, scheduler: Scheduler, chat: Chat) -> None:
        self._client, self._trust, self._chat = client, trust, chat
        self._store, self._clock = scheduler.store, scheduler.clock
        self._positions: dict[str, str] = {}  # of the events heard since the last `remember`
        self._lost_keys: dict[str, str] = {}  # for each group, the last key that we said we lack

    async def remember(self, db: Database) -> None:
        for position, event in self._positions.items():
            await db.receipts.put(position, self._clock.now(), event)
        self._positions.clear()

    async def hear(self, room: Room, event: Json, arrived: float) -> None:
        """`event` is from a listed user. `arrived` is on the event loop's clock."""
        kind, content, opened = event["type"], event["content"], None
        if kind == "m.room.encrypted" and content:  # it is empty once deleted
            keys, waited = self._client.keys, asyncio.get_running_loop().time() - arrived
            await self._client.until(lambda: keys.can_open(room.id, content), KEY_WAIT_SECONDS - waited)
            if not (opened := keys.decrypt(room.id, content)):
                return await self._cannot_decrypt(room, event)
            if await self._is_replay(opened, event["event_id"]):
                return None
            kind, content = opened.type, opened.content
        if kind == "m.reaction":
            await self._reaction(room, event, content, opened)
        elif kind == "m.room.message":
            await self._message(room, event, content, opened)
        return None

    async def decline(self, room: Room, event: Json, objection: Objection) -> None:
        await self._chat.decline(
            event=event["event_id"],
            user=event["sender"],
            room=room.id,
            text=objection.text,
            in_the_clear=objection.in_the_clear,
        )

    def is_dm(self, room: Room, event: Json) -> bool:
        return room.is_between(self._client.user, event["sender"])

    async def _message(self, room: Room, event: Json, content: Json, opened: Opened | None) -> None:
        user, bot = event["sender"], self._client.user
        if not (words := message_text.read(content, bot, room.name_of(bot))):
            return
        relation = message_text.relation_of(content)
        if replaces := relation.target("m.replace"):
            original = await self._fetch(room, replaces)
            relation, content = (
                message_text.relation_of(original.get("content", {})),
                content["m.new_content"],
            )
            if original.get("sender") != user or relation.target("m.replace"):
                return
        thread = relation.target("m.thread")
        reply_to = relation.reply_to or thread
        answers_us = reply_to is not None and await self._is_ours(room, reply_to)
        if not (words.addressed or answers_us or self.is_dm(room, event)):
            return
        if objection := await self._objection(room, user, opened):
            await self.decline(room, event, objection)
            return
        if words.medium:
            text = f"I cannot read {words.medium}, so nothing was done. Send it as text, or see `help`"
            await self.decline(room, event, Objection(text))
            return
        name = words.file_name
        if not name and relation.reply_to and words.is_ask:  # many apps give a file no caption
            name, content = await self._file_in(room, relation.reply_to)
        try:
            file = await as_text(name, await media.download(self._client.api, content)) if name else None
        except media.Unreadable as error:
            await self.decline(room, event, Objection(f"⚠️ {error}"))
            return
        heard = Heard(
            event=event["event_id"],
            user=user,
            room=room.id,
            sent_at=self._clock.now() - (time.time() - event[SENT_AT]),
            text=words.text,
            reply_to=reply_to,
            thread=thread,
            replaces=replaces,
            attachment=file,
        )
        await self._chat.hear(heard)

    async def _file_in(self, room: Room, event_id: str) -> tuple[str | None, Json]:
        """The name of that event's file, if it has one, and its content."""
        event = await self._fetch(room, event_id)
        content = event.get("content") or {}
        if event.get("type") == "m.room.encrypted":
            opened = self._client.keys.decrypt(room.id, content)
            content = opened.content if opened else {}
        said = message_text.read(content, self._client.user, room.name_of(self._client.user))
        return said.file_name if said else None, content

    async def _reaction(self, room: Room, event: Json, content: Json, opened: Opened | None) -> None:
        relation, user = message_text.relation_of(content), event["sender"]
        if not (target := relation.target("m.annotation")) or not await self._is_ours(room, target):
            return
        standing = await self._trust.standing(user)
        # Clients often send reactions in the clear, and then there is no device to check.
        if standing.changed or (opened and await self._objection(room, user, opened)):
            await self.decline(room, event, standing.advice)
        else:
            await self._chat.react(
                event=event["event_id"], user=user, room=room.id, target=target, key=relation.key
            )

    async def _objection(self, room: Room, user: str, opened: Opened | None) -> Objection | None:
        standing = await self._trust.standing(user)
        if opened:
            if not standing.vouches_for(opened.curve25519, opened.ed25519):
                standing = await self._trust.standing(user, afresh=True)  # it may have been verified just now
            return None if standing.vouches_for(opened.curve25519, opened.ed25519) else standing.advice
        if room.encrypted:
            return NOT_ENCRYPTED
        if not self._trust.allows_plain(user):
            return PLAIN_ROOM
        return standing.advice if standing.changed else None

    async def _cannot_decrypt(self, room: Room, event: Json) -> None:
        content = event["content"]
        if not self.is_dm(room, event) and self._lost_keys.get(room.id) == str(content.get("session_id")):
            return  # most of what is said in a group is not for us
        standing = await self._trust.standing(event["sender"], afresh=True)
        untrusted = standing.published.devices - standing.devices
        from_untrusted = any(device.curve25519 == content.get("sender_key") for device in untrusted)
        self._client.keys.start_afresh(room.id)
        await self.decline(
            room, event, standing.advice if from_untrusted or standing.changed else UNDECRYPTABLE
        )
        self._lost_keys[room.id] = str(content.get("session_id"))

    async def _is_replay(self, opened: Opened, event: str) -> bool:
        """Whoever can post as the user could post an old ciphertext again, under a new event id."""
        position = f"megolm:{opened.position}"
        first = self._positions.get(position) or await self._store.read.receipts.get(position) or event
        self._positions[position] = first
        return first != event

    async def _is_ours(self, room: Room, event_id: str) -> bool:
        if await self._store.read.messages.sent_as(event_id):
            return True
        event = await self._fetch(room, event_id)
        if event.get("sender") != self._client.user:
            return False
        # The answer came before we had noted the message as sent, as after a crash.
        if part := message_part(str(event["content"].get(MARK))):
            async with self._store.transaction(wake=False) as db:
                await db.messages.note_event(event_id, *part)
        return True

    async def _fetch(self, room: Room, event_id: str) -> Json:
        with suppress(Refused):
            return await self._client.api.get(path("rooms", room.id, "event", event_id))
        return {}
