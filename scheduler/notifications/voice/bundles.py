"""One message in place of many."""

import re
from collections.abc import Sequence

from scheduler.model.message import Message, Purpose
from scheduler.notifications.voice.common import some_names
from scheduler.notifications.words import plural, series

WHOLE_BUNDLE_CHARS = 6_000
LINES_SHOWN = 60
_TITLE = re.compile(r"\*\*.+?\*\*")


def one_cause(alerts: Sequence[Message], names: Sequence[str]) -> str:
    """The first alert speaks for all, so that the lock screen still says what happened."""
    first = alerts[0].body
    if len(names) == 1:
        return f"{first}\n\nThat happened {len(alerts)} times."
    first = _TITLE.sub(rf"\g<0> (and {len(names) - 1:,} more)", first, count=1)
    return f"{first}\n\nAll {plural(len(names), 'job')}: {some_names(sorted(names))}"


def after_quiet(messages: Sequence[Message], names: Sequence[str]) -> str:
    alerts = [message for message in messages if message.purpose is Purpose.ALERT]
    reports = [message for message in messages if message.purpose is not Purpose.ALERT]
    mended = sum(message.recovery for message in alerts)
    doubted = sum(message.unconfirmed for message in reports)
    numbers = {
        "alert": len(alerts) - mended,
        "recovery": mended,
        "unconfirmed report": doubted,
        "report": len(reports) - doubted,
    }
    counts = [plural(number, noun) for noun, number in numbers.items() if number]
    heading = f"🌅 From your quiet hours: {series(counts)}"
    if names:
        heading += f" · {some_names(sorted(names))}"
    ordered = alerts + sorted(reports, key=lambda message: not message.unconfirmed)
    if sum(len(message.body) for message in ordered) <= WHOLE_BUNDLE_CHARS:
        return "\n\n".join([heading, *map(_whole, ordered)])
    lines = [_first_line(message) for message in ordered[:LINES_SHOWN]]
    if len(ordered) > LINES_SHOWN:
        lines.append(f"And {len(ordered) - LINES_SHOWN:,} more: `runs`")
    return "\n\n".join([heading, *lines])


def _whole(message: Message) -> str:
    return f"{message.body} · `report {message.run_id}`" if message.has_more else message.body


def _first_line(message: Message) -> str:
    line = message.body.partition("\n")[0]
    return f"{line} · `report {message.run_id}`" if message.run_id else line
