"""Messages as a model reads them. A sender's lines are indented, so none can pass for another message."""

import re
from textwrap import indent

from runner.accounts.calendars.event import local
from runner.accounts.mail.arrivals import Arrivals
from runner.accounts.mail.message import Attachment, Message
from runner.run import Failure
from runner.web.document import Document
from runner.web.readable import readable
from runner.words import one_line, plural

TEXT_CHARS = 16_000  # for all the messages of a list
NO_MAIL = "No new mail."
_REPLY = re.compile(r"(?:\[[^\]]*\] *)?(?:re|aw|sv|antw|odp|res|r|ynt|回复|回覆) ?[:：]", re.I)


def headline(count: int, *, first: bool = False, waiting: int = 0) -> str:
    if not count:
        return "No mail in the last 24 hours." if first else NO_MAIL
    said = (
        f"{plural(count, 'message')} in the last 24 hours." if first else f"{plural(count, 'new message')}."
    )
    return f"{said} {waiting:,} more will come with the next fire." if waiting else said


def listing(found: Arrivals, tz: str) -> str:
    head = headline(len(found.messages), first=found.first, waiting=found.waiting)
    return "\n\n".join([head, *entries(found.messages, tz, TEXT_CHARS)])


def entries(messages: list[Message], tz: str, room: int) -> list[str]:
    chars = share(messages, room)
    return [
        "\n".join([*_head(each, tz), indent(opening(each, chars), "  ", bool)]).rstrip() for each in messages
    ]


def share(messages: list[Message], room: int = TEXT_CHARS) -> int:
    return room // max(len(messages), 4)


def opening(message: Message, chars: int) -> str:
    """A reply is given without what it quotes. In a forward, that is the news."""
    is_reply = _REPLY.match(message.subject)
    lines = [line for line in message.text.splitlines() if line and not (is_reply and line.startswith(">"))]
    text = "\n".join(lines) or message.text
    return text if len(text) <= chars and not message.cut else f"{text[:chars].rstrip()}… (cut)"


def in_full(message: Message, tz: str) -> str:
    links = ["Links:", *message.links] if message.links else []
    return "\n".join([*_head(message, tz), f"To: {message.to}", "", message.text, *links])


def attachment_text(attachment: Attachment, tz: str) -> str:
    try:
        document = Document.decode(attachment.body, attachment.content_type, "")
    except Failure:
        if attachment.body.lstrip().startswith(b"%PDF-"):
            raise
        raise Failure(f"{attachment.name} is no text, PDF or calendar, so it cannot be read.") from None
    return readable(document, tz)


def _head(message: Message, tz: str) -> list[str]:
    names = one_line(", ".join(each.name for each in message.attachments), 300)
    return [
        f"From: {message.sender}",
        f"Subject: {message.subject}",
        f"Arrived: {local(message.arrived, tz):%A %Y-%m-%d %H:%M}, id {message.id}",
        *([f"Attachments: {names}"] if names else []),
    ]
