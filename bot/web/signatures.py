"""Checking a webhook's token, or its signature as its body streams in."""

import base64
import hmac
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from bot.web.bodies import Rejected
from commands.webhooks.senders import SECRET_PREFIX

TOLERANCE_MINUTES = 5
_FORGE_HEADERS = ("X-Hub-Signature-256", "X-Forgejo-Signature", "X-Gitea-Signature")
_WRONG = (
    "The signature is missing or wrong. Send webhook-id, webhook-timestamp and webhook-signature as "
    "Standard Webhooks has them, or X-Hub-Signature-256 as GitHub does, under the job's secret. "
    "For a sender that cannot sign, give the job auth=token."
)
_WRONG_TOKEN = (
    "The token is missing or wrong. Send the job's secret as Authorization: Bearer SECRET, "
    "as the password of basic auth, or as X-Gitlab-Token."
)


class ForgeSignature:
    """GitHub's, Gitea's and Forgejo's. It covers the body alone."""

    signed_id = ""

    def __init__(self, headers: Mapping[str, str], secret: str) -> None:
        self._key = secret.encode()
        self._claimed = next(filter(None, map(headers.get, _FORGE_HEADERS)), "")
        self.mac = hmac.new(self._key, digestmod="sha256")

    def check(self, content: bytes | None, now: float) -> None:
        # Of a form, GitHub signs the body as sent; Gitea and Forgejo sign the JSON inside it.
        digests = [self.mac.digest(), *([hmac.digest(self._key, content, "sha256")] if content else [])]
        claimed = self._claimed.strip().lower().removeprefix("sha256=")
        if not self._key or not any(_same(digest.hex(), claimed) for digest in digests):
            raise Rejected(401, _WRONG)


class StandardSignature:
    """That of Standard Webhooks. It also covers the event's id and the time, so it cannot be replayed."""

    def __init__(self, headers: Mapping[str, str], secret: str) -> None:
        self._key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
        self._claimed = headers["webhook-signature"].split()  # several, while a sender changes its secret
        self.signed_id, self._time = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
        prefix = f"{self.signed_id}.{self._time}.".encode(errors="surrogateescape")
        self.mac = hmac.new(self._key, prefix, "sha256")

    def check(self, content: bytes | None, now: float) -> None:
        right = f"v1,{base64.b64encode(self.mac.digest()).decode()}"
        if not (self._key and self.signed_id and any(_same(right, each) for each in self._claimed)):
            raise Rejected(401, _WRONG)
        if not re.fullmatch("[0-9]{1,12}", self._time) or abs(int(self._time) - now) > TOLERANCE_MINUTES * 60:
            raise Rejected(
                401,
                f"webhook-timestamp must be within {TOLERANCE_MINUTES} minutes of {now:.0f}, in seconds. "
                "Check the sender's clock, and sign each try afresh.",
            )


Signature = ForgeSignature | StandardSignature


def signature_in(headers: Mapping[str, str], secret: str, *, takes_token: bool) -> Signature | None:
    """The signature that is still to be checked, or None if a token has settled it."""
    if takes_token and secret and any(_same(secret, token) for token in _tokens(headers)):
        return None
    if "webhook-signature" in headers:
        return StandardSignature(headers, secret)
    if takes_token and not any(name in headers for name in _FORGE_HEADERS):
        raise Rejected(401, _WRONG_TOKEN)
    return ForgeSignature(headers, secret)


def _tokens(headers: Mapping[str, str]) -> Iterator[str]:
    yield headers.get("X-Gitlab-Token", "").strip()
    scheme, _, credentials = headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield credentials.strip()
    elif scheme.lower() == "basic":
        with suppress(ValueError):
            yield base64.b64decode(credentials).partition(b":")[2].decode()


def _same(right: str, claimed: str) -> bool:
    return hmac.compare_digest(right.encode(), claimed.encode(errors="replace"))
