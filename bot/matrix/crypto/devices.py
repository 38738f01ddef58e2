"""Which devices a user has, and which of them their cross-signing identity vouches for."""

import asyncio
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bot.matrix.client.api import Api, Json, path
from bot.matrix.crypto.signatures import is_signed


@dataclass(frozen=True, slots=True)
class Device:
    user_id: str
    id: str
    curve25519: str
    ed25519: str


@dataclass(frozen=True, slots=True)
class Published:
    identity: str | None  # the master key
    devices: frozenset[Device]
    signed: frozenset[Device]


class Directory:
    """Asks the homeserver once, and again after it says that something changed."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._known: dict[str, Published] = {}
        self._changes = 0

    def forget(self, users: Iterable[str] | None = None) -> None:
        for user in list(self._known) if users is None else users:
            self._known.pop(user, None)
            self._changes += 1

    async def of(self, users: Collection[str]) -> dict[str, Published]:
        """Leaves out users whose server does not answer."""
        found = {user: self._known[user] for user in users if user in self._known}
        if missing := [user for user in users if user not in found]:
            changes = self._changes
            answer = await self._api.post(path("keys", "query"), {"device_keys": dict.fromkeys(missing, ())})
            fetched = {
                user: await asyncio.to_thread(read_published, answer, user)
                for user in missing
                if user.partition(":")[2] not in answer.get("failures", {})
            }
            if changes == self._changes:  # else the answer may be older than the change
                self._known |= fetched
            found |= fetched
        return found


def read_published(answer: Json, user: str) -> Published:
    """Checks every signature in a key query's answer: the homeserver is not taken at its word."""
    identity = _only_key(answer.get("master_keys", {}).get(user, {}))
    self_signing = answer.get("self_signing_keys", {}).get(user, {})
    signer = _only_key(self_signing) if identity and is_signed(self_signing, user, identity) else None
    devices, signed = set(), set()
    for device_id, stated in answer.get("device_keys", {}).get(user, {}).items():
        keys = stated.get("keys")
        if not isinstance(keys, dict) or (stated.get("user_id"), stated.get("device_id")) != (
            user,
            device_id,
        ):
            continue
        curve, signing = str(keys.get(f"curve25519:{device_id}")), str(keys.get(f"ed25519:{device_id}"))
        if is_signed(stated, user, signing, device_id):
            devices.add(device := Device(user, device_id, curve, signing))
            if signer and is_signed(stated, user, signer):
                signed.add(device)
    return Published(identity, frozenset(devices), frozenset(signed))


def _only_key(stated: Json) -> str | None:
    keys = list(stated.get("keys", {}).values())
    return str(keys[0]) if len(keys) == 1 else None
