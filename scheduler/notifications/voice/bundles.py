"""One message in place of many."""

import re
from collections.abc import Sequence

from scheduler.model.message import Message, Purpose
from scheduler.notifications.voice.common import some_names
from scheduler.notifications.words import plural, series

WHOLE_BUNDLE_CHARS = 6_000
AFTER_QUIET = "🌅 From your quiet hours"
BACKLOG = "📬 These could not be delivered sooner"
_TITLE = re.compile(r"\*\*.+?\*\*")


def one_cause(alerts: Sequence[Message], names: Sequence[str]) -> str:
    """The first alert speaks for all, so that the lock screen still says what happened."""
    first = alerts[0].body
    if len(names) == 1:
        return f"{first}\n\nThat happened {len(alerts)} times."
    first = _TITLE.sub(rf"\g<0> (and {len(names) - 1:,} more)", first, count=1)
    return f"{first}\n\nAll {plural(len(names), 'job')}: {some_names(sorted(names))}"


def of_many(opening: str, messages: Sequence[Message], names: Sequence[str]) -> str:
    """Every message is in it: whole, or if they are long, each report as its title and its link."""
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
    heading = f"{opening}: {series(counts)}"
    if names:
        heading += f" · {some_names(sorted(names))}"
    # Jobs with alerts come first, then those with doubts. Each job's messages keep their order.
    alerting = {message.job_id for message in alerts}
    doubtful = {message.job_id for message in reports if message.unconfirmed}
    ordered = sorted(messages, key=lambda each: (each.job_id not in alerting, each.job_id not in doubtful))
    short = sum(len(message.body) for message in ordered) <= WHOLE_BUNDLE_CHARS
    return "\n\n".join([heading, *map(_whole if short else _brief, ordered)])


def _whole(message: Message) -> str:
    return f"{message.body} · `report {message.run_id}`" if message.has_more else message.body


def _brief(message: Message) -> str:
    opening, *rest = message.body.split("\n\n")
    if message.purpose is not Purpose.REPORT or not message.run_id or not rest:
        return _whole(message)
    # The outbox puts the link last. Before it stands the warning of a deletion, if there was one.
    warnings = [each for each in rest[-2:-1] if each.startswith("⚠️")]
    return "\n".join([opening, *warnings, f"{rest[-1]} · `report {message.run_id}`"])
