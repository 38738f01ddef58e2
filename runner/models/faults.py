"""What an endpoint's error means: whose fault it is, and whether trying again can help."""

import json
import re
import time
from collections.abc import AsyncIterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto

DETAIL_CHARS = 200
MAX_ANSWER_BYTES = 8 * 2**20

_EMPTY_ACCOUNT = re.compile(
    r"insufficient.(quota|credits|balance)|credit balance|(any|no) credits"
    r"|specified (workspace )?API usage limit|spend(ing)?.limit|key limit exceeded|budget.(has been )?exceeded",
    re.I,
)
# LiteLLM looks up any key but its master key in a database, and says so if it has none.
_BAD_KEY = re.compile(r"(incorrect|invalid).api.key|no connected db", re.I)
_NOT_LOADED = re.compile(r"model is not loaded|no models loaded|failed to load model", re.I)
_MODERATED = re.compile(r"moderation|flagged", re.I)
_TOO_LONG = re.compile(
    r"context.?(size|length|window|limit)|prompt is too long|maximum (prompt|model) length|request.too.large",
    re.I,
)


class Cause(Enum):
    DOWN = auto()  # unreachable or overloaded: it may pass in seconds
    LOCKED = auto()  # a refused key or an empty account: it lasts until someone acts
    TOO_LONG = auto()
    BROKE = auto()  # the server failed on this request, and may not the next time
    REJECTED = auto()


@dataclass(frozen=True, slots=True)
class Fault:
    cause: Cause
    reason: str
    retry_after: float | None = None
    over_limit: bool = False  # of rate or credit, which a smaller request may still be within

    @property
    def may_be_outage(self) -> bool:
        """It is one if a request for one token fares no better. A proxy answers 500 for a dead back end."""
        return self.cause in (Cause.DOWN, Cause.LOCKED, Cause.BROKE)


def unreachable(address: str) -> Fault:
    return Fault(Cause.DOWN, f"{address} cannot be reached")


def too_large(address: str) -> Fault:
    limit = f"{MAX_ANSWER_BYTES >> 20} MB"
    return Fault(
        Cause.REJECTED, f"{address} sent an answer of over {limit}, which is the limit. See the server's log"
    )


def unusable(detail: str) -> Fault:
    return Fault(
        Cause.REJECTED, f"the request got no usable answer: {' '.join(detail.split())[:DETAIL_CHARS]}"
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait."""
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if (wait := float(headers.get(name, ""))) >= 0:
                return wait / in_a_second
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0)
    return None


async def read_within_limit(chunks: AsyncIterable[bytes]) -> bytes | None:
    """None as soon as the answer has grown past the limit."""
    content = bytearray()
    async for chunk in chunks:
        content += chunk
        if len(content) > MAX_ANSWER_BYTES:
            return None
    return bytes(content)


def fault_of(address: str, status: int, body: object, key: str | None) -> Fault:
    """Reads an error answer. Servers quote a key that they refuse, so `key` is taken out."""
    text = body if isinstance(body, str) else json.dumps(body)
    message = _message(body).replace(key, "***") if key else _message(body)
    detail = f"HTTP {status}: {' '.join(message.split())[:DETAIL_CHARS]}".rstrip(": .")
    if status == 402 or _EMPTY_ACCOUNT.search(text):
        return Fault(Cause.LOCKED, f"the account at {address} is out of credit ({detail})", over_limit=True)
    if status == 401 or _BAD_KEY.search(text):
        return Fault(Cause.LOCKED, f"{address} refuses its key (HTTP {status})")
    if status == 403 and not _MODERATED.search(text):
        return Fault(Cause.LOCKED, f"{address} does not allow the request ({detail})")
    if status == 413 or _TOO_LONG.search(text):
        return Fault(Cause.TOO_LONG, f"the prompt is too long for the model ({detail})")
    if status in (429, 502, 503, 529) or _NOT_LOADED.search(text):
        return Fault(Cause.DOWN, f"{address} is unavailable ({detail})", over_limit=status == 429)
    cause = Cause.BROKE if status >= 500 or status == 408 else Cause.REJECTED
    return Fault(cause, f"{address} answered with an error ({detail})")


def fault_in(address: str, status: int, body: object, key: str | None) -> Fault | None:
    """The fault in any answer. Some providers send theirs under status 200, with the real one inside."""
    if status != 200:
        return fault_of(address, status, body, key)
    if not isinstance(body, dict):
        return Fault(Cause.REJECTED, f"{address} does not answer like a model server. Check its base_url")
    error = body.get("error")
    match body:
        case {"choices": [{"error": late}]} if late:  # OpenRouter's, once the answer had begun
            error = late
    if error:
        code = error.get("code") if isinstance(error, dict) else None
        return fault_of(address, code if isinstance(code, int) else status, {"error": error}, key)
    return None


def _message(body: object) -> str:
    match body:
        case {"metadata": {"raw": str(cause)}}:  # OpenRouter's own message says only that a provider failed
            return _message(cause)
        case dict():
            return _message(body.get("error") or body.get("message") or body.get("detail"))
    return "" if body is None or str(body).lstrip().startswith("<") else str(body)
