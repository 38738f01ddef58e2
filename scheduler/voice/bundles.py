"""One message in place of many."""

from collections.abc import Sequence

from scheduler.message import Message, Purpose
from scheduler.voice.common import some_names
from scheduler.words import plural

WHOLE_BUNDLE_CHARS = 6_000
LINES_SHOWN = 60


def one_cause(alerts: Sequence[Message], names: Sequence[str]) -> str:
    symbol, _, first = alerts[0].body.partition(" ")
    if len(names) == 1:
        return f"{symbol} {first}\n\nThat happened {len(alerts)} times."
    return f"{symbol} The same for {plural(len(names), 'job')}: {some_names(sorted(names))}\n\n{first}"


def after_quiet(messages: Sequence[Message], names: Sequence[str]) -> str:
    alerts = [message for message in messages if message.purpose is Purpose.ALERT]
    reports = [message for message in messages if message.purpose is not Purpose.ALERT]
    counts = [plural(len(group), noun) for group, noun in ((alerts, "alert"), (reports, "report")) if group]
    heading = f"🌅 From your quiet hours: {' and '.join(counts)}"
    if names:
        heading += f" · {some_names(sorted(names))}"
    ordered = alerts + reports
    if sum(len(message.body) for message in ordered) <= WHOLE_BUNDLE_CHARS:
        return "\n\n---\n\n".join([heading, *map(_whole, ordered)])
    lines = [_first_line(message) for message in ordered[:LINES_SHOWN]]
    if len(ordered) > LINES_SHOWN:
        lines.append(f"And {len(ordered) - LINES_SHOWN:,} more: `runs`")
    return "\n\n".join([heading, *lines])


def _whole(message: Message) -> str:
    return f"{message.body} · `report {message.run_id}`" if message.has_more else message.body


def _first_line(message: Message) -> str:
    line = message.body.partition("\n")[0]
    return f"{line} · `report {message.run_id}`" if message.run_id else line
