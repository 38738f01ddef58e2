"""What stays in doubt when a report is made from an unconfirmed one, which the other checks take for a source."""

import re
from datetime import datetime

from runner.kinds.agent.checks.confirming import unconfirmed
from runner.spec import RunSpec, is_sentence


def inherited(report: str, spec: RunSpec, now: datetime) -> list[str]:
    """The earlier items that hold for this report too, and what it says that rests on nothing but them."""
    parts = {item: _spelling(item) for item in spec.doubted if not is_sentence(item)}
    repeated = {item: spelling for item, spelling in parts.items() if spelling.search(report)}
    given = sound = [each.text for each in spec.data]
    for spelling in parts.values():
        sound = [spelling.sub("…", text) for text in sound]
    elsewhere = unconfirmed(report, [spec.task, *given], now)  # the run's own reads have to answer for those
    reworded = [
        found
        for found in unconfirmed(report, [spec.task, *sound], now)
        if found not in elsewhere and not any(spelling.search(found) for spelling in repeated.values())
    ]
    return [item for item in spec.doubted if is_sentence(item) or item in repeated] + reworded


def _spelling(item: str) -> re.Pattern[str]:
    """Whatever its case and punctuation, but not as a part of a longer number."""
    letters = r"[\W_]{0,5}".join(filter(str.isalnum, item)) or re.escape(item)
    return re.compile(rf"(?<!\d){letters}(?!\d)", re.IGNORECASE)
