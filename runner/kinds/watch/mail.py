"""One look at a watch's mailboxes. Its conditions choose among the new messages, as among a feed's items."""

import asyncio

from runner.accounts.lookup import mailbox_of
from runner.accounts.mail.arrivals import Arrivals, arrivals, from_now_on
from runner.accounts.mail.cursor import Cursor, packed, unpacked
from runner.accounts.mail.message import Message
from runner.accounts.mail.wording import entries, headline, opening
from runner.kinds.watch.conditions import described
from runner.kinds.watch.news import is_wanted
from runner.kinds.watch.wording import LINE_CHARS
from runner.run import Run
from runner.spec import EXCERPT_CHARS
from runner.words import code_block, inert, one_line, paragraphs, plural

PREVIEWED = 3


async def look_at_mail(run: Run) -> tuple[str, str]:
    """The report, empty if there is no news, and the next look's `seen`."""
    spec, known = run.spec, unpacked(run.spec.seen)
    cursors: dict[str, Cursor] = {}
    new: list[Message] = []
    earlier: list[Message] = []
    for name in spec.options.mail:
        found = await _arrivals(run, name, known.get(name))
        cursors[name] = from_now_on(found) if found.first else found.cursor
        (earlier if found.first else new).extend(_wanted(run, found))
    return _first_look(run, earlier) if spec.seen is None else _news(run, new), packed(cursors)


def _news(run: Run, new: list[Message]) -> str:
    if not new:
        return ""
    if run.spec.task:
        return _for_the_task(new, run.spec.tz)
    if len(new) == 1:
        said = _text(opening(new[0], 2 * LINE_CHARS), 2 * LINE_CHARS)
        return paragraphs(f"New mail from {_line(new[0])}", said)
    return paragraphs(f"{plural(len(new), 'new message')}: {_line(new[0])}, …", _bullets(new))


async def _arrivals(run: Run, name: str, cursor: Cursor | None) -> Arrivals:
    """A task gets only so much text. What does not fit waits for the next look."""
    mailbox, spec = mailbox_of(run, name), run.spec
    found = await asyncio.to_thread(arrivals, mailbox, cursor)
    room = EXCERPT_CHARS // 2 // len(spec.options.mail)
    for message in _wanted(run, found) if spec.task and not found.first else ():
        if (room := room - len(entries([message], spec.tz, 0)[0])) < 0:
            return await asyncio.to_thread(arrivals, mailbox, cursor, max(found.messages.index(message), 1))
    return found


def _wanted(run: Run, found: Arrivals) -> list[Message]:
    def whole(each: Message) -> str:
        return "\n".join([each.sender, each.subject, each.text, *(file.name for file in each.attachments)])

    return [each for each in found.messages if is_wanted(run.spec.options, whole(each))]


def _for_the_task(new: list[Message], tz: str) -> str:
    room = EXCERPT_CHARS // 2
    # Indenting makes a text of short lines longer.
    while len(report := code_block(paragraphs(headline(len(new)), *entries(new, tz, room)))) > EXCERPT_CHARS:
        if not (room := room // 2):
            break
    return report


def _first_look(run: Run, earlier: list[Message]) -> str:
    condition = described(run.spec.options)
    return paragraphs(
        f"Sees now: {plural(len(earlier), 'matching message' if condition else 'message')} in the last 24 hours",
        _bullets(earlier[-PREVIEWED:]),
        f"You will hear of each new message{condition and f' that {condition}'}.",
    )


def _bullets(messages: list[Message]) -> str:
    return "\n".join(f"- {_line(each)}" for each in messages)


def _line(message: Message) -> str:
    return f"{_text(message.sender_name, 60)}: “{_text(message.subject, LINE_CHARS)}”"


def _text(text: str, limit: int) -> str:
    """A stranger's link must not be one tap away."""
    return inert(one_line(text, limit))
