from itertools import count, cycle

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.kinds.watch.changes.noise import ageless, moving_spots, steady
from tests.runner.web.website import feed, page

TIPS = ["Bring a towel", "Try the sauna", "Lockers take coins", "Lessons for children", "The café has soup"]


def pool(*lines):
    lines = ("The pool has six lanes and a slide.", *lines, "Tickets are sold at the door.")
    return page("<main><h1>Pool</h1>" + "".join(f"<p>{line}</p>" for line in lines) + "</main>")


def live(site, render):
    async def respond(request):
        return web.Response(text=render(), content_type="text/html")

    site.pages["/"] = respond


@pytest.mark.parametrize(
    "ages",
    [
        ("just now", "about an hour ago", "2h 5m ago", "yesterday"),
        ("vor 3 Minuten", "vor einer Stunde", "gestern"),
        ("il y a 2 heures", "hace 5 días", "3 ore fa", "5分前"),
    ],
)
def test_ages_are_all_alike(ages):
    assert len({ageless(f"Changed {age}.") for age in ages}) == 1


@pytest.mark.parametrize("text", ["Takes 25 minutes", "Ships in 3 days", "3 left", "Open today", "Chicago"])
def test_a_duration_is_no_age(text):
    assert ageless(text) == text


async def test_a_counter_and_a_teaser_are_ignored_and_news_beside_them_is_not(watching, site):
    visits, tips, state = count(998), cycle(TIPS), ["Lane 4 is open"]
    live(site, lambda: pool(f"{next(visits):,} visits, 28 degrees", *state, next(tips)))
    watch = watching()
    assert "ignores what moves by itself, such as “998 visits, 28 degrees”" in (await watch.look()).report
    assert [await watch.says() for _ in range(4)] == [None] * 4
    state.append("Closed on Monday")
    report = (await watch.look()).report
    assert "+ Closed on Monday" in report
    assert "visits" not in report
    assert "ignores" not in report
    assert await watch.says() is None
    state[0] = "Lane 5 is open"
    assert await watch.says() == "Changed: Lane 4 is open → Lane 5 is open"


async def test_a_figure_on_the_line_of_a_counter_still_counts(watching, site):
    visits, degrees = count(), [28]
    live(site, lambda: pool(f"{next(visits)} visits, {degrees[0]} degrees"))
    watch = watching()
    await watch.says()
    degrees[0] = 19
    assert "19 degrees" in await watch.says()


async def test_a_teaser_that_names_an_amount_is_still_a_teaser(watching, site):
    deals = cycle(["Goggles for 9 €", "A towel, 14 €", "Soap at 3 €"])
    live(site, lambda: pool("Open", next(deals)))
    watch = watching()
    await watch.says()
    assert [await watch.says(), await watch.says()] == [None, None]


async def test_noise_that_starts_later_does_not_ring(watching, site):
    watch, visits = watching(), count(6)
    await watch.says(pool("5 visits"))
    live(site, lambda: pool(f"{next(visits)} visits"))
    assert [await watch.says(), await watch.says()] == [None, None]


OLD, NEWER = ({"Last_Modified": f"Mon, 0{day} Jan 2024 10:00:00 GMT"} for day in (1, 8))


@pytest.mark.parametrize(
    ("options", "bodies", "headers", "fetches"),
    [
        ({}, [pool("Open"), pool("Open"), pool("Shut")], [{}] * 3, [2, 1, 2]),
        ({}, [pool("Open, 1 hour ago"), pool("Open, 2 hours ago")], [{}] * 2, [2, 1]),
        ({}, [pool("Open"), pool("Shut")], [OLD, NEWER], [1, 1]),
        ({}, [pool("Open"), pool("Shut")], [OLD, OLD], [1, 2]),
        ({}, [pool("Open")], [{"Last_Modified": "yesterday"}], [2]),
        ({}, [page("<p>Open</p>"), page("<p>Shut</p>")], [{}] * 2, [1, 1]),
        ({}, [feed("One"), feed("Two")], [{}] * 2, [1, 1]),
        ({"contains": "shut"}, [pool("Open"), pool("Shut")], [{}] * 2, [1, 1]),
    ],
    ids=["plain", "ages", "at rest", "wrongly dated", "badly dated", "one line", "feed", "condition"],
)
async def test_it_fetches_again_only_where_that_can_find_noise(
    watching, site, options, bodies, headers, fetches
):
    watch, counted = watching(**options), []
    for body, dated in zip(bodies, headers, strict=True):
        site.requests.clear()
        await watch.says(body, **dated)
        counted.append(len(site.requests))
    assert counted == fetches


@pytest.mark.parametrize("first", [True, False])
async def test_news_that_breaks_between_two_fetches_is_not_taken_for_noise(watching, site, first):
    watch = watching()
    if not first:
        await watch.says(pool("Open"))
    states = iter(["Full", *["Closed"] * 20])
    live(site, lambda: pool(next(states)))
    assert await watch.says()
    assert await watch.says() == "Changed: Full → Closed"


@pytest.mark.parametrize(("line", "options"), [("Gold: ${}", {}), ("{} minutes ago", {"select": "p"})])
async def test_prices_and_what_was_selected_are_never_noise(watching, site, line, options):
    numbers = count(2)
    live(site, lambda: pool(line.format(next(numbers))))
    watch = watching(**options)
    await watch.says()
    assert (await watch.says()).startswith("Changed")


@pytest.mark.parametrize("ignore", [".tip", "tip of the day"])
async def test_ignore_takes_a_selector_or_a_phrase(watching, ignore):
    watch = watching(ignore=(ignore,))
    await watch.says(pool("Open", "<b class=tip>Tip of the day: swim</b>"))
    assert await watch.says(pool("Open", "<b class=tip>Tip of the day: dive</b>")) is None
    assert await watch.says(pool("Shut", "<b class=tip>Tip of the day: run</b>")) == "Changed: Open → Shut"


async def test_ignore_drops_a_feeds_items(watching):
    watch = watching(ignore=("sponsored",))
    await watch.says(feed("One"))
    assert await watch.says(feed("Sponsored: soap", "Two", "One")) == "1 new item: Two"


texts = st.lists(st.text("ab 1:2,$.(\\", min_size=1, max_size=8), max_size=5).map("\n".join)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(texts, texts)
def test_whatever_moves_a_line_added_at_the_top_and_the_bottom_counts(one, other):
    spots = moving_spots([f"Top\n{each}\nEnd" for each in (one, other, one)])
    lines = [line for _, line in steady(f"News\nTop\n{other}\nEnd\nMore", spots)]
    assert (lines[0], lines[-1]) == ("News", "More")
