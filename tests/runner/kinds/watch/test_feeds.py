import json

import pytest

from runner.kinds.watch.changes.items import new_items
from runner.kinds.watch.seen import Seen
from runner.web.feed import Item


def items(text):
    """Each word is an item's id, title, link and date, a character each."""
    return [Item(*word, summary="") for word in text.split()]


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        ("xAa1 xBb2", "xCc3 xAa1 xBb2", "C"),  # one id for all
        ("xAa1", "xBb2", "B"),
        ("xAa1 xBa1", "xCa1 xAa1 xBa1", "C"),
        ("pAa1 qBb2", "rAa1 sBb2", ""),  # new ids
        ("pAa1 qBb2", "tCc3 rAa3 sBb3", "C"),  # and new dates
        ("pAa1 qBb2", "rAc1 sBd2", ""),  # and new links
        ("pAa1 qBb2", "pZa5 qBb2", ""),  # an edit
        ("pAa1", "qAa2", "A"),  # the same warning on another day
        ("pAa1", "qAa1 pAa1", "A"),
    ],
)
def test_an_item_is_new_whatever_the_feed_does_with_ids(before, now, new):
    _, known = new_items(items(before), None)
    found, known = new_items(items(now), Seen(form="feed", items=known))
    assert "".join(item.title for item in found) == new
    assert new_items(items(now), Seen(form="feed", items=known))[0] == []


def json_feed(*titles):
    entries = [{"id": title.lower(), "title": title, "content_html": "<p>Text</p>"} for title in titles]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": entries})


async def test_a_json_feed_is_a_feed_unless_a_path_is_given(watching):
    watch = watching()
    assert await watch.says(json_feed("Two", "One")) == "Sees now: a feed of 2 items"
    assert await watch.says(json_feed("Two")) is None
    assert await watch.says(json_feed("Three", "Two")) == "1 new item: Three"
    assert await watching(json="items[0].title").says(json_feed("One")) == "Sees now: One"
