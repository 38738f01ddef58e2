"""Signing our own device, without which careful clients give it no keys. matrix-nio cannot."""

import asyncio
import logging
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


def _new_seed() -> str:
    return str(encode_base64(secrets.token_bytes(32)))


class Seeds(BaseModel):
    master: str = Field(default_factory=_new_seed)
    self_signing: str = Field(default_factory=_new_seed)
    user_signing: str = Field(default_factory=_new_seed)


async def cross_sign(
    api: Api, device: Device, device_keys: Json, published: Published, password: str | None, folder: Path
) -> bool:
    """False if the account has another identity, and the homeserver will not let us replace it."""
    if device in published.signed:
        return True
    user = device.user_id
    seeds = await asyncio.to_thread(_seeds, folder / IDENTITY_FILE)
    try:
        if published.identity != public_key(seeds.master):
            await _publish(api, user, await asyncio.to_thread(_identity, user, seeds), password)
            if published.identity:
                log.warning(
                    "Replaced the cross-signing identity of %s, whose keys the bot did not have", user
                )
        signature = {user: {device.id: signed(device_keys, user, seeds.self_signing)}}
        answer = await api.post(path("keys", "signatures", "upload"), signature)
    except Refused:
        return False
    return not answer.get("failures")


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
        if challenge.status != 401 or not password:
            raise
        proof = password_proof(user, password) | {"session": challenge.answer.get("session")}
        await api.post(upload, identity | {"auth": proof})
