"""What goes into the command core beside the text, and what comes out."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from commands.grammar.mistake import Unclear
from scheduler.model.message import Attachment
from scheduler.model.refusal import Refusal


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    user: str
    room: str | None = None  # None at the CLI and the API
    sent_at: float | None = None  # `in 20m` counts from here; None is now
    folder: str | None = None  # the CLI's working folder. Only the CLI may name a file on this machine.
    via_api: bool = False
    workspaces: frozenset[str] | None = None  # an API token's; None is no limit
    reads_data: bool = True  # if not, a reply may leave out data that is long: it has a row for each job
    may_write: bool = False  # in those workspaces


@dataclass(frozen=True, slots=True, kw_only=True)
class Heard:
    """A chat message from a listed user, on a device that is obeyed."""

    event: str
    user: str
    room: str
    sent_at: float
    text: str = ""
    reply_to: str | None = None  # the event it replies to; in a thread, the one before it
    thread: str | None = None  # its thread's root
    replaces: str | None = None  # the event it is an edit of; `text` is then the new text
    attachment: Attachment | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """`text` is markdown for people, and `data` is JSON for programs."""

    text: str
    data: dict[str, Any] = field(default_factory=dict)
    job_id: str | None = None  # what a command sent in reply to this one is about
    run_id: str | None = None
    progress: bool = False
    has_more: bool = False
    attachment: Attachment | None = None
    offer: str | None = None
    choices: tuple[str, ...] = ()  # the commands that a refused one may have meant
    draft: str | None = None  # as a message's
    # Gives the fuller reply that is known a moment after the commit, for a caller who waits for it.
    completed: Callable[[], Awaitable["Reply"]] | None = None

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Reply":
        choices = tuple(reading.text for reading in refusal.readings) if isinstance(refusal, Unclear) else ()
        error = {"code": refusal.code, "message": refusal.message}
        return cls(refusal.message, {"error": error}, choices=choices)

    @property
    def refused(self) -> bool:
        return "error" in self.data
