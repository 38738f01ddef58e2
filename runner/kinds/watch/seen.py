"""What one look hands to the next. It is stored after every look, so it stays small for any page."""

import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, field
from hashlib import sha256

from runner.kinds.watch.changes.noise import Spot
from runner.web.document import Form

EDITION = 2
MAX_KEPT_BYTES = 40_000  # of text, compressed


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen:
    form: Form
    source: str = ""  # digest of the whole answer: when it repeats, nothing needs parsing
    url: str = ""  # where `conditions` apply
    conditions: dict[str, str] = field(default_factory=dict)  # headers that ask "has it changed?"
    digest: str = ""  # of the watched text
    text: str | None = None  # that text, if it is small enough to keep
    sketch: list[int] = field(default_factory=list)  # else a sketch of its lines
    items: list[str] = field(default_factory=list)  # digests that a feed's items are known by, newest first
    held: bool = False  # whether the watch's condition was true
    edition: int = 1  # of the way in which `text` was read
    offer: str = ""  # a shop's price and stock, beside its text
    number: float | None = None  # for the plot on its page
    names: list[str] = field(default_factory=list)  # what a page is known by
    spots: list[Spot] = field(default_factory=list)  # what moves by itself
    noise_told: bool = False
    doubt_told: bool = False
    choices: list[str] = field(default_factory=list)  # a selector for each price last put to the owner

    def packed(self) -> str:
        return b64encode(zlib.compress(json.dumps(asdict(self), ensure_ascii=False).encode())).decode()

    @classmethod
    def unpacked(cls, packed: str) -> "Seen | None":
        """None if it is damaged or from another version: starting afresh beats failing for ever."""
        try:
            stored = json.loads(zlib.decompress(b64decode(packed)))
            return cls(**stored | {"spots": [Spot(**spot) for spot in stored.get("spots", ())]})
        except (ValueError, TypeError, AttributeError, zlib.error):
            return None


def digest_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def fits(text: str) -> bool:
    return len(text) < MAX_KEPT_BYTES * 10 and len(zlib.compress(text.encode())) <= MAX_KEPT_BYTES
