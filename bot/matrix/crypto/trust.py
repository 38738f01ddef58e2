"""Whose devices are obeyed and given keys. A user's identity is pinned when it is first seen."""

import logging
from dataclasses import dataclass

from bot.matrix.client.rooms import Room
from bot.matrix.client.session import Client
from bot.matrix.crypto.devices import Device, Published
from bot.matrix.errors import Away
from scheduler.engine.tick import Scheduler
from scheduler.model.refusal import Refusal, nearest
from scheduler.store.queries.facts import Fact

log = logging.getLogger(__name__)

PINNED = Fact[str | None]("matrix_identity", str | None, None)


@dataclass(frozen=True, slots=True)
class Objection:
    text: str
    in_the_clear: bool = False  # only for fixed texts: nothing else is unencrypted in an encrypted room


UNSIGNED = Objection(
    "⛔ I only obey and write to devices that you have verified. "
    "Verify this one in your Matrix app's settings, then send any command again.",
    in_the_clear=True,
)
PLAIN_ROOM = Objection(
    "⛔ Nothing was done: this room is not encrypted. Turn on encryption in its settings, "
    "or set `allow_plain_rooms = true` in my config."
)
NOT_ENCRYPTED = Objection(
    "⛔ Nothing was done: that message was not encrypted. Send it from an app that encrypts.",
    in_the_clear=True,
)


def identity_changed(user: str) -> Objection:
    return Objection(
        "⛔ Your encryption identity has changed, so I obey nothing from you and your messages wait. "
        f"If you reset it yourself, run this on my machine: `nightbell trust {user}`",
        in_the_clear=True,
    )


@dataclass(frozen=True, slots=True)
class Standing:
    user: str
    pinned: str | None
    published: Published

    @property
    def changed(self) -> bool:
        return self.pinned != self.published.identity

    @property
    def devices(self) -> frozenset[Device]:
        if not self.pinned:
            return self.published.devices
        return frozenset() if self.changed else self.published.signed

    @property
    def advice(self) -> Objection:
        return identity_changed(self.user) if self.changed else UNSIGNED

    def vouches_for(self, curve25519: str, ed25519: str | None = None) -> bool:
        return any(one.curve25519 == curve25519 and ed25519 in (None, one.ed25519) for one in self.devices)


class Trust:
    def __init__(self, client: Client, scheduler: Scheduler) -> None:
        self._client, self._scheduler, self._store = client, scheduler, scheduler.store
        self._pins: dict[str, str | None] = {}
        self.changed: set[str] = set()  # users whose identity is not the pinned one

    async def load(self) -> None:
        self._pins = await self._store.read.facts.all(PINNED)

    def allows_plain(self, user: str) -> bool:
        return self._scheduler.settings.allow_plain_rooms or not self._pins.get(user)

    async def standing(self, user: str, *, afresh: bool = False) -> Standing:
        published = await self._published(user, afresh=afresh)
        if published.identity and not self._pins.get(user):
            await self._pin(user, published.identity)
        standing = Standing(user, self._pins.get(user), published)
        (self.changed.add if standing.changed else self.changed.discard)(user)
        return standing

    async def readers(self, room: Room) -> frozenset[Device]:
        """The trusted devices of listed members, and all those of the others."""
        members = room.members.keys() - {self._client.user}
        devices = await self._client.devices_of(room, members)
        for user in {device.user_id for device in devices} & set(self._scheduler.settings.chat_users):
            trusted = (await self.standing(user)).devices
            devices = frozenset(device for device in devices if device.user_id != user or device in trusted)
        return devices

    async def accept(self, user: str) -> str:
        """Pins whatever identity the user has now."""
        settings = self._scheduler.settings
        if user not in settings.chat_users:
            guess = nearest(user, settings.chat_users) or settings.first_operator
            raise Refusal(
                "not_found", f"That is neither an operator nor a guest. Try: `nightbell trust {guess}`"
            )
        try:
            if not self._client.online:
                raise Away("the homeserver is away")
            identity = (await self._published(user, afresh=True)).identity
        except Away as error:
            raise Refusal("conflict", f"Nothing was changed: {error}. Try again later.") from None
        if identity == self._pins.get(user):
            return (
                f"The identity of {user} has not changed." if identity else f"{user} has no identity to pin."
            )
        await self._pin(user, identity)
        self.changed.discard(user)
        self._client.announce_change()
        if not identity:
            return f"⚠️ {user} has no identity any more. All their devices are obeyed until they have one."
        return f"✅ {user} is trusted again, with the identity `{identity}`. Messages that waited are on their way."

    async def _published(self, user: str, *, afresh: bool) -> Published:
        if afresh:
            self._client.directory.forget([user])
        if not (published := (await self._client.directory.of([user])).get(user)):
            raise Away(f"the homeserver of {user} does not answer")
        return published

    async def _pin(self, user: str, identity: str | None) -> None:
        async with self._store.transaction(wake=False) as db:
            await db.facts.set(PINNED, identity, user)
        self._pins[user] = identity
        log.info("Pinned the identity of %s", user)
