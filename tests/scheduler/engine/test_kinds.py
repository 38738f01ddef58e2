import pytest

from runner.kinds.traits import Kind
from tests.support.world import DAY, HOUR, MINUTE, error, ok

WATCH = "watch w every 1h url=https://shop.example/card"


def page(world, prices):
    """Plays a watch's reader, over a page whose price is the last of `prices`."""

    def plan(spec):
        if spec.kind is Kind.AGENT:
            return ok(f"Judged: {spec.data[0].text}")
        if prices[-1] is None:
            return error("the page answers 500", takes=0)
        return ok("" if spec.seen == prices[-1] else f"Now {prices[-1]}", seen=prices[-1], tokens=0, takes=0)

    world.executor.default = plan


def model_runs(world):
    return [spec for spec in world.executor.started if spec.kind is Kind.AGENT]


async def test_a_reminder_gives_its_notices_and_then_itself_with_no_run_of_a_model(world):
    await world.say("remind at 2027-01-06 15:00 before=1d,1h: Dentist")
    await world.advance(3 * DAY)
    assert await world.bodies() == [
        "🔔 In 1d, tomorrow 15:00: Dentist",
        "🔔 In 1h, today 15:00: Dentist",
        "🔔 Dentist",
    ]
    assert (world.executor.started, (await world.job("dentist")).state) == ([], "done")


async def test_a_recurring_reminder_gives_its_notice_each_time(world):
    await world.say("remind daily 19:00 before=30m: Bins")
    await world.advance(2 * DAY)
    assert await world.bodies() == ["🔔 In 30m, today 19:00: Bins", "🔔 Bins"] * 2


async def test_a_reminder_that_is_late_says_so_and_drops_its_stale_notices(world):
    await world.say("remind at 15:00 before=1h: Dentist")
    await world.restart(away=9 * HOUR)
    assert await world.bodies() == ["🔔 Dentist\n\nThis was due today 15:00: it is 2h late."]


async def test_reminders_have_a_cap_of_their_own(world):
    await world.restart(max_jobs=1)
    await world.say("schedule a every 1h: x")
    for _ in range(10):
        await world.say("remind in 1h: same words")
    assert "limit of 10 reminders" in await world.refusal("remind in 1h: x")


async def test_an_agent_is_given_its_owners_coming_reminders(world):
    await world.say("remind at 15:00: Dentist")
    await world.say("remind at 16:00: Not mine", user="@guest:test")
    await world.say("schedule digest in 1m: x")
    await world.advance(2 * MINUTE)
    assert world.executor.started[0].reminders == ("today 15:00: Dentist",)


@pytest.mark.slow
async def test_a_watch_that_polls_a_thousand_times_over_three_changes_runs_the_model_three_times(world):
    prices = ["700"]
    page(world, prices)
    await world.say("watch w every 1m url=https://shop.example/card: Is it a good price?")
    for price in ("650", "600", "550"):
        await world.advance(250 * MINUTE)
        prices.append(price)
    await world.advance(250 * MINUTE + 5)
    assert len(world.executor.started) == 1 + 1000 + 3
    assert [spec.data[0].text for spec in model_runs(world)] == ["Now 650", "Now 600", "Now 550"]
    assert [body.split(" · ")[1].split("\n")[0] for body in await world.bodies()] == [
        "Now 700",
        *(f"Judged: Now {price}" for price in prices[1:]),
    ]


async def test_a_change_stays_pending_until_it_has_been_reported(world):
    prices = ["700"]
    page(world, prices)
    reader = world.executor.default
    world.executor.default = lambda spec: error(retryable=False) if spec.kind is Kind.AGENT else reader(spec)
    await world.say(f"{WATCH}: Judge it")
    prices.append("600")
    await world.advance(HOUR + MINUTE)
    world.executor.default = reader
    await world.advance(3 * HOUR)
    assert [spec.data[0].text for spec in model_runs(world)] == ["Now 600", "Now 600"]


async def test_an_error_page_is_reported_once_and_is_no_change(world):
    prices = ["700"]
    page(world, prices)
    await world.say(WATCH)
    prices.append(None)
    await world.advance(2 * DAY)
    prices.append("700")
    await world.advance(2 * HOUR)
    _, alert, recovery = await world.bodies()
    assert "cannot see its source: the page answers 500" in alert
    assert "has recovered" in recovery


async def test_a_watch_that_is_pointed_elsewhere_starts_afresh(world):
    page(world, ["700"])
    await world.say(f"{WATCH}: Judge it")
    await world.say("edit w url=https://shop.example/other")
    assert ([spec.seen for spec in world.executor.started], model_runs(world)) == ([None, None], [])


async def test_a_chained_job_gets_the_report_and_only_of_a_run_with_something_to_say(world):
    world.executor.plan("renamed", ok(""), ok("Long. " * 5000))
    await world.say("schedule a every 1h: x")
    await world.say("schedule b after a: y")
    await world.say("edit a name=renamed")
    await world.advance(2 * HOUR + MINUTE)
    (spec,) = world.executor.specs("b")
    assert spec.data[0].text == "Long. " * 5000
    assert "after renamed" in (await world.say("show b")).text


async def test_a_circle_of_jobs_is_refused(world):
    await world.say("schedule a every 1h: x")
    await world.say("schedule b after a: x")
    await world.say("schedule c after b: x")
    assert "a after c after b after a" in await world.refusal("edit a after c")
    assert "circle" in await world.refusal("edit a after a")


async def test_memory_holds_notes_and_the_last_runs_that_said_something(world):
    world.executor.plan("a", *(ok(f"Story {n}", notes=f"note {n}") for n in range(7)), ok(""))
    await world.say("schedule a every 1h: x")
    await world.advance(9 * HOUR + MINUTE)
    memory = world.executor.started[-1].memory
    assert (memory.notes, memory.recent) == ("note 6", tuple(f"2027-01-04: Story {n}" for n in range(2, 7)))
    await world.say("memory a clear")
    await world.advance(HOUR)
    assert world.executor.started[-1].memory.recent == ()


async def test_what_came_from_private_things_stays_private_down_a_chain_and_in_memory(world):
    world.executor.plan("digest", ok(private=True))
    for command in (
        "script source every 1h workspace=app",
        "script middle after source",
        "schedule end after middle",
    ):
        await world.say(f"{command}: x")
    await world.say("schedule digest every 1h: x")
    await world.advance(2 * HOUR + MINUTE)
    await world.say("memory digest clear")
    await world.advance(HOUR)
    assert [spec.private for spec in world.executor.specs("end")] == [True] * 3
    assert [spec.private for spec in world.executor.specs("digest")] == [False, True, True], (
        "its reports and files remain"
    )
