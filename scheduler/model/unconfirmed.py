"""What a report says, or rests on, that could not be confirmed: the items of a run's `unverified`."""

import re
from collections.abc import Sequence

from runner.spec import RunResult


def is_sentence(item: str) -> bool:
    """An item is a sentence about the report, or else a bare part of it: a link, figure, date or quotation."""
    return item.endswith(".") and " " in item


def inherited(items: Sequence[str], result: RunResult) -> tuple[str, ...]:
    """Those of an earlier report that also hold for a report made from it. In doubt, an item holds."""
    whole = result.report_chars <= len(result.excerpt)
    return tuple(item for item in items if is_sentence(item) or not whole or _repeats(result.excerpt, item))


def _repeats(report: str, item: str) -> bool:
    """Whatever its case and punctuation, but not as a part of a longer number."""
    spelled = r"[\W_]{0,5}".join(filter(str.isalnum, item.casefold()))
    return bool(re.search(rf"(?<!\d){spelled}(?!\d)", report.casefold()))
