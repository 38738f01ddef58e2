"""One logged-in device: its view of the rooms, and what it can do in them."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.matrix.client.api import Api, Json, compact, path
from bot.matrix.client.rooms import STATE_TYPES, Room
from bot.matrix.crypto.cross_signing import Approval, awaited_approval, cross_sign
from bot.matrix.crypto.devices import Device, Directory
from bot.matrix.crypto.keys import MEGOLM, Keys
from bot.matrix.errors import Away, MatrixError, Refused

# Outside the encryption, so that any device of ours can tell from the timeline what was sent already.
MARK = "org.nightbell.txn"
SENT_AT = "org.nightbell.sent_at"  # put on each event that we read: when it was sent, by this machine's clock
_POLL_MILLISECONDS = 30_000
_PAGE = 100
_CLOCKS_AGREE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Batch:
    token: str
    timelines: dict[str, list[Json] | None]  # None where the sync did not hold all that is new


class Client:
    keys: Keys  # from the first `set_up` on

    def __init__(self, homeserver: str, user: str, folder: Path) -> None:
        self.user, self.folder = user, folder
        self.api = Api(homeserver)
        self.directory = Directory(self.api)
        self.rooms: dict[str, Room] = {}
        self.invites: dict[str, str] = {}  # a room, and who invited us to it
        self.cross_signed = False
        self.approval: Approval | None = None  # that cross-signing waits for
        self.online = False  # and `rooms` is up to date
        self.change = asyncio.Event()  # set, and replaced, when rooms, devices, keys or `online` change
        self._since: str | None = None
        self._filter = ""

    async def close(self) -> None:
        await self.api.close()
        if hasattr(self, "keys"):
            await self.keys.close()

    def announce_change(self) -> None:
        self.change.set()
        self.change = asyncio.Event()

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self.change.wait()
        return bool(condition())

    async def set_up(self, device: str, password: str | None) -> None:
        """After each login. A logout deletes the device on the homeserver, so its keys may need publishing."""
        if not hasattr(self, "keys") or self.keys.device.id != device:
            self.keys = await Keys.open(self.api, self.user, device, self.folder)
        self._since = None
        self.directory.forget()
        published = (await self.directory.of([self.user]))[self.user]
        if self.keys.device not in published.devices:
            if any(other.id == device for other in published.devices):
                raise MatrixError(
                    f"Device {device} of {self.user} has encryption keys that are not in {self.folder}. "
                    "Restore that folder, or log that device out and give the bot a password or a new token."
                )
            await self.keys.publish_device()
        await self.sign_device(password)

    async def sign_device(self, password: str | None) -> None:
        self.directory.forget([self.user])
        published = (await self.directory.of([self.user]))[self.user]
        stated = await self.keys.device_keys()
        self.cross_signed = await cross_sign(
            self.api, self.keys.device, stated, published, password, self.folder
        )
        self.approval = awaited_approval(self.folder)
        self.directory.forget([self.user])

    async def sync(self) -> Batch:
        """Waits for news, unless we have just connected. The first gives the rooms' state, and no events."""
        if not self.online:
            self._filter = _new_filter()
        query = {"filter": self._filter, "timeout": str(_POLL_MILLISECONDS if self.online else 0)}
        try:
            answer = await self.api.get(
                path("sync"), **query, **({"since": self._since} if self._since else {})
            )
            await self.keys.receive(to_device := answer.get("to_device", {}).get("events", []))
            lists = answer.get("device_lists", {})
            self.directory.forget(moved := [*lists.get("changed", ()), *lists.get("left", ())])
            await self._settle_state(answer.get("rooms", {}).get("join", {}))
            changed = self._apply(answer.get("rooms", {}))
            await self.keys.remember_encrypted({room.id for room in self.rooms.values() if room.encrypted})
            left = answer.get("device_one_time_keys_count", {})  # a homeserver may leave out a count of 0
            with suppress(Away):  # the next sync tries again
                await self.keys.replenish(left)
        except BaseException:
            self.online = False
            raise
        timelines: dict[str, list[Json] | None] = {}
        for room, news in answer.get("rooms", {}).get("join", {}).items():
            timeline = news.get("timeline", {})
            whole = self._since and not timeline.get("limited")
            timelines[room] = _stamped(timeline.get("events", [])) if whole else None
        self._since = answer["next_batch"]
        if changed or moved or to_device or not self.online:
            self.online = True
            self.announce_change()
        return Batch(answer["next_batch"], timelines)

    async def _settle_state(self, joined: Json) -> None:
        """Where two events were sent at once, a sync can go back to older state. Then we ask what holds now."""
        for room, news in joined.items():
            if self._since and room in self.rooms and news.get("state", {}).get("events"):
                with suppress(Refused):  # we have just been removed, as the next sync will say
                    news["current"] = await self.api.get_list(path("rooms", room, "state"))

    def _apply(self, rooms: Json) -> bool:
        if not self._since:
            self.rooms, self.invites = {}, {}
        changed = bool(rooms.get("leave") or rooms.get("invite"))
        for room_id in rooms.get("leave", {}):
            self.rooms.pop(room_id, None)
            self.invites.pop(room_id, None)
        for room_id, invite in rooms.get("invite", {}).items():
            self.rooms.pop(room_id, None)
            for event in invite.get("invite_state", {}).get("events", ()):
                if (event.get("type"), event.get("state_key")) == ("m.room.member", self.user):
                    self.invites[room_id] = event.get("sender", "")
        for room_id, news in rooms.get("join", {}).items():
            self.invites.pop(room_id, None)
            room = self.rooms.setdefault(room_id, Room(room_id, room_id in self.keys.encrypted_rooms))
            state, timeline = (news.get(part, {}).get("events", []) for part in ("state", "timeline"))
            for event in news.get("current") or state + timeline:
                changed |= room.apply(event)
                if event.get("type") == "m.room.member":
                    self.directory.forget([event.get("state_key", "")])
        return changed

    async def history(
        self, room: str, *, start: str | None = None, stop: str | None = None, only_own: bool = False
    ) -> AsyncIterator[Json]:
        """Newest first, between two sync tokens."""
        query = {"dir": "b", "limit": str(_PAGE)}
        query |= {name: token for name, token in (("from", start), ("to", stop)) if token}
        if only_own:
            query["filter"] = compact({"senders": [self.user]})
        while True:
            page = await self.api.get(path("rooms", room, "messages"), **query)
            for event in _stamped(page.get("chunk", [])):
                yield event
            # A page can be empty and not the last, where its events are hidden from us.
            if page.get("end") in (None, query.get("from")):
                return
            query["from"] = page["end"]

    async def devices_of(self, room: Room, users: Collection[str]) -> frozenset[Device]:
        """The homeserver reports no changes of those who are only invited, so they are always asked for."""
        self.directory.forget(user for user in users if not room.has_joined(user))
        return frozenset(
            device for one in (await self.directory.of(users)).values() for device in one.devices
        )

    async def send(
        self,
        room: str,
        content: Json,
        txn: str,
        readers: frozenset[Device] | None,
        kind: str = "m.room.message",
        *,
        quiet: bool = False,
    ) -> str:
        """Encrypted for `readers`, or in the clear if that is None. Returns the event's id."""
        if readers is not None:
            kind, content = "m.room.encrypted", await self.keys.encrypt(room, kind, content, readers)
            # The push rule for notices looks at this field of any event, and the homeserver sees only the outside.
            content |= {"msgtype": "m.notice"} if quiet else {}
        answer = await self.api.put(path("rooms", room, "send", kind, txn), content | {MARK: txn})
        return str(answer["event_id"])

    async def join(self, room_or_alias: str) -> str:
        return str((await self.api.post(path("join", room_or_alias), {}))["room_id"])

    async def create_dm(self, user: str) -> str:
        state = {
            "m.room.encryption": {"algorithm": MEGOLM},
            "m.room.history_visibility": {"history_visibility": "invited"},
            "m.room.guest_access": {"guest_access": "forbidden"},
        }
        request = {
            "preset": "trusted_private_chat",
            "is_direct": True,
            "invite": [user],
            "initial_state": [
                {"type": kind, "state_key": "", "content": value} for kind, value in state.items()
            ],
        }
        return str((await self.api.post(path("createRoom"), request))["room_id"])


def _new_filter() -> str:
    # Synapse answers a repeated sync from a cache, for two minutes. A filter of its own gets the present.
    unique = f"org.nightbell.{secrets.token_hex(6)}"
    nothing = {"not_types": ["*"]}
    room = {
        "timeline": {"limit": 30, "not_types": [unique]},
        "state": {"types": STATE_TYPES},
        "ephemeral": nothing,
        "account_data": nothing,
    }
    return compact({"presence": nothing, "account_data": nothing, "room": room})


def _stamped(events: list[Json]) -> list[Json]:
    """An event's age is right even where the homeserver's clock is not, but it includes the journey here."""
    now = time.time()
    for event in events:
        stated, age = event.get("origin_server_ts", 0) / 1000, event.get("unsigned", {}).get("age")
        by_age = now - age / 1000 if isinstance(age, int) else stated
        event[SENT_AT] = min(now, stated if abs(by_age - stated) < _CLOCKS_AGREE_SECONDS else by_age)
    return events
