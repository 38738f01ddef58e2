"""The model is shown what its owner has been told, and that is only what was sent."""

import json
import random

import pytest

from runner.kinds.agent.learning.lists import Item, parts_of
from runner.kinds.agent.learning.told import marks_of, mentioned
from runner.learnt import MOST_TOLD, News
from tests.runner.kinds.agent.learning.conftest import feed, needing
from tests.support.scripted_model import call, in_form
from tests.support.world import ok

OTTERS, BRIDGE, BAKERY = "Otters return to the river", "Bridge closes for repairs", "Bakery wins a prize"


@pytest.fixture
def tell(bot, model, site):
    async def tell(page, report, command=None):
        """Fires with that page, and gives the page as the model saw it."""
        site.pages["/feed"] = page
        model.default = needing(
            (f"{site.url('/feed')}:\n", call("fetch", url=site.url("/feed"))), report=report
        )
        tell.fired = await bot.fire(command)
        request = tell.fired.requests[-1]
        return (
            request.results[-1] if request.results else request.text.rpartition(f"{site.url('/feed')}:\n")[2]
        )

    return tell


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


async def test_new_items_come_first_and_the_rest_are_marked(bot, site, tell):
    await bot.daily(f"Give me the news from {site.url('/feed')}")
    assert "Told" not in await tell(feed(OTTERS, BRIDGE), "Otters are back in the river.")
    await bot.world.say("edit job timeout=5m")
    shown = await tell(feed(OTTERS, BRIDGE, BAKERY), "[A prize](https://news.example/bakery?utm_source=x)")
    assert in_order(shown, "New:", BRIDGE, BAKERY, "Told before", OTTERS)
    assert in_order(await tell(feed(OTTERS, BRIDGE, BAKERY), "Fine."), BRIDGE, "Told before", OTTERS, BAKERY)
    assert "told you of 2 items" in (await bot.world.say("memory job")).text
    await bot.world.say("memory job clear")
    assert "Told" not in await tell(feed(OTTERS, BRIDGE), "Fine.")


async def test_the_guide_is_only_told_how_many_there_were(bot, model, site):
    model.enforces_schema, site.pages["/feed"] = True, feed(OTTERS)
    model.script(in_form(steps=["read e.org/feed", "tell the news"]), OTTERS, BRIDGE)
    await bot.daily(f"Give me the news from {site.url('/feed')}")
    await bot.fire()
    site.pages["/feed"] = feed(OTTERS, BRIDGE)
    shown = (await bot.fire()).requests[0].text
    assert OTTERS not in shown and in_order(shown, BRIDGE, "1 older item, told before")


@pytest.mark.parametrize(
    ("options", "command"),
    [("notify=never", None), ("notify=failures", None), ("", "try job"), ("memory=off", None)],
)
async def test_a_report_that_did_not_go_out_has_told_nothing(bot, site, tell, options, command):
    await bot.daily(f"Give me the news from {site.url('/feed')}", options)
    await tell(feed(OTTERS), OTTERS, command)
    assert "Told" not in await tell(feed(OTTERS, BRIDGE), BRIDGE)


async def test_with_nothing_new_it_stays_silent_whatever_the_model_repeats(bot, site, tell):
    await bot.daily(f"Give me the news from {site.url('/feed')}")
    await tell(feed(OTTERS), OTTERS)
    assert "Nothing new here." in await tell(feed(OTTERS), OTTERS)
    assert (tell.fired.run.silent, tell.fired.messages) == (True, [])


async def test_but_not_if_another_feed_could_not_be_read(bot, model, site, tell):
    await bot.daily(f"Give me the news from the feeds of {site.url('/')}")
    await tell(feed(OTTERS), OTTERS)
    model.script(
        call("fetch", url=site.url("/feed")), call("fetch", url=site.url("/gone")), "One feed is gone."
    )
    assert "One feed is gone." in (await bot.fire()).messages[0]


async def test_an_item_that_has_changed_is_shown_again_but_not_for_a_counter(bot, site, tell):
    await bot.daily(f"Give me the news from {site.url('/feed')}")
    await tell(feed(BRIDGE).replace("More on", "12 comments on"), BRIDGE)
    assert "Nothing new here." in await tell(feed(BRIDGE).replace("More on", "97 comments on"), "[SILENT]")
    assert in_order(
        await tell(feed(BRIDGE).replace("More on", "Called off:"), BRIDGE), "changed since", "Called off"
    )
    assert tell.fired.messages


