"""Putting one message into its room, so that it shows once however often this is tried."""

import asyncio
import hashlib
import logging
import time
from collections import defaultdict
from contextlib import suppress

from bot.matrix.client import media
from bot.matrix.client.api import Json
from bot.matrix.client.rooms import Room
from bot.matrix.client.session import MARK, SENT_AT, Client
from bot.matrix.crypto.devices import Device
from bot.matrix.crypto.trust import Standing, Trust
from bot.matrix.errors import Away, Refused
from bot.matrix.outbound import content
from bot.matrix.outbound.addresses import Addresses
from bot.matrix.outbound.run_files import RunFiles
from runner.spec import SentFile
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Attachment, Message, Purpose
from scheduler.reports import read_report

log = logging.getLogger(__name__)

_TXN_SECONDS = 12 * 3600  # Synapse remembers a transaction id for a day
_CLOCK_SLACK = 600
_QUICK_CHARS = 1_000  # rendering more than this is done off the event loop

File = Attachment | SentFile
Part = Json | File


class NoReader(Away):
    """The user has no device that may have the key, so they could never read the message."""

    def __init__(self, standing: Standing) -> None:
        super().__init__(f"{standing.user} has no trusted device")
        self.standing = standing


class Courier:
    def __init__(self, client: Client, trust: Trust, addresses: Addresses, scheduler: Scheduler) -> None:
        self._client, self._trust, self._addresses = client, trust, addresses
        self._scheduler, self._store = scheduler, scheduler.store
        self._files = RunFiles(client.api, scheduler.settings.runner.data_dir)
        # By message, so that another try at it uploads nothing again.
        self._uploaded: dict[str, dict[tuple[SentFile, bool], Json | str]] = defaultdict(dict)

    async def deliver(self, message: Message) -> None:
        room = await self._addresses.reach(message)
        await self._readers(message, room)
        there = await self._already_there(message, room)
        notice, carried = await self._beside_the_text(message, room)
        parts = [part for part in await self._parts(message, room) if part is not carried]
        if message.tried_room and message.tried_room != room.id and len(there) >= len(parts):
            return await self._mark_sent(message, [there[part] for part in sorted(there)])
        if message.tried_room != room.id:
            there = {}
            async with self._store.transaction(wake=False) as db:
                await db.messages.trying(message.id, time.time(), room.id, self._login)
        events: list[str] = []
        for number, part in enumerate(parts):
            file = None if number else carried
            events.append(there.get(number) or await self._send(message, room, part, number, file))
        if notice:
            # Threads do not nest.
            thread = (message.thread if message.room == room.id else None) or events[0]
            rest = notice | content.relation(events[0], thread)
            try:
                events.append(there.get(len(parts)) or await self._send(message, room, rest, len(parts)))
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

    async def _parts(self, message: Message, room: Room) -> list[Part]:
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
        return [*texts, *filter(None, [message.attachment]), *message.files]

    async def _beside_the_text(self, message: Message, room: Room) -> tuple[Json | None, File | None]:
        """The whole report as a notice, and the file whose caption the text is."""
        report, notice = await self._whole_report(message), None
        if report and (not room.encrypted or message.purpose is Purpose.REPLY or message.files):
            notice = await asyncio.to_thread(content.in_one_event, report.text, "m.notice")
        return notice, report if report and not notice else next(iter(message.files), None)

    async def _whole_report(self, message: Message) -> Attachment | None:
        run = await self._store.read.runs.get(message.run_id or "") if message.has_more else None
        if not run or not (report := await read_report(self._scheduler.settings, run)):
            return None
        job = await self._store.read.jobs.get(run.job_id)
        return Attachment(f"{job.name if job else 'report'}-{run.id}.md", report)

    async def _send(
        self, message: Message, room: Room, part: Part, number: int, file: File | None = None
    ) -> str:
        """With `file`, the text is its caption. Only a message's first part is to ring."""
        if not isinstance(part, dict):
            shown = await self._shown(message, room, part)
            part = content.text(shown, "m.notice") if isinstance(shown, str) else shown | {"m.mentions": {}}
            part |= content.relation(None, message.thread if message.room == room.id else None)
        elif file:
            try:
                part = content.with_file(part, await self._shown(message, room, file))
            except (Refused, Away) as error:  # a proxy may just hang up on a large file, every time
                if isinstance(file, SentFile):
                    raise
                log.warning("Message %s goes without its whole report: %s", message.id, error)
        readers = await self._readers(message, room)
        if not self._may_go(message, room):
            raise Away("someone has just entered the room")
        txn = content.txn_id(message, number)
        return await self._client.send(room.id, part, txn, readers, quiet=number > 0)

    async def _shown(self, message: Message, room: Room, file: File) -> Json | str:
        if isinstance(file, Attachment):
            return await media.upload(self._client.api, file, encrypted=room.encrypted)
        uploaded, key = self._uploaded[message.id], (file, room.encrypted)
        if key not in uploaded:
            uploaded[key] = await self._files.content_of(file, encrypted=room.encrypted)
        return uploaded[key]

    def _may_go(self, message: Message, room: Room) -> bool:
        named = message.named_room and message.room is not None
        return named or self._addresses.is_private(room, self._addresses.user_of(message))

    async def _readers(self, message: Message, room: Room) -> frozenset[Device] | None:
        if not room.encrypted or message.in_the_clear:
            return None
        user = self._addresses.user_of(message)
        readers = await self._trust.readers(room)
        shared = message.named_room and not room.is_between(self._client.user, user)
        if not shared and not any(device.user_id == user for device in readers):
            raise NoReader(await self._trust.standing(user, afresh=True))
        return readers

    async def _mark_sent(self, message: Message, events: list[str]) -> None:
        async with self._store.transaction(wake=False) as db:
            await db.messages.sent(message.id, events)
        self._uploaded.pop(message.id, None)
        log.info("Sent %s %s", message.purpose, message.id)
