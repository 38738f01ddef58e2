"""Encrypts all that passes through Temporal, and proves that it comes from a holder of the key."""

import os
import re

from Crypto.Cipher import AES

from runner.temporal import Unusable
from runner.temporal.config import TemporalConfig
from runner.temporal.messages import Unreadable

_NONCE_BYTES, _TAG_BYTES = 12, 16


class Cipher:
    def __init__(self, config: TemporalConfig) -> None:
        key = (config.secret("payload_key") or "").strip()
        if not re.fullmatch(r"[0-9a-fA-F]{64}", key):
            raise Unusable(
                "[temporal] needs a payload_key (or payload_key_env, or payload_key_file) of 64 hex digits, "
                "the same on the bot and its workers. To make one: openssl rand -hex 32"
            )
        self._key = bytes.fromhex(key)

    def seal(self, place: str, data: bytes) -> bytes:
        """It opens only for the same `place`, so nobody can submit a copy as another run."""
        nonce = os.urandom(_NONCE_BYTES)
        cipher = AES.new(self._key, AES.MODE_GCM, nonce=nonce)
        cipher.update(place.encode())
        return b"".join([nonce, *cipher.encrypt_and_digest(data)])

    def open(self, place: str, sealed: bytes) -> bytes:
        try:
            cipher = AES.new(self._key, AES.MODE_GCM, nonce=sealed[:_NONCE_BYTES])
            cipher.update(place.encode())
            return cipher.decrypt_and_verify(sealed[_NONCE_BYTES:-_TAG_BYTES], sealed[-_TAG_BYTES:])
        except ValueError:
            raise Unreadable("the bot and a worker have different payload keys. Give them the same") from None
