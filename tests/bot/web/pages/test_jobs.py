"""A job's page and the overview."""

import pytest

from bot.web.pages import overview
from bot.web.pages.plots import hour_marks
from runner.learnt import Cost, Learnt, Step
from runner.spec import Plan
from tests.support.world import HOUR, asks, error, hangs, instant, ok


async def test_a_job_shows_its_schedule_and_next_fires_in_its_own_zone(site, world):
    await world.say("schedule tea daily 18:30 tz=Asia/Tokyo expires=2027-01-07T00:00: Boil water")
    page = await site.get(await site.job_link("tea"))
    assert page.texts(".heading p") == ["Active daily at 18:30"]
    assert page.texts(".next p") == ["Next today 18:30 in 1h 30m", "then tomorrow 18:30, Wed 6 Jan 18:30"]
    assert "It has not run yet" in page.text
    assert "Boil water" in page.text


async def test_a_jobs_record_is_a_strip_and_two_plots_without_its_rehearsals(site, world):
    await site.ran(ok(takes=10, tokens=400), ok(takes=20, tokens=100), error(takes=5, retryable=False))
    await world.say("enable standup")
    await world.say("try standup")
    await world.advance(5)
    page = await site.get(await site.job_link("standup"))
    assert page.texts(".strip li") == ["OK", "OK", "Error"]
    duration, tokens = ([bar.get("height") for bar in svg.iter("rect")] for svg in page.find(".plot svg"))
    assert duration == ["50.0%", "100.0%", "25.0%"]
    assert tokens[:2] == ["100.0%", "25.0%"]
    assert page.texts("figcaption")[0] == "Duration median 10s · highest 20s"
    assert "rehearsal" in page.texts("#runs li")[0]


async def test_the_pages_show_cost_beside_tokens_and_say_when_it_is_unknown(site, world):
    unpriced = await site.get(await site.ran(ok(tokens=400)))
    assert "unknown" in unpriced.texts(".facts dd")
    for cost in (0.25, 0.5):
        world.executor.plan("standup", ok(tokens=300, cost=cost))
        run = (await world.say("run standup")).data["run"]
        await world.advance(5)
    assert "$0.50" in (await site.get(run["url"])).texts(".figures dd")
    page = await site.get(await site.job_link("standup"))
    assert "1k tokens · $0.75 + unknown" in page.text
    assert page.texts("figcaption")[-1] == "Cost median $0.38 · highest $0.50"
    assert "1k tokens · $0.75 + unknown" in (await site.get(await site.overview_link())).text


async def test_a_job_shows_its_plan_as_text(site):
    step = Step(name="read_file", value="{}", words="<b>`a`.md")
    await site.ran(ok(plan=Plan(), learnt=Learnt(steps=(step,), fires=3, saved=Cost(6, 900))))
    page = await site.get(await site.job_link("standup"))
    learnt, saved = page.texts("#plan p")
    assert learnt.startswith("Has learnt to begin with:") and "<b>`a`.md" in learnt
    assert saved == "Its plan has saved 6 requests and about 900 tokens"


async def test_a_job_in_trouble_names_the_cause_and_the_command(site, world):
    for name in ("prs", "brief", "garden"):
        await world.say(f"schedule {name} every 1h: Look")
    await world.say("pause garden")
    world.executor.plan("prs", *[error("gh is not logged in")] * 4)
    await world.advance(1.5 * HOUR)
    world.executor.serves = "Qwen3-32B"
    await world.advance(HOUR)
    for name, cause, command in (
        ("prs", "gh is not logged in", "enable prs"),
        ("brief", "now serves Qwen3-32B", "repin brief"),
        ("garden", "Paused", "resume garden"),
    ):
        page = await site.get(await site.job_link(name))
        assert cause in page.texts(".notice")[0]
        assert page.texts(".notice code") == [command]
    assert (await site.get(await site.overview_link())).texts("#troubled b") == ["brief", "prs"]


async def test_a_removed_job_says_so_and_leaves_the_overview(site, world):
    await site.ran(ok())
    link = await site.job_link("standup")
    await world.say("remove standup")
    page = await site.get(link)
    assert page.texts(".pill") == ["Removed"]
    assert not page.find(".next")
    text = (await site.get(await site.overview_link())).text
    assert "There are no jobs yet" in text
    assert "standup" not in text


async def test_the_overview_shows_what_runs_waits_and_asks(site, world):
    await site.ran(asks("rm -r build"), name="tidy")
    world.executor.default = hangs()
    for name in "abc":
        await world.say(f"schedule {name} every 1h: Look")
    await world.say("schedule d after a: File it")
    await world.advance(HOUR + 42)
    page = await site.get(await site.overview_link())
    assert page.texts("#running h2") == ["Now 2 running, 1 queued"]
    assert page.texts("#running .side") == ["42s", "42s", "waited 42s"]
    assert "rm -r build" in page.texts("#troubled li")[0]
    assert page.texts("#jobs b") == ["a", "b", "c", "d", "tidy"]
    assert "after a" in page.texts("#jobs li")[3]


async def test_the_overview_names_an_outage(site, world):
    await world.say("schedule a every 1h: Look")
    world.executor.down = "connection refused"
    await world.advance(HOUR + 5)
    page = await site.get(await site.overview_link())
    assert page.texts(".pill") == ["Needs a look"]
    assert page.texts("#overview .notice") == [
        "local has not worked since today 09:00: connection refused.",
        "Route cloud does not work: connection refused.",
    ]


