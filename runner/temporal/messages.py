"""What a bot and its workers say to each other. Each message is a line of JSON, then any number of bytes."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from runner.spec import Outcome, Pin, Reverted, RunResult, RunSpec

# Temporal refuses a payload above 2 MB, and warns above 512 KB.
PIECE_BYTES = 500_000


class Unreadable(Exception):
    """The other side has another payload key, or another version of Nightbell."""


@dataclass(frozen=True, slots=True)
class Order:
    """Followed by the fire's journal, and then by the journal that a follow-up starts from."""

    spec: RunSpec
    journal_bytes: int
    lease_seconds: float


@dataclass(frozen=True, slots=True)
class Taken:
    worker: str
    lease_seconds: float


@dataclass(frozen=True, slots=True)
class Grown:
    """Followed by the journal's bytes from `offset` on."""

    offset: int
    tokens_in: int
    tokens_out: int
    priced_tokens: int = 0
    cost: float = 0


@dataclass(frozen=True, slots=True)
class FilePiece:
    """Followed by a piece of a file for the chat."""

    name: str
    last: bool


@dataclass(frozen=True, slots=True)
class EndedPiece:
    """Followed by a piece of an `Ended`, which can be longer than a payload."""

    last: bool


@dataclass(frozen=True, slots=True)
class Ended:
    """Followed by the report."""

    result: RunResult


@dataclass(frozen=True, slots=True)
class GivenUp:
    """The bot's last word. It takes the place of the worker's next entry, which is then refused."""

    outcome: Outcome
    reason: str


@dataclass(frozen=True, slots=True)
class Inquiry:
    about: Literal["presence", "resolve", "trouble", "waiting", "revert"]
    model: str | None = None
    pin: Pin | None = None
    job_id: str = ""
    fire_id: str = ""


@dataclass(frozen=True, slots=True)
class Answer:
    answered_by: str
    served: Pin | None = None
    trouble: str | None = None
    waiting: int | None = None
    reverted: Reverted | None = None


Message = Order | Taken | Grown | FilePiece | EndedPiece | Ended | GivenUp | Inquiry | Answer


# A field that this version does not know may be a restriction, so it is never ignored.
@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class _Head:
    message: Message


_HEAD = TypeAdapter(_Head)


def pack(message: Message, body: bytes = b"") -> bytes:
    return json.dumps(asdict(_Head(message))).encode() + b"\n" + body


def unpack(packed: bytes) -> tuple[Message, bytes]:
    head, _, body = packed.partition(b"\n")
    try:
        return _HEAD.validate_python(json.loads(head)).message, body
    except ValidationError:
        raise Unreadable(
            "the bot and a worker run different versions of Nightbell. Install the same"
        ) from None


def pieces(data: bytes) -> list[bytes]:
    return [data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES)]
