import pytest

from scheduler.schedules.schedule import upcoming
from tests.support.world import DAY, World

WHENS = [
    "daily 08:15,17:45",
    "monthly 30 09:00",
    "last friday of every month at 4pm",
    "every other monday at 9am",
    "every 50m between 09:00 and 17:00 on weekdays",
    "daily 09:00 from 2027-06-01",
    "every 5h starting 2027-06-01 09:00",
    "every week",
    "every 24h",
    "cron 0 9 L * 1#2 from 2027-03-01",
]


async def fires(world):
    job = await world.job("a")
    return upcoming(job.schedule, job.tz, job.next_fire - 1, 40)


@pytest.mark.parametrize("when", WHENS)
async def test_a_schedule_keeps_its_fires_through_edit_restart_and_export(world, tmp_path, when):
    await world.say(f"remind {when} name=a tz=Berlin: Tea")
    await world.say("pause a")
    await world.advance(9 * DAY)
    await world.say("resume a")
    expected = await fires(world)
    await world.say("edit a note=hot: Green tea")
    await world.restart()
    assert await fires(world) == expected

    file = (await world.say("export")).attachment.text
    other = World(tmp_path / "other", "2027-01-13T08:00:00Z")
    await other.start()
    try:
        await other.say(f"import:\n{file}")
        assert await fires(other) == expected
    finally:
        await other.crash()
    await world.say(f"import:\n{file}")
    assert (await world.job("a")).version == 2


async def test_a_file_without_a_start_does_not_shift_the_turns_at_each_import(world):
    file = 'import:\n[[job]]\nname = "a"\nkind = "reminder"\nwhen = "every other friday 9am"\ntask = "Bins"'
    await world.say(file)
    schedule = (await world.job("a")).schedule
    await world.advance(6 * DAY)
    await world.say(file)
    assert (await world.job("a")).schedule == schedule
    assert "each import" in await world.refusal(file.replace("every other friday", "saturday"))
