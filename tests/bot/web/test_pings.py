"""`expect`: from a ping, or the lack of one, to the owner's message. It is Monday, 08:00."""

import pytest

from commands.kinds.expect import PINGS_A_MINUTE, receive
from tests.support.api import send
from tests.support.world import DAY, HOUR, MINUTE, instant

LATE = "❌ **backup** is late: it did not report its end within 1h of 09:00."
BACK = "✅ **backup** has recovered."


@pytest.fixture
def expecting(listener, world):
    async def make(when="daily 09:00"):
        return (await world.say(f"expect backup {when}")).data["webhook"]["url"]

    return make


async def told(world, after=0):
    await world.advance(after + 10)
    return [body.partition(" It stays on")[0].partition("\n")[0] for body in await world.bodies()]


async def ping(url, method="GET", **arguments):
    answer = await send(method, url, **arguments)
    assert answer.status == 200, answer.text


async def test_it_rings_once_when_a_ping_is_late_and_once_when_it_is_back(world, expecting):
    url = await expecting()
    assert await told(world, 2 * HOUR - MINUTE) == []
    assert await told(world, MINUTE) == [LATE]
    assert await told(world, 3 * HOUR) == []
    await ping(url)
    assert await told(world) == [BACK]
    assert sorted(await world.statuses("backup")) == ["error", "ok"]
    assert not world.executor.started


@pytest.mark.parametrize("offset", [-40, 0, 59 * MINUTE])
async def test_pings_within_the_grace_or_a_moment_early_keep_it_silent(world, expecting, offset):
    url = await expecting()
    await world.advance(HOUR + offset)
    for method in ("GET", "HEAD", "POST"):
        await ping(url, method)
        await world.advance(DAY - 20)
        assert await told(world, 10) == []
    assert await world.statuses("backup") == ["ok"] * 3


async def test_a_ping_long_before_its_time_does_not_stand_for_it(world, expecting):
    await ping(await expecting())
    assert await told(world, 2 * HOUR) == [LATE]


async def test_an_interval_counts_from_the_last_ping(world, expecting):
    url = await expecting("every 1h grace=5m")
    await world.advance(40 * MINUTE)
    await ping(url)
    assert await told(world, 64 * MINUTE) == []
    assert "5m of 09:40" in (await told(world, MINUTE))[0]


async def test_a_grace_that_is_longer_than_the_interval_counts_from_the_first_missing_ping(world, expecting):
    await expecting("every 10m")
    assert await told(world, 69 * MINUTE) == []
    assert "1h of 08:10" in (await told(world, MINUTE))[0]


@pytest.mark.parametrize(("signal", "cause"), [("fail", "it pinged /fail"), ("3", "exit 3")])
async def test_a_failure_rings_at_once_and_its_body_is_the_log(world, expecting, signal, cause):
    url = await expecting()
    await ping(f"{url}/{signal}", "POST", data=b"copying\n\xff```\n*disk* full\n")
    assert await told(world) == [rf"❌ **backup** failed: {cause}: \*disk\* full."]
    assert "````\ncopying\n" in (await world.say("report backup")).text
    await ping(f"{url}/0")
    assert await told(world) == [BACK]


async def test_a_start_must_end_within_the_grace(world, expecting):
    url = await expecting("weekly fri 09:00")
    await world.advance(HOUR)
    await ping(f"{url}/start?rid=1")
    await ping(f"{url}/log", "POST", data="still going")
    assert await told(world, HOUR) == [LATE]


@pytest.mark.parametrize(("until", "away"), [(30, 3 * 60), (55, 10), (70, 5), (30, 75 * 60)])
async def test_a_ping_that_the_bot_may_have_been_down_for_raises_no_alarm_but_the_next_does(
    world, expecting, until, away
):
    await expecting()
    await world.advance(until * MINUTE)
    await world.restart(away=away * MINUTE)
    assert await told(world, 12 * HOUR) == []
    assert "not listening" in (await world.runs("backup"))[0].reason
    assert len(await told(world, 14 * HOUR)) == 1


async def test_a_quick_restart_or_an_edit_loses_no_alarm(world, expecting):
    await expecting("daily 09:00 grace=2h")
    await world.advance(90 * MINUTE)
    await world.restart(away=5)
    await world.say("edit backup grace=1h")
    assert await told(world, 30 * MINUTE) == [LATE]


async def test_a_paused_job_takes_pings_and_misses_none(world, expecting):
    url = await expecting()
    await world.advance(90 * MINUTE)
    await world.say("pause backup for 3h")
    await ping(f"{url}/fail")
    assert await told(world, 12 * HOUR) == []
    assert len(await told(world, 14 * HOUR)) == 1


async def test_only_its_current_address_is_heard(world, expecting):
    old = await expecting()
    await world.say("edit backup daily 10:00")
    await ping(old)
    new = (await world.say("rekey backup")).data["webhook"]["url"]
    assert new not in (await world.say("export")).attachment.text + (await world.say("show backup")).text
    assert [(await send("GET", url)).status for url in (old, f"{new}/256", f"{new}/", new)] == [
        404,
        400,
        200,
        200,
    ]
    await world.say("remove backup")
    assert (await send("GET", new)).status == 404


async def test_a_flood_of_pings_is_turned_away(world, expecting):
    url = await expecting()
    statuses = [(await send("GET", url)).status for _ in range(PINGS_A_MINUTE + 1)]
    assert statuses == [200] * PINGS_A_MINUTE + [429]


async def test_it_comes_through_an_export_and_then_asks_for_an_address(world, expecting):
    await expecting("daily 09:00 grace=20m")
    exported = (await world.say("export")).attachment.text
    await world.say("remove backup")
    await world.say(f"import:\n{exported}")
    shown = (await world.say("show backup")).text
    assert "grace=20m" in shown
    assert "rekey backup" in shown


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("expect a in 1h", "that repeats"),
        ("expect a on webhook", "that repeats"),
        ("expect a daily 09:00: text", "nothing after a colon"),
        ("edit backup: text", "has no task"),
        ("run backup", "nothing to run"),
        ("try backup", "nothing to run"),
        ("remind in 1h grace=5m: x", "is for expectations"),
    ],
)
async def test_what_makes_no_sense_for_it_is_refused(world, expecting, command, cause):
    await expecting()
    assert cause in await world.refusal(command)


async def test_a_daily_interval_keeps_its_time_of_day_when_the_clocks_go_back(world):
    await world.restart(away=instant("2027-10-30T07:00:00Z") - world.clock.now())
    await world.say("expect backup every 1d grace=10m tz=Europe/Berlin")
    async with world.scheduler.transaction() as transaction:
        await receive(transaction, await world.job("backup"), "", "")
    assert await told(world, 25 * HOUR) == []
    assert len(await told(world, 10 * MINUTE)) == 1


async def test_no_job_is_left_waiting_for_its_report(world, expecting):
    await expecting()
    assert "no report could start" in await world.refusal("script verify after backup: true")


async def test_its_report_is_the_log(world, expecting):
    await ping(await expecting(), "POST", data="copied 5 files")
    report = (await world.say("report backup")).text
    assert "copied 5 files" in report
    assert "nothing to report" not in report
