import pytest

from runner.kinds.watch.phrases import affirms
from tests.runner.web.website import page


@pytest.mark.parametrize(
    ("text", "phrase", "said"),
    [
        ("Unavailable", "available", False),
        ("It isn’t yet available", "available", False),
        ("No longer in stock", "in stock", False),
        ("No tickets available", "available", False),
        ("Email me when back in stock", "in stock", False),
        ("Nicht mehr verfügbar", "verfügbar", False),
        ("Only 150 left", "50", False),
        ("Red: not available. Blue: available", "available", True),
        ("Why not\nAvailable today", "available", True),
        ("Not available", "not available", True),
        ("Two new releases", "release", True),
        ("TypeError: x", "error", True),
        ("GitHub is down", "github", True),
        ("本商品は在庫ありです", "在庫あり", True),
        ("In\nstock", "in stock", True),
    ],
)
def test_a_phrase_counts_as_words_of_its_own_that_are_not_denied(text, phrase, said):
    assert affirms(text, phrase) is said


@pytest.mark.parametrize(
    ("style", "attributes", "shows"),
    [
        ("", "style='VISIBILITY: hidden'", False),
        ("", "class=d-none", False),
        ("", "class='hidden md:block'", True),
        ("main > .a, .z {display:none}", "class=a", False),
        ("aside .a {display:none}", "class=a", True),
        (".a.b {display:block} .a {display:none}", "class='a b'", True),
        (".a {display:none !important}", "class=a style=display:block", False),
        ("@media (max-width: 600px) {.a {display:none}}", "class=a", True),
        ("@media screen and (min-width: 600px) {.a {display:none}}", "class=a", False),
        ("@media print {.a {display:none}}", "class=a", True),
        (".a::before, .a:hover, .a[ {display:none}", "class=a", True),
        ("body {display:none}", "", True),
    ],
)
async def test_text_counts_if_the_pages_styles_show_it(watching, style, attributes, shows):
    html = page(f"<main><h1>Tent</h1><p {attributes}>In stock</p></main>", head=f"<style>{style}</style>")
    assert (await watching(contains="in stock").says(html)).startswith("It already") is shows


def tent(state, banner=""):
    return page(f"{banner}<h1>Tent</h1><p>{state}</p><p>Sleeps three, and packs small.</p>", title="Tent")


@pytest.mark.parametrize(
    "wall",
    [
        page("<h1>Are you a robot?</h1>", title="Tent"),
        page("<h1>Your choice</h1>" + "<p>We and our 800 partners store cookies.</p>" * 40, title="Tent"),
        page("<p>Down for some maintenance.</p>", title="Tent"),
        page("<h1>Hetkinen</h1><p>Palaamme pian.</p>", title="Kauppa"),
    ],
    ids=["bot check", "cookies", "maintenance", "another language"],
)
async def test_a_page_in_place_of_the_real_one_lacks_nothing(watching, wall):
    watch = watching(lacks="sold out")
    await watch.says(tent("Sold out"))
    assert "The site shows" in (await watch.look(wall)).reason
    assert await watch.says(tent("Sold out")) is None
    assert await watch.says(tent("Buy", "<p>We use cookies.</p>")) == "It now lacks “sold out”"


async def test_a_notice_that_is_awaited_is_no_wall(watching):
    watch = watching(contains="maintenance")
    await watch.says(page("<h1>All is well</h1>"))
    assert await watch.says(page("<h1>Planned maintenance</h1>")) == "It now contains “maintenance”"


@pytest.mark.parametrize(
    ("text", "phrase", "affirmed"),
    [
        ("0 tickets available", "available", False),
        ("10 tickets available", "available", True),
        ("Version 2.0 available", "available", True),
        ("Back in stock soon", "in stock", False),
        ("Available soon", "available soon", True),
        ("Available: no", "available", False),
        ("Available: now", "available", True),
        ("SOLD-OUT", "sold out", True),
    ],
)
def test_a_count_of_none_or_a_promise_denies_and_a_hyphen_is_a_space(text, phrase, affirmed):
    assert affirms(text, phrase) is affirmed
