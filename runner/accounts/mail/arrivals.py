"""What has arrived in a folder since a cursor, each message once. Everything here blocks."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from runner.accounts.mail.cursor import Cursor, folder_of
from runner.accounts.mail.imap import Envelope, Folder, examined
from runner.accounts.mail.message import Message, parsed
from runner.config import Mailbox
from runner.run import Failure

MOST_MESSAGES = 200  # for one fire; the others wait for the next
FIRST_FIRE_LOOKS_BACK = 86_400
MAX_BYTES = 40_000_000  # of one message, and of all that one fire takes whole
START_BYTES = 200_000  # of the others
MOST_MARKS = 500
_SLACK = 4 * 86_400  # IMAP searches by the day in any zone, and mail can be under way for days


@dataclass(frozen=True, slots=True)
class Arrivals:
    messages: list[Message]
    cursor: Cursor  # once they have been told
    waiting: int
    first: bool  # there was no cursor, so these are the last day's


def arrivals(mailbox: Mailbox, cursor: Cursor | None, most: int = MOST_MESSAGES) -> Arrivals:
    now, first = time.time(), cursor is None or cursor.folder != folder_of(mailbox)
    if cursor is None or first:
        cursor = Cursor(folder=folder_of(mailbox), arrived=now - FIRST_FIRE_LOOKS_BACK)
    with examined(mailbox) as folder:
        # A folder that comes back from a backup has its old validity, and gives out numbers again.
        if folder.validity != cursor.validity or folder.top < cursor.uid:
            cursor = replace(cursor, validity=folder.validity, uid=0, sift_to=folder.top)
        new = list(_new(folder, cursor))
        given, waiting = new[:most], new[most:]
        messages = _fetched(folder, given)
    cursor = replace(cursor, marks=(*cursor.marks, *(each.mark for each in given))[-MOST_MARKS:])
    if waiting:
        cursor = replace(cursor, uid=given[-1].uid)
    else:
        latest = min(max((each.arrived for each in given), default=0), now)
        cursor = replace(cursor, uid=folder.top, arrived=max(cursor.arrived, latest))
    return Arrivals(messages, cursor, len(waiting), first)


def from_now_on(found: Arrivals) -> Cursor:
    """For a first look, which owes nothing that was there before it."""
    cursor = found.cursor
    return replace(cursor, uid=cursor.sift_to, arrived=time.time()) if found.waiting else cursor


def one_message(mailbox: Mailbox, id: str) -> Message | None:
    uid = id.partition("-")[0]
    if not (uid.isascii() and uid.isdigit() and 0 < int(uid) < 2**32):
        return None
    with examined(mailbox) as folder:
        listed = [each for each in folder.envelopes([int(uid)]) if each.id == id]
        if listed and listed[0].size > MAX_BYTES:
            raise Failure(f"The message is larger than {MAX_BYTES // 10**6} MB, and cannot be opened.")
        return next(iter(_fetched(folder, listed)), None)


def _new(folder: Folder, cursor: Cursor) -> Iterator[Envelope]:
    known, since = set(cursor.marks), datetime.fromtimestamp(cursor.arrived - _SLACK, UTC).date()
    uids = folder.between(cursor.uid, cursor.sift_to, since)
    uids += folder.between(max(cursor.uid, cursor.sift_to), folder.top)
    for each in folder.envelopes(uids):
        if each.mark not in known and (each.uid > cursor.sift_to or each.arrived >= cursor.arrived):
            yield each


def _fetched(folder: Folder, envelopes: list[Envelope]) -> list[Message]:
    whole, room = [], MAX_BYTES
    for each in sorted(envelopes, key=lambda each: each.size):
        if (room := room - each.size) >= 0:
            whole.append(each.uid)
    cut = [each.uid for each in envelopes if each.uid not in whole]
    bodies = folder.bodies(whole, MAX_BYTES) | folder.bodies(cut, START_BYTES)
    return [
        parsed(bodies[each.uid], each.id, each.arrived, cut=each.uid in cut)
        for each in envelopes
        if each.uid in bodies
    ]