async def test_the_timeline_places_the_fires_of_the_next_24_hours(site, world):
    for text in (
        "schedule twice cron 0 2,14 * * *: Look",
        "schedule often every 1m: Look",
        "schedule ending every 6h expires=2027-01-04T20:00: Look",
        "schedule later in 25h: Look",
        "schedule resting every 1h: Look",
        "pause resting",
    ):
        await world.say(text)
    page = await site.get(await site.overview_link())
    assert page.texts("#timeline li") == [
        "often 1,439 times, from 08:01",
        "ending today 14:00",
        "twice 2 times, from 14:00",
    ]
    assert [path.get("d") for path in page.find(".fires")[1:]] == ["M25.0 1h.001", "M25.0 1h.001M75.0 1h.001"]


@pytest.mark.parametrize(
    ("now", "tz", "marks"),
    [
        ("2027-03-27T20:00Z", "Europe/Berlin", [(3, "Sun"), (8, "06:00"), (14, "12:00"), (20, "18:00")]),
        (
            "2027-01-04T00:00Z",
            "Asia/Kathmandu",
            [(0.25, "06:00"), (6.25, "12:00"), (12.25, "18:00"), (18.25, "Tue")],
        ),
    ],
)
def test_the_timelines_hours_follow_the_local_clock(now, tz, marks):
    assert [(round(place * 0.24, 2), text) for place, text in hour_marks(instant(now), tz)] == marks


async def test_every_job_can_be_reached_and_a_cut_list_says_so(site, world, monkeypatch):
    monkeypatch.setattr(overview, "JOBS_A_PAGE", 2)
    monkeypatch.setattr(overview, "ROWS", 2)
    for name in "abcde":
        await world.say(f"schedule {name} every 1h: Look")
    link = await site.overview_link()
    first = await site.get(link)
    second = await site.get(first.links(".pager a")[-1])
    third = await site.get(second.links(".pager a")[-1])
    assert [page.texts("#jobs b") for page in (first, second, third)] == [["a", "b"], ["c", "d"], ["e"]]
    assert first.texts("#timeline .more") == ["And 3 more."]
    for typed, shown in (("0", "a"), ("-1", "a"), ("two", "a"), ("²", "a"), ("9" * 5000, "e")):
        assert (await site.get(f"{link}?page={typed}")).texts("#jobs b")[0] == shown


async def test_a_run_stays_in_sight_when_it_ends_among_many_quiet_checks(site, world):
    world.executor.default = ok("")
    for number in range(60):
        await world.say(f"script check-{number} every 5m: true")
    await site.ran(ok("The fact is 42.", takes=100), name="zebra")
    link = await site.overview_link()
    assert (await site.get(link)).texts("#running b") == ["zebra"]
    await world.advance(400)
    page = await site.get(link)
    assert not page.find("#running li")
    assert page.texts("#ended li")[0] == "zebra 5m 31s ago OK · The fact is 42."


async def test_finished_jobs_stand_apart_with_their_outcomes_and_can_all_be_reached(site, world, monkeypatch):
    monkeypatch.setattr(overview, "JOBS_A_PAGE", 2)
    world.executor.plan("b", error("no luck"))
    for text in ("a in 1m", "b in 2m", "c in 3m", "d every 1h"):
        await world.say(f"script {text}: true")
    await world.advance(300)
    first = await site.get(await site.overview_link())
    second = await site.get(first.links(".pager a")[-1])
    assert (first.texts("#jobs b"), first.texts("#finished b")) == (["d"], ["c"])
    assert second.texts("#finished .note") == ["Error · no luck", "OK · Done."]
    assert not second.find("#jobs")


async def test_skips_in_a_row_are_each_counted_and_have_no_duration(site, world):
    await world.say("schedule news every 6h: Read")
    await world.advance(13 * HOUR)
    world.executor.serves = "Qwen3-32B"
    await world.advance(30 * HOUR)
    page = await site.get(await site.job_link("news"))
    assert page.texts("#record h2") == ["The last 7 outcomes"]
    assert page.texts(".tally span") == ["Skipped: model changed 5", "OK 2"]
    assert page.texts("figcaption")[0] == "Duration median 1s · highest 1s"
    assert page.texts("#runs .side")[0] == "5 fires"
    skips = await site.get(page.links("#runs a")[0])
    assert "5 fires in a row" in skips.text and not skips.find(".figures")
    assert "skipped (model changed) ×5" in (await world.say("runs news")).text


async def test_a_jobs_end_is_in_its_own_zone(site, world):
    await world.advance(0.25)
    await world.say("schedule tea daily 18:30 tz=Asia/Tokyo expires=30d: Boil water")
    assert "Wed 3 Feb 17:00" in (await site.get(await site.job_link("tea"))).texts("#settings dd")
    assert "expires=2027-02-03 17:00" in (await world.say("show tea")).text


async def test_a_watchs_number_is_plotted_over_time_until_it_watches_something_else(site, world):
    prices = [1299, 1299, 999, 999, 599]
    world.executor.plan("gpu", *(ok("", takes=0, tokens=0, seen="x", number=price) for price in prices))
    await world.say("watch gpu every 1h url=https://shop.example/card below=799")
    link = await site.job_link("gpu")
    assert not (await site.get(link)).find("#number")
    await world.advance(4 * HOUR + 1)
    page = await site.get(link)
    assert page.texts("#number figcaption") == ["599 lowest 599 · highest 1,299"]
    assert page.find("#number path")[0].get("d") == "M0 0.0H50.00V42.86H100.00V100.0H100"
    assert (page.texts("#number text"), page.find("#number line")[0].get("y1")) == (["below 799"], "71.43%")
    await world.say("edit gpu below=500")
    assert (await site.get(link)).find("#number")
    await world.say("edit gpu url=https://shop.example/other")
    assert not (await site.get(link)).find("#number")
