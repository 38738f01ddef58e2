"""Signing our own device, without which careful clients give it no keys. matrix-nio cannot."""

import asyncio
import logging
import re
import secrets
from pathlib import Path

from pydantic import BaseModel, Field
from unpaddedbase64 import encode_base64

from bot.matrix.client.api import Api, Json, path
from bot.matrix.client.login import password_proof
from bot.matrix.crypto import files
from bot.matrix.crypto.devices import Device, Published
from bot.matrix.crypto.signatures import public_key, signed
from bot.matrix.errors import Refused

log = logging.getLogger(__name__)

IDENTITY_FILE = "identity.json"
APPROVAL_FILE = "approval.json"
# The stage with which a homeserver that leaves logins to OAuth asks for approval, and its earlier name.
_APPROVAL_STAGES = ("m.oauth", "org.matrix.cross_signing_reset")
_ADDRESS = re.compile(r"https?://[\w.~:/?#@!$&*+,;=%\[\]-]{1,500}", re.A)


def _new_seed() -> str:
    return str(encode_base64(secrets.token_bytes(32)))


class Seeds(BaseModel):
    master: str = Field(default_factory=_new_seed)
    self_signing: str = Field(default_factory=_new_seed)
    user_signing: str = Field(default_factory=_new_seed)


class Approval(BaseModel):
    """Where a person must allow the new identity. It is kept on disk for `doctor`, which uploads no key."""

    url: str

    def advice(self, user: str) -> str:
        return (
            f"Open `{self.url}` as {user}, and allow the reset. The bot then signs its device within a minute"
        )


def awaited_approval(folder: Path) -> Approval | None:
    return files.load(Approval, folder / APPROVAL_FILE)


async def cross_sign(
    api: Api, device: Device, device_keys: Json, published: Published, password: str | None, folder: Path
) -> bool:
    """False if the account has another identity, and the homeserver will not let us replace it."""
    try:
        done = device in published.signed or await _sign(
            api, device, device_keys, published, password, folder
        )
    except Refused as refusal:
        if approval := _approval_in(refusal):
            await asyncio.to_thread(files.save, approval, folder / APPROVAL_FILE)
            return False
        done = False
    (folder / APPROVAL_FILE).unlink(missing_ok=True)
    return done


async def _sign(
    api: Api, device: Device, device_keys: Json, published: Published, password: str | None, folder: Path
) -> bool:
    user = device.user_id
    seeds = await asyncio.to_thread(_seeds, folder / IDENTITY_FILE)
    if published.identity != public_key(seeds.master):
        if published.identity:  # ours may have been the account's before, and Synapse takes no key twice
            await asyncio.to_thread(files.save, seeds := Seeds(), folder / IDENTITY_FILE)
        await _publish(api, user, await asyncio.to_thread(_identity, user, seeds), password)
        if published.identity:
            log.warning("Replaced the cross-signing identity of %s, whose keys the bot did not have", user)
    signature = {user: {device.id: signed(device_keys, user, seeds.self_signing)}}
    answer = await api.post(path("keys", "signatures", "upload"), signature)
    return not answer.get("failures")


def _approval_in(refusal: Refused) -> Approval | None:
    params = refusal.answer.get("params")
    for asked in map(params.get, _APPROVAL_STAGES) if isinstance(params, dict) else ():
        if isinstance(asked, dict) and _ADDRESS.fullmatch(url := str(asked.get("url"))):
            return Approval(url=url)
    return None


def _seeds(file: Path) -> Seeds:
    if not (seeds := files.load(Seeds, file)):
        files.save(seeds := Seeds(), file)
    return seeds


def _identity(user: str, seeds: Seeds) -> Json:
    identity = {}
    for usage, seed in seeds:
        key = public_key(seed)
        stated = {"user_id": user, "usage": [usage], "keys": {f"ed25519:{key}": key}}
        identity[f"{usage}_key"] = signed(stated, user, seeds.master)
    return identity


async def _publish(api: Api, user: str, identity: Json, password: str | None) -> None:
    """An account's first identity needs no password. A later one does."""
    upload = path("keys", "device_signing", "upload")
    try:
        await api.post(upload, identity)
    except Refused as challenge:
        if challenge.status != 401 or not password or _approval_in(challenge):
            raise
        proof = password_proof(user, password) | {"session": challenge.answer.get("session")}
        await api.post(upload, identity | {"auth": proof})
