"""Which items of a feed are new. Ids help, but feeds share them between items, or make new ones each time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from runner.kinds.watch.seen import Seen, digest_of
from runner.web.feed import Item

MAX_FEED_ITEMS = 5_000


class _Mark(NamedTuple):
    """Digests by which an item is known again."""

    id: str
    title: str
    link: str
    date: str

    @classmethod
    def of(cls, item: Item) -> "_Mark":
        parts = (item.title, item.link, item.date or item.summary)
        return cls(digest_of(item.id)[:10], *(digest_of(part)[:6] for part in parts))


def new_items(items: list[Item], last: Seen | None) -> tuple[list[Item], list[str]]:
    """Those that `last` has not seen, and the next `Seen.items`."""
    listed = {_Mark.of(item): item for item in items}
    # An item may be known by its id alone.
    known = [_Mark(*[*each.split(), "", "", ""][:4]) for each in (last.items if last else ())]
    ids, known_ids = Counter(mark.id for mark in listed), {mark.id for mark in known}
    bare = {mark.id for mark in known if not mark.title}
    new = [mark for mark in listed if mark.id not in bare]
    unclaimed = dict.fromkeys(mark for mark in known if mark.title or mark.id not in ids)

    def claim(key: Callable[[_Mark], object]) -> None:
        """Each known item accounts for one listed item at most."""
        waiting = defaultdict(list)
        for mark in unclaimed:
            waiting[key(mark)].append(mark)
        for mark in new.copy():
            if key(mark) and waiting[key(mark)]:
                del unclaimed[waiting[key(mark)].pop(0)]
                new.remove(mark)

    claim(lambda mark: mark)
    claim(lambda mark: mark[1:])
    # An edit leaves something as it was. Under a shared id, it has to leave more.
    shared = {id for counts in (ids, Counter(mark.id for mark in known)) for id, n in counts.items() if n > 1}
    claim(lambda mark: (mark.id, mark.link, mark.date))
    claim(lambda mark: mark.id not in shared and (mark.id, mark.link))
    claim(lambda mark: mark.id not in shared and (mark.id, mark.title))
    claim(lambda mark: mark.id not in shared and (mark.id, mark.date))
    titles = {mark.title for mark in listed} & {mark.title for mark in known}
    if len(titles) > 1 and (known_ids.isdisjoint(ids) or len(ids) == 1):  # the ids tell nothing
        claim(lambda mark: (mark.title, mark.link))
        claim(lambda mark: (mark.title, mark.date))
    # Items that left the feed are remembered too, since they can come back.
    kept = [" ".join(mark).strip() for mark in (*listed, *unclaimed)]
    return [listed[mark] for mark in new], kept[:MAX_FEED_ITEMS]
