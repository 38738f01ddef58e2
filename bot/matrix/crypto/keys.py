"""End-to-end encryption, on matrix-nio's Olm machine and key store.

nio's own client is not used above them. It takes a room key for shared when sending it failed,
and it knows nothing of cross-signing.
"""

import asyncio
import json
import logging
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from nio import OlmEvent, ToDeviceEvent
from nio.crypto import Olm, OutboundGroupSession
from nio.store import SqliteStore
from peewee import OperationalError  # type: ignore[import-untyped]

from bot.matrix.client.api import Api, Json, compact, path
from bot.matrix.crypto.devices import Device
from bot.matrix.crypto.signatures import canonical, is_signed
from bot.matrix.errors import Away, Refused

log = logging.getLogger(__name__)
T = TypeVar("T")

KEYS_FILE = "keys.db"
MEGOLM = "m.megolm.v1.aes-sha2"
_ONE_TIME = "signed_curve25519"

# The store waits for the disk, so it stays off the event loop. Its tables are bound process-wide: one thread.
_thread = ThreadPoolExecutor(1, "matrix-keys")


async def _aside(function: Callable[..., T], *arguments: Any) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(_thread, function, *arguments)
    except OperationalError as error:
        raise Away(f"the encryption keys cannot be stored: {error}") from error


@dataclass(frozen=True, slots=True)
class Opened:
    type: str
    content: Json
    curve25519: str  # these two are of the device that gave us the room key
    ed25519: str
    position: str  # in that key's ratchet; only a replay has the same as another event


class _Machine(Olm):  # type: ignore[misc]
    def load(self) -> None:
        super().load()
        # By id alone, since events need no longer name their sender's key.
        self.room_keys = {(key.room_id, key.id): key for key in self.inbound_group_store}

    def create_group_session(
        self, sender_key: str, signing_key: str, room: str, key_id: str, key: str
    ) -> None:
        # A key that is sent again starts later in its ratchet, and must not replace the first.
        if (room, key_id) not in self.room_keys:
            super().create_group_session(sender_key, signing_key, room, key_id, key)
            if stored := self.inbound_group_store.get(room, sender_key, key_id):
                self.room_keys[room, key_id] = stored

    def receive(self, events: list[Json]) -> None:
        for event in events:
            try:
                if isinstance(parsed := ToDeviceEvent.parse_event(event), OlmEvent):
                    # It can be opened only once, so that step and the key inside are stored together.
                    with self.store.database.atomic():
                        self.decrypt_event(parsed)
            except OperationalError:
                # The event will come again, and opens only for a ratchet that has not seen it.
                self.account = self.store.load_account()
                self.load()
                raise
            except Exception as error:  # anyone can send these, and nio raises all sorts
                log.warning("Passed over a key from %s: %s", event.get("sender"), type(error).__name__)

    def new_one_time_keys(self, count: int) -> Json:
        """Stored before they are published, and never offered twice."""
        self.account.generate_one_time_keys(count)
        keys = {key_id: {"key": key} for key_id, key in self.account.one_time_keys["curve25519"].items()}
        self.account.mark_keys_as_published()
        self.save_account()
        return {f"{_ONE_TIME}:{key_id}": self.with_signature(key) for key_id, key in keys.items()}

    def with_signature(self, value: Json) -> Json:
        signature = self.account.sign(canonical(value))
        return value | {"signatures": {self.user_id: {f"ed25519:{self.device_id}": signature}}}

    def open_channel(self, device: Device, claimed: Json) -> bool:
        for key in claimed.get(device.user_id, {}).get(device.id, {}).values():
            if is_signed(key, device.user_id, device.ed25519, device.id):
                try:
                    self.create_session(key["key"], device.curve25519)
                except Exception as error:  # a device can publish keys that are none
                    log.warning("Cannot encrypt for a device of %s: %s", device.user_id, type(error).__name__)
                    return False
                return True
        return False

    def wrap(self, devices: Collection[Device], room_key: Json) -> dict[str, Json]:
        messages: dict[str, Json] = defaultdict(dict)
        for device in devices:
            if channel := self.session_store.get(device.curve25519):
                messages[device.user_id][device.id] = self._olm_encrypt(
                    channel, device, "m.room_key", room_key
                )
        return messages


