"""What the first release stored stays a baseline, though pages are now read in another way."""

import json
import zlib
from base64 import b64encode

import pytest

from runner.kinds.watch.seen import digest_of
from runner.web.document import json_text
from tests.runner.kinds.watch.test_feeds import json_feed
from tests.runner.kinds.watch.watching import priced, product
from tests.runner.web.website import feed, page


def released(form, text=None, **fields):
    stored = {"form": form, "source": "other", "url": "", "conditions": {}, "digest": digest_of(text or "")}
    stored |= {"text": text, "sketch": [], "items": [], "held": False} | fields
    return b64encode(zlib.compress(json.dumps(stored).encode())).decode()


@pytest.mark.parametrize(("state", "said"), [("Open", None), ("Shut", "Changed: Open → Shut")])
async def test_text_that_no_longer_counts_is_no_change_and_hides_none(watching, state, said):
    watch = watching(select="p")
    watch.seen = released("page", "Open\nLoading")
    html = page(f"<p>{state}</p><p class=off>Loading</p>", head="<style>.off{display:none}</style>")
    assert await watch.says(html) == said
    assert await watch.says(html + " ") is None


async def test_a_price_that_is_now_watched_too_is_no_change_until_it_changes(watching):
    watch = watching()
    watch.seen = released("page", "Card\nA card")
    assert await watch.says(priced("A card", product({"price": 79}))) is None
    assert await watch.says(priced("A card", product({"price": 69}))) == "Changed: 79 EUR → 69 EUR"


@pytest.mark.parametrize(
    ("text", "said"), [("Available", None), ("Unavailable", "It now contains “available”")]
)
async def test_a_condition_rings_again_only_if_it_never_truly_held(watching, text, said):
    watch = watching(contains="available")
    watch.seen = released("page", text, held=True)
    assert await watch.says(page("<p>Available</p>")) == said


async def test_a_feeds_items_stay_known(watching):
    watch = watching()
    watch.seen = released("feed", items=[digest_of(id)[:10] for id in ("Two", "One")])
    assert await watch.says(feed("Three", "Two")) == "1 new item: Three"
    assert await watch.says(feed("Three", "Two", "One")) is None


async def test_a_json_feed_that_was_watched_as_json_tells_only_of_new_items(watching):
    watch = watching()
    watch.seen = released("json", json_text(json.loads(json_feed("One")), for_diff=True))
    assert await watch.says(json_feed("Two", "One")) == "1 new item: Two"
