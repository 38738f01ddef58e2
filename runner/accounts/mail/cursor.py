"""How far a job has read each of its mailboxes. The scheduler keeps this for it, as one opaque text."""

import hashlib
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from runner.config import Mailbox


@dataclass(frozen=True, slots=True, kw_only=True)
class Cursor:
    folder: str  # a digest: the config may come to mean another by the same name
    validity: int = 0  # the folder's UIDVALIDITY
    uid: int = 0  # all up to this is dealt with
    # Up to this UID the messages were there when the numbering began, so their number does not make them new.
    sift_to: int = 0
    arrived: float  # none that came before this is still owed
    marks: tuple[str, ...] = ()  # of the latest that were given, oldest first


_CURSORS = TypeAdapter(dict[str, Cursor])


def folder_of(mailbox: Mailbox) -> str:
    """Without the host: an account that moves to another server is only renumbered."""
    return hashlib.sha256(repr((mailbox.user, mailbox.folder)).encode()).hexdigest()[:12]


def unpacked(seen: str | None) -> dict[str, Cursor]:
    """By mailbox. Damage reads as none: starting afresh beats failing for ever."""
    try:
        return _CURSORS.validate_json(seen or "{}")
    except ValidationError:
        return {}


def packed(cursors: dict[str, Cursor]) -> str:
    return _CURSORS.dump_json(cursors).decode()
