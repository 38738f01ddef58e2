"""What the outbox holds."""

import secrets
from dataclasses import dataclass, field
from enum import StrEnum

from runner.spec import SentFile

DAMAGED = "its row in the database is damaged"


class Purpose(StrEnum):
    REPLY = "reply"
    REPORT = "report"
    REMINDER = "reminder"
    ALERT = "alert"
    QUESTION = "question"


class Delivery(StrEnum):
    HELD = "held"  # by quiet hours, or to gather alerts with one cause
    PENDING = "pending"
    SENT = "sent"
    REFUSED = "refused"  # for good
    KEPT = "kept"  # never to be sent: there is no Matrix, it went into a bundle, or it came from a backup


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    text: str
    converted: bool = False  # from a PDF, or from an encoding that had to be guessed


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    id: str = field(default_factory=lambda: secrets.token_hex(12))  # also its transaction id
    purpose: Purpose
    user: str
    room: str | None = None  # None is the user's DM
    named_room: bool = False  # an operator chose this room, so others may read along
    body: str  # markdown, in part from models and the web
    job_id: str | None = None
    bundled_jobs: tuple[str, ...] = ()  # the ids of those whose messages it stands for
    run_id: str | None = None
    has_more: bool = False  # the run's report is longer than the head in `body`
    attachment: Attachment | None = None
    files: tuple[SentFile, ...] = ()  # of runs; each follows the text as an event of its own
    reply_to: str | None = None
    thread: str | None = None
    offer: str | None = None  # a command that runs when its user agrees
    choices: tuple[str, ...] = ()  # commands, of which its user may pick one
    draft: str | None = None  # what plain words asked for, which a reply may complete or correct
    progress: bool = False  # shows its run's progress by silent edits, until the run ends
    urgent: bool = False
    recovery: bool = False  # an alert that says that a trouble is over
    unconfirmed: bool = False  # a report with something in it that could not be confirmed
    in_the_clear: bool = False  # a fixed refusal, for a device that gets no keys
    cause: str | None = None  # alerts that share one are sent as one
    state: Delivery = Delivery.PENDING
    created_at: float = 0
    hold_until: float | None = None
    # Written before the first try, so that after a crash the sender knows where it may already be.
    tried_at: float | None = None
    tried_room: str | None = None
    tried_device: str | None = None
    error: str = ""

    @property
    def job_ids(self) -> tuple[str, ...]:
        return (self.job_id,) if self.job_id else self.bundled_jobs

    @property
    def damaged(self) -> bool:
        return self.error == DAMAGED

    @property
    def mentions_user(self) -> bool:
        return self.purpose in (Purpose.ALERT, Purpose.QUESTION)