async def test_a_new_layout_makes_nothing_new(bot, site, tell):
    await bot.daily(f"Give me the news from {site.url('/feed')}")
    await tell(f"- [{OTTERS}](https://a.example/1) By the weir.", OTTERS)
    assert "Nothing new here." in await tell(
        f"## [{OTTERS}](https://a.example/1)\n\nBy the weir.", "[SILENT]"
    )


async def test_what_is_still_open_is_shown_whole_and_rings_again(bot, site, tell):
    def pulls(*titles):
        return json.dumps(
            [{"title": t, "html_url": f"https://git.example/{t[:3]}", "by": "ada"} for t in titles]
        )

    await bot.daily(f"Which pull requests are waiting at {site.url('/feed')}?")
    await tell(pulls("Fix the parser"), "Fix the parser")
    shown = await tell(pulls("Fix the parser", "Add a cache"), "Fix the parser\nAdd a cache")
    assert in_order(shown, "Add a cache", "still there", "Fix the parser") and shown.count("ada") == 2
    await tell(pulls("Fix the parser", "Add a cache"), "Fix the parser\nAdd a cache")
    assert tell.fired.messages


@pytest.mark.parametrize("form", ["list", "feed"])
@pytest.mark.parametrize(
    "task", ["A digest of the unmerged work at {}", "What is happening at {} that needs me?"]
)
async def test_what_may_be_open_in_other_words_is_neither_cut_nor_silenced(bot, site, tell, task, form):
    page = feed(BRIDGE) if form == "feed" else f"- [{BRIDGE}](https://a.example/1) More on it."
    await bot.daily(task.format(site.url("/feed")))
    await tell(page, BRIDGE)
    assert in_order(await tell(page, BRIDGE), "Told before", "More on")
    assert tell.fired.messages


async def test_a_task_that_asks_for_more_than_news_is_not_silenced(bot, site, tell):
    await bot.daily(f"Give me the news from {site.url('/feed')}, and the days to Easter")
    await tell(feed(OTTERS), OTTERS)
    await tell(feed(OTTERS), "Easter is far off.")
    assert "Easter" in tell.fired.messages[0]


def test_a_link_to_one_item_does_not_tell_of_its_namesake():
    items = [Item("", "Service outage", f"https://a.example/{number}") for number in (1, 2)]
    marks = marks_of(items, "")
    assert mentioned(items, marks, "- [Service outage](https://a.example/1)") == marks[:1]


async def test_a_task_about_the_first_item_keeps_the_order(bot, site, tell):
    await bot.daily(f"What is the top story in the news at {site.url('/feed')}?")
    await tell(feed(OTTERS, BRIDGE), OTTERS)
    assert in_order(await tell(feed(OTTERS, BRIDGE), OTTERS), OTTERS, "(told before)", BRIDGE)


async def test_a_line_that_was_away_is_news_again(bot, site, tell):
    await bot.daily(f"Tell me of new faults at {site.url('/feed')}")
    await tell("- database is down", "The database is down.")
    assert "Nothing new here." in await tell("- database is down", "[SILENT]")
    await tell("- database is up", "[SILENT]")
    assert "Told" not in await tell("- database is down", "The database is down.")


async def test_readings_and_a_file_to_be_edited_are_shown_as_they_are(bot, model, site, tell):
    await bot.daily(f"The weather in New York: {site.url('/feed')}")
    for _ in range(2):
        assert (
            await tell("- wind is light\n- sky is clear", "The wind is light.")
            == "- wind is light\n- sky is clear"
        )
    (bot.home / "links.md").write_text(
        text := "- Otter facts https://a.example/otters\n- Herons https://a.example/h"
    )
    await bot.world.say("edit job workspace=home: Tidy the new entries of links.md")
    model.default = "See https://a.example/otters"
    await bot.fire()
    assert text in (await bot.fire()).requests[0].text


