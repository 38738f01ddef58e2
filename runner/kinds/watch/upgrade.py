"""A last look that was stored by an earlier way of reading, made fit to compare with today's."""

from dataclasses import replace

from runner.kinds.watch.changes.diff import compare, keeping
from runner.kinds.watch.changes.noise import ageless
from runner.kinds.watch.conditions import described, phrases_hold
from runner.kinds.watch.options import has_noise, xpath_of
from runner.kinds.watch.reading import Reading
from runner.kinds.watch.seen import Seen, digest_of
from runner.spec import RunOptions
from runner.web.document import Document, json_text
from runner.web.feed import Item
from runner.web.page import Page, text_of


def brought_up(last: Seen, document: Document, reading: Reading, options: RunOptions) -> Seen:
    if described(options):
        # "Unavailable" may have passed for "available", which would keep the real thing from being news.
        return replace(last, held=last.held and (last.text is None or phrases_hold(options, last.text)))
    if document.is_calendar and last.source == digest_of(document.text):  # it was compared as raw text
        return keeping(replace(last, text=None), reading.text)
    if last.form != "page":
        return last
    unstyled = _unstyled(Page(document.text, document.url), options)
    if last.source == digest_of(document.text) or last.digest == digest_of(unstyled):
        return keeping(replace(last, text=None), reading.text)
    if last.text is None:
        return last
    # Where the two ways of reading differ on today's page, the page has not changed.
    same = ageless if has_noise(options) else str
    then, now = unstyled.splitlines(), reading.text.splitlines()
    dropped, gained = set(map(same, then)) - set(map(same, now)), set(now) - set(then)
    stored = [line for line in last.text.splitlines() if same(line) not in dropped]
    changed = list(map(same, last.text.splitlines())) != list(map(same, then))
    return keeping(last, "\n".join([*stored, *sorted(gained)]) if changed else reading.text)


def with_items(last: Seen, document: Document, items: list[Item]) -> Seen:
    """A JSON Feed that was watched as JSON has seen the items whose ids its text held."""
    if last.form == "feed":
        return last
    added = set(compare(last, json_text(document.json(), for_diff=True)).added)
    known = (
        item
        for item in items
        if added.isdisjoint({f'"id": {json_text([item.id])[1:-1]}', f'"id": {item.id}'})
    )
    return replace(last, items=[digest_of(item.id)[:10] for item in known])


def _unstyled(page: Page, options: RunOptions) -> str:
    if options.select:
        return "\n".join(filter(None, map(text_of, page.root.xpath(xpath_of(options.select)))))
    return page.main_text()
