from hashlib import sha256

import pytest
from aiohttp import web
from markdown_it import MarkdownIt

from tests.runner.kinds.watch.watching import priced, product
from tests.runner.web.website import feed, page
from tests.support.programs import require


async def test_it_speaks_at_first_and_then_only_on_a_change(watching):
    watch = watching(select=".price")
    assert await watch.says(priced("649 €")) == "Sees now: 649 €"
    assert await watch.says(priced("649 €")) is None
    assert await watch.says(priced("\n 649   €") + "<p>An advert</p>") is None
    report = (await watch.look(priced("599 €"))).report
    assert report.startswith("Changed: 649 € → 599 €\n\n```diff\n- 649 €\n+ 599 €\n```")


@pytest.mark.parametrize(
    "prose", ["", "<p>A fast and quiet graphics card for games and for local models.</p>" * 9]
)
async def test_with_no_selector_it_takes_the_main_text(watching, prose):
    watch = watching()
    body = f"<main><h1>Card</h1><div><span>649 €</span></div>{prose}</main>"
    await watch.says(page(body))
    assert await watch.says(page(body).replace("Basket", "Basket (2)").replace("Imprint", "12:01")) is None
    assert await watch.says(page(body.replace("649", "599"))) == "Changed: 649 € → 599 €"


async def test_a_threshold_speaks_each_time_it_becomes_true(watching):
    watch = watching(select=".price", below=600)
    said = [await watch.says(priced(f"{price},00 €")) for price in ("1.299", 600, 599, 580, 700, 590)]
    now = "At {},00 €, it is now below 600"
    assert said == ["Sees now: 1.299,00 €", None, now.format(599), None, None, now.format(590)]


async def test_the_first_look_says_that_a_condition_holds_already(watching):
    watch = watching(select=".price", above=100, below=600)
    assert await watch.says(priced("$599")) == "It is already above 100 and below 600: $599"
    assert await watch.says(priced("$598")) is None


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"contains": "in  STOCK"}, "It now contains “in STOCK”"),
        ({"lacks": "sold out"}, "It now lacks “sold out”"),
    ],
)
async def test_a_phrase_is_found_on_a_button_but_not_in_hidden_text(watching, options, said):
    watch = watching(**options)
    shop = "<h1>Card</h1><p hidden>In stock, sold out</p><button>{}</button>"
    assert (await watch.says(page(shop.format("Sold out")))).startswith("Sees now")
    assert await watch.says(page(shop.format("In&nbsp;stock"))) == said


@pytest.mark.parametrize(
    ("structured", "sight"),
    [
        (product({"price": "649.90"}), "649.90 EUR"),
        ({"@graph": [{"@type": "WebSite"}, product({"lowPrice": 649}), product({"price": 5})]}, "649 EUR"),
        ([product({"price": 700}, {"price": 649}, {"price": 0})], "from 649 EUR"),
        (product({"price": "1.299,00"}) | {"isRelatedTo": product({"price": 5})}, "1299 EUR"),
        (
            product({"priceSpecification": [{"price": 900, "priceType": "ListPrice"}, {"price": 649}]}),
            "649 EUR",
        ),
    ],
)
async def test_a_threshold_with_no_selector_takes_the_structured_price(watching, structured, sight):
    watch = watching(below=600)
    assert await watch.says(priced("?", structured)) == f"Sees now: {sight}"
    assert await watch.says(priced("?", product({"price": 599}))) == "At 599 EUR, it is now below 600"


@pytest.mark.parametrize(
    "price", ["<del>$699</del> $599.99", "$599<sup>99</sup>", "$<b>599</b>\n<i class=cents>99</i>"]
)
async def test_former_prices_and_raised_cents_do_not_mislead(watching, price):
    assert (
        await watching(select=".price", below=600).says(priced(price)) == "It is already below 600: $599.99"
    )


async def test_an_ambiguous_price_is_named_and_never_guessed(watching):
    doubt = "ambiguous: it may mean 1.299 or 1299"
    assert doubt in (await watching(select=".price", below=600).look(priced("1.299 €"))).reason
    assert doubt in (await watching(select=".price", below=2000).look(priced("1.299 €"))).report
    settled = await watching(select=".price", below=600).look(priced("1.299 €", product({"price": 1299})))
    assert settled.report.startswith("Sees now")
    assert "ambiguous" not in settled.report


async def test_json_is_narrowed_by_path_and_its_numbers_are_exact(watching):
    watch = watching(json="fuel.price", below=1.7)
    assert await watch.says('{"fuel": {"price": 1.799}}') == "Sees now: 1.799"
    assert await watch.says('{"fuel": {"price": "1.699"}}') == "At 1.699, it is now below 1.7"
    assert "matches nothing. Its keys are error" in (await watch.look('{"error": "quota"}')).reason
    assert "not valid JSON" in (await watch.look(page("Oops"))).reason


async def test_the_order_of_json_keys_is_no_change(watching):
    watch = watching()
    await watch.says('{"a": 1, "b": "\\ud800"}')
    assert await watch.says('{"b":"\\ud800","a":1}') is None
    assert await watch.says('{"b":"\\ud800","a":2}') == 'Changed: "a": 1 → "a": 2'