class Keys:
    def __init__(self, api: Api, machine: _Machine, encrypted_rooms: set[str]) -> None:
        self._api, self._machine = api, machine
        public = machine.account.identity_keys
        self.device = Device(machine.user_id, machine.device_id, public["curve25519"], public["ed25519"])
        self.encrypted_rooms = encrypted_rooms
        self._outbound: dict[str, OutboundGroupSession] = {}
        # An Olm channel breaks when either side loses state, as by a restore. Each start opens new ones.
        self._fresh_channels: set[Device] = set()
        self._sharing: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @classmethod
    async def open(cls, api: Api, user: str, device: str, folder: Path) -> Self:
        def load() -> tuple[_Machine, set[str]]:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / KEYS_FILE).touch(mode=0o600)
            store = SqliteStore(user, device, str(folder), database_name=KEYS_FILE)
            return _Machine(user, device, store), store.load_encrypted_rooms()

        return cls(api, *await _aside(load))

    async def close(self) -> None:
        await _aside(self._machine.store.database.close)

    async def device_keys(self) -> Json:
        device = self.device
        stated = {
            "user_id": device.user_id,
            "device_id": device.id,
            "algorithms": ["m.olm.v1.curve25519-aes-sha2", MEGOLM],
            "keys": {f"curve25519:{device.id}": device.curve25519, f"ed25519:{device.id}": device.ed25519},
        }
        return await _aside(self._machine.with_signature, stated)

    async def publish_device(self) -> None:
        await self._api.post(path("keys", "upload"), {"device_keys": await self.device_keys()})
        await self.replenish({})

    async def replenish(self, counts: Json) -> None:
        """Keeps one-time keys on the homeserver, with which others open channels to us."""
        wanted, left = 50, counts.get(_ONE_TIME, 0)
        if left < wanted // 2:
            keys = await _aside(self._machine.new_one_time_keys, wanted - left)
            try:
                await self._api.post(path("keys", "upload"), {"one_time_keys": keys})
            except Refused as refusal:  # after a restore their ids are taken; the next ones are not
                log.warning("One-time keys were refused: %s", refusal)

    async def receive(self, to_device: list[Json]) -> None:
        if to_device:
            await _aside(self._machine.receive, to_device)

    async def remember_encrypted(self, rooms: set[str]) -> None:
        """Encryption cannot be turned off, whatever a homeserver says later."""
        if new := rooms - self.encrypted_rooms:
            await _aside(self._machine.store.save_encrypted_rooms, new)
            self.encrypted_rooms |= new

    def can_open(self, room: str, content: Json) -> bool:
        return (room, str(content.get("session_id"))) in self._machine.room_keys

    def decrypt(self, room: str, content: Json) -> Opened | None:
        try:
            key = self._machine.room_keys[room, content["session_id"]]
            text, index = key.decrypt(content["ciphertext"])
            payload = json.loads(text)
            kind, inner = str(payload["type"]), dict(payload["content"])
        except Exception:  # vodozemac's errors have no common base
            return None
        if payload.get("room_id") != room:
            return None
        if "m.relates_to" in content:
            inner.setdefault("m.relates_to", content["m.relates_to"])
        return Opened(kind, inner, key.sender_key, key.ed25519, f"{key.id}:{index}")

    def start_afresh(self, room: str) -> None:
        """The next message there opens new channels, on which clients send their room keys again."""
        self._outbound.pop(room, None)
        self._fresh_channels.clear()

    async def encrypt(self, room: str, kind: str, content: Json, readers: frozenset[Device]) -> Json:
        """Only `readers` can read the result."""
        async with self._sharing[room]:
            key = self._outbound.get(room)
            if not key or key.expired or not key.users_shared_with <= readers:
                key = self._outbound[room] = OutboundGroupSession()
                key.mark_as_shared()
            if newcomers := readers - key.users_shared_with:
                key.users_shared_with |= newcomers  # they may have it even if the request fails
                try:
                    await self._share(room, key, newcomers)
                except BaseException:
                    self._outbound.pop(room, None)
                    raise
            ciphertext = key.encrypt(compact({"type": kind, "content": content, "room_id": room}))
        return {
            "algorithm": MEGOLM,
            "ciphertext": ciphertext,
            "session_id": key.id,
            "sender_key": self.device.curve25519,
            "device_id": self.device.id,
            **{name: content[name] for name in ("m.relates_to",) if name in content},
        }

    async def _share(self, room: str, key: OutboundGroupSession, devices: frozenset[Device]) -> None:
        if stale := devices - self._fresh_channels:
            wanted: dict[str, Json] = defaultdict(dict)
            for device in stale:
                wanted[device.user_id][device.id] = _ONE_TIME
            answer = await self._api.post(path("keys", "claim"), {"one_time_keys": wanted})
            for device in stale:
                if await _aside(self._machine.open_channel, device, answer.get("one_time_keys", {})):
                    self._fresh_channels.add(device)
        room_key = {
            "algorithm": MEGOLM,
            "room_id": room,
            "session_id": key.id,
            "session_key": key.session_key,
        }
        messages = await _aside(self._machine.wrap, devices, room_key)
        await self._api.put(
            path("sendToDevice", "m.room.encrypted", secrets.token_hex(12)), {"messages": messages}
        )
        # A device that had no one-time key left is tried again with the next message.
        key.users_shared_with -= {
            device for device in devices if device.id not in messages.get(device.user_id, {})
        }