async def test_the_oldest_are_forgotten_first(world):
    await world.say("schedule job daily 07:00: News")
    for first in (0, 600):
        world.executor.plan("job", ok(news=News(tuple(f"L{n}" for n in range(first, first + 600)))))
        await world.say("run job")
        await world.advance(5)
    told = (await world.db.memories.get((await world.job("job")).id)).told
    assert (len(told), told[0], told[-1]) == (MOST_TOLD, "L200", "L1199")


@pytest.mark.parametrize(
    ("report", "told"),
    [
        ("Heron 1.3 was released.", ["Heron 1.3 released"]),
        ("The council approved the tram line.", ["Council approves new tram line"]),
        ("The council met, and something was released.", []),
        ("A tram broke down.\nThe line was long.", []),
        ("The EU raises tariffs on steel.", ["EU raises tariffs"]),
        ("The EU and the US raise tariffs.", ["EU raises tariffs", "US raises tariffs"]),
        ("A deploy failed on the staging cluster.", ["Deploy failed on staging cluster"]),
        ("A deploy failed.", ["Deploy failed"]),
    ],
)
def test_a_report_tells_only_of_the_items_that_it_names(report, told):
    titles = [
        "Heron 1.2 released",
        "Heron 1.3 released",
        "Council approves new tram line",
        "Council approves budget",
        "EU raises tariffs",
        "US raises tariffs",
        "Deploy failed",
        "Deploy failed on staging cluster",
    ]
    marks = marks_of(items := [Item(title, title) for title in titles], "")
    assert [titles[marks.index(mark)] for mark in mentioned(items, marks, report)] == told


@pytest.mark.parametrize(
    ("text", "is_news"),
    [
        ("Concert starts {}:00", True),
        ("Starship {} launches", True),
        ("Appointment: {}", True),
        ("Review #{} is merged", True),
        ("Final score: {}-1", True),
        ("Otters, {} points", False),
        ('{{"title": "Otters", "num_comments": {0}, "viewCount": {0}, "upvotes": {0}, "score": {0}}}', False),
    ],
)
def test_only_a_counter_can_change_without_making_news(text, is_news):
    before, after = (marks_of([Item(text.format(n), "Title")], "") for n in (19, 20))
    assert (before != after) is is_news


def test_splitting_a_text_into_items_loses_no_line():
    chance = random.Random(17)
    pieces = [
        "- a",
        "  b",
        "",
        "## [c](https://a.example/c)",
        "# d",
        "1. e | https://a.example/e",
        "f",
        "[",
        "{",
        "* *",
    ]
    for _ in range(500):
        text = "\n".join(chance.choices(pieces, k=chance.randrange(9)))
        parts = ([part] if isinstance(part, str) else [item.text for item in part] for part in parts_of(text))
        assert " ".join(each for part in parts for each in part).split() == text.split()


def titled(*titles):
    return "# Notices\n\n" + "\n".join(f"- [{each}](https://news.example/{each[:4]})" for each in titles)


async def test_a_titled_list_with_nothing_new_costs_no_request(bot, model, site):
    model.enforces_schema, site.pages["/feed"] = True, titled(OTTERS, BRIDGE)
    model.script(in_form(steps=["read e.org/feed", "tell the news"]), f"{OTTERS}. {BRIDGE}.", BAKERY)
    await bot.daily(f"What is new on {site.url('/feed')}?")
    await bot.fire()
    assert (await bot.fire()).requests == []
    site.pages["/feed"] = titled(BAKERY, OTTERS, BRIDGE)
    [request] = (await bot.fire()).requests
    assert (BAKERY in request.text, OTTERS in request.text) == (True, False)


async def test_news_that_a_report_leaves_out_is_asked_for(bot, model, site):
    model.enforces_schema, site.pages["/feed"] = True, titled(OTTERS, BRIDGE)
    picks = in_form(**{f"- [{each}]": "yes" for each in (OTTERS, BRIDGE)})
    plan = in_form(steps=["read e.org/feed", "tell the news"])
    model.script(plan, OTTERS, picks, in_form(answer="yes"), f"{OTTERS}. {BRIDGE}.")
    await bot.daily(f"What is new on {site.url('/feed')}?")
    await bot.fire()
    assert "told you of 2 items" in (await bot.world.say("memory job")).text