async def test_a_feed_reports_each_item_once(watching, site):
    watch = watching()
    assert await watch.says(feed("One", "Two")) == "Sees now: a feed of 2 items"
    assert await watch.says(feed("Two")) is None
    report = (await watch.look(feed("Three", "Two", "One"))).report
    assert report == f"1 new item: Three\n\n- “Three” [shop.test]({site.url('/posts/5')})"
    assert "a page in place of a feed" in (await watch.look(page("Back soon"))).reason


async def test_a_phrase_chooses_among_new_items(watching):
    watch = watching(contains="release")
    await watch.says(feed("Release 1"))
    assert await watch.says(feed("Chat", "Release 1")) is None
    assert await watch.says(feed("Release 2", "More chat", "Chat")) == "1 new item: Release 2"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"body": priced("Oops"), "status": 503}, "503 Service Unavailable"),
        ({"body": page("<p class=price>Wait</p>", title="Just a moment...")}, "bot check"),
        ({"body": page("<p>A new design</p>")}, "select=.price matches nothing"),
        ({"body": ""}, "select=.price matches nothing"),
    ],
)
async def test_a_failed_look_is_no_change(watching, answer, cause):
    watch = watching(select=".price", lacks="sold out")
    await watch.says(priced("Sold out"))
    assert cause in (await watch.look(**answer)).reason
    assert await watch.says(priced("Sold out")) is None


async def test_it_asks_conditionally_and_an_unreported_change_stays_pending(watching, site):
    version, statuses = "one", []

    async def respond(request):
        statuses.append(304 if request.headers.get("If-None-Match") == f'"{version}"' else 200)
        return web.Response(text=version, status=statuses[-1], headers={"ETag": f'"{version}"'})

    site.pages["/"] = respond
    watch = watching(select="body")
    await watch.says()
    assert [await watch.says(), await watch.says()] == [None, None]
    version, committed = "two", watch.seen
    assert await watch.says() == "Changed: one → two"
    watch.seen = committed
    assert await watch.says() == "Changed: one → two"
    assert statuses == [200, 304, 304, 200, 200]


async def test_a_date_is_trusted_only_once_its_second_is_over(watching, site):
    then, later = "Fri, 01 Jan 2027 10:00:00 GMT", "Fri, 01 Jan 2027 10:05:00 GMT"
    watch = watching(select="body")
    for now in (then, later, later):
        await watch.says("same", Last_Modified=then, Date=now)
    assert [request.headers.get("If-Modified-Since") for request in site.requests] == [None, None, then]


async def test_a_guest_cannot_watch_this_machine(watching, site):
    assert "private network" in (await watching(operator=False).look("inside")).reason
    assert not site.requests


async def test_a_change_deep_in_a_long_line_is_shown(watching):
    watch = watching()
    await watch.says("word " * 500 + "costs 5 today")
    assert await watch.says("word " * 500 + "costs 6 today") == (
        "Changed: …word word costs 5 today → …word word costs 6 today"
    )


async def test_a_changed_line_is_found_in_ten_megabytes_with_little_kept(watching):
    lines = [sha256(str(number).encode()).hexdigest() * 2 for number in range(80_000)]
    watch = watching()
    await watch.says("\n".join(lines))
    assert len(watch.seen) < 64_000
    lines[54_321] = "The new line"
    assert await watch.says("\n".join(lines)) == "Changed: The new line"


async def test_web_text_stays_text_and_secrets_stay_masked(watching):
    watch = watching()
    first = await watch.look("![a](http://a.test/) <b>*x*</b>\n```\n# Title", kind="text/plain")
    second = await watch.look("[a](http://a.test/) hunter_2_secret\n```\n<img src=x>", kind="text/plain")
    for ending in (first, second):
        html = MarkdownIt().render(ending.report)
        assert not any(tag in html for tag in ("<img", "<b>", "<em>", "<h1", 'href="http://a.test', "hunter"))


async def test_a_command_is_watched_like_a_page(watching):
    require("bwrap")
    watch = watching(url=None, cmd="cat load", above=1.5)
    load = watch.run.workspace / "load"
    assert "No such file" in (await watch.look()).reason
    load.write_text("1.250\n")
    assert await watch.says() == "Sees now: 1.250"
    load.write_text("1.750\n")
    assert await watch.says() == "At 1.750, it is now above 1.5"


async def test_a_command_that_prints_nothing_has_an_answer_too(watching):
    require("bwrap")
    watch = watching(url=None, cmd="ls")
    assert await watch.says() == "Sees now: nothing"
    (watch.run.workspace / "done").touch()
    assert await watch.says() == "Added: done"


async def test_an_unreadable_last_look_starts_afresh_and_says_so(watching):
    watch = watching()
    watch.seen = "damaged"
    assert await watch.says("one") == "Sees now: one"


@pytest.mark.parametrize(
    "html", ["<title>T</title><main>{}</main>", "<html><body><p>Hi</p></body></html><p>{}"]
)
async def test_what_a_browser_shows_of_a_sloppy_page_is_watched(watching, html):
    watch = watching()
    await watch.says(html.format("Open"))
    assert await watch.says(html.format("Shut")) == "Changed: Open → Shut"
