"""With which message a run's files go, and for how long they are kept."""

from runner.sent_files import path_of
from runner.spec import SentFile
from scheduler.upkeep.retention import tidy
from tests.support.world import DAY, HOUR, asks, error, ok


def leaving(world, name, plan=ok, **fields):
    def planned(spec):
        file = SentFile(spec.job_id, spec.run_id, name, 4)
        path = path_of(file, world.settings.runner.data_dir)
        path.parent.mkdir(parents=True)
        path.write_text("data")
        return plan(files=(file,), **fields)

    return planned


async def carried(world):
    return [(each.purpose, each.room, [file.name for file in each.files]) for each in await world.delivered()]


async def test_they_go_with_the_report_to_its_room_and_not_without_one(world):
    for name, option in (("team", "to=!team"), ("mute", "notify=never")):
        await world.say(f"script {name} in 1m {option}: true")
        world.executor.plan(name, leaving(world, f"{name}.png"))
    await world.advance(120)
    assert await carried(world) == [("report", "!team", ["team.png"])]
    assert [file.name for file in (await world.runs("mute"))[0].files] == ["mute.png"]


async def test_of_a_fire_that_fails_the_last_try_goes_to_the_owner(world):
    await world.say("script build in 1m retries=1 to=!team: make")
    world.executor.plan("build", leaving(world, "first.log", error), leaving(world, "last.log", error))
    await world.advance(HOUR)
    assert await carried(world) == [("alert", None, ["last.log"])]


async def test_quiet_hours_hold_them_and_their_bundle_has_them_all(world):
    await world.say("quiet 08:00-10:00")
    await world.say("script chart every 45m: true")
    world.executor.plan("chart", leaving(world, "a.png"), leaving(world, "b.png"))
    await world.advance(2 * HOUR - 60)
    assert await carried(world) == []
    await world.advance(120)
    assert await carried(world) == [("report", None, ["a.png", "b.png"])]


async def test_they_are_kept_for_two_weeks_and_for_as_long_as_they_wait(world):
    await world.say("script chart in 1m: true")
    world.executor.plan("chart", leaving(world, "a.png"))
    await world.say("schedule asker in 1m: Ask")
    world.executor.plan("asker", lambda spec: leaving(world, "b.png")(spec) and asks())

    async def kept_after(days):
        await world.advance(days * DAY)
        await tidy(world.scheduler)
        return sorted(path.name for path in world.settings.runner.data_dir.glob("files/*/*/*"))

    assert await kept_after(15) == ["a.png", "b.png"]
    await world.delivered()
    world.executor.plan("chart", leaving(world, "c.png"))
    await world.say("run chart")
    await world.advance(5)
    await world.delivered()
    assert await kept_after(13) == ["b.png", "c.png"]
