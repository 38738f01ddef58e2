"""What could not be confirmed in a report, in words."""

from collections.abc import Callable, Sequence

from runner.spec import is_sentence
from runner.words import inert, one_line
from scheduler.notifications.words import series

ITEMS_IN_BRIEF = 3
ITEM_CHARS_IN_BRIEF = 80


def doubts(items: Sequence[str], written: Callable[[str], str] = inert) -> str:
    """All of them, on one line. `written=str` gives plain text."""
    bare = [written(item) for item in items if not is_sentence(item)]
    not_found = [f"I could not find {series(bare, 'or')} in what it read."] if bare else []
    return " ".join([*not_found, *(written(item) for item in items if is_sentence(item))])


def brief_doubts(items: Sequence[str], written: Callable[[str], str] = inert) -> str:
    """For a lock screen or a list."""
    first = [
        item if is_sentence(item) else one_line(item, ITEM_CHARS_IN_BRIEF) for item in items[:ITEMS_IN_BRIEF]
    ]
    more = len(items) - len(first)
    return doubts(first, written) + (f" And {more} more." if more else "")
