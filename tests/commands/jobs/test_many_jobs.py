"""What is done to all jobs at once takes a short way. It must end where the long way does."""

from dataclasses import replace

import pytest

from commands.core.reply import Caller
from commands.jobs import lifecycle
from scheduler.model.states import JobState, Status
from tests.support.world import DAY, GUEST, HOUR, OWNER, error, ok


async def varied_jobs(world):
    await world.say("schedule plain every 1h: x")
    await world.say("schedule ending daily 09:00 expires=2027-01-06: x")
    await world.say("remind at 2027-01-20 09:00 before=1d name=noticed: x")
    await world.say("script hooked on webhook: true")
    return await world.db.jobs.listed()


async def stored_wakes(world):
    return dict(await world.db.jobs._rows("SELECT id, wake_at FROM jobs"))


@pytest.mark.parametrize(("words", "seconds"), [("", None), (" for 1h", HOUR), (" for 9d", 9 * DAY)])
async def test_lifecycle_and_resuming_all_stores_what_saving_each_job_would(world, words, seconds):
    before, until = await varied_jobs(world), seconds and world.clock.now() + seconds
    await world.say(f"pause all{words}")
    paused = [job.become(JobState.PAUSED, paused_until=until, paused_by_all=True) for job in before]
    assert await world.db.jobs.listed() == paused
    assert await stored_wakes(world) == {job.id: job.wake_at for job in paused}
    await world.say("resume all")
    assert await world.db.jobs.listed() == before
    assert await stored_wakes(world) == {job.id: job.wake_at for job in before}


async def test_a_job_edited_while_all_are_being_resumed_gets_its_new_time(world, monkeypatch):
    await varied_jobs(world)
    await world.say("pause all")
    paced = lifecycle.paced

    async def with_an_edit(jobs):
        monkeypatch.setattr(lifecycle, "paced", paced)
        await world.say("edit plain every 5h")
        await world.say("pause hooked")
        for job in jobs:
            yield job

    monkeypatch.setattr(lifecycle, "paced", with_an_edit)
    assert "3 jobs resumed" in (await world.say("resume all")).text
    assert (await world.job("plain")).next_fire == world.clock.now() + 5 * HOUR
    assert (await world.job("hooked")).state is JobState.PAUSED


@pytest.mark.parametrize("text", ["list", "list paused", "memory", "pause all", "repin all"])
@pytest.mark.parametrize("user", [OWNER, GUEST])
async def test_a_reply_reads_the_same_with_its_data_and_without(world, text, user):
    await varied_jobs(world)
    await world.say("schedule own every 1h: x", GUEST)
    await world.advance(HOUR + 60)
    await world.say("pause ending")
    caller = Caller(user=user)
    full, bare = [await world.core.say(text, replace(caller, reads_data=reads)) for reads in (True, False)]
    assert not full.refused and full.data and full.text == bare.text


async def test_list_shows_the_hundred_soonest_and_counts_the_rest(world):
    await world.restart(max_jobs=200)
    table = '[[job]]\nname = "j{0}"\nwhen = "every {0}m"\ntask = "x"\n'
    await world.say("import:\n" + "".join(map(table.format, range(120, 0, -1))))
    await world.hear("list")
    (body,) = await world.bodies()
    assert [line.split()[1] for line in body.splitlines()[1:101]] == [f"j{n}" for n in range(1, 101)]
    assert "And 20 more" in body


async def test_history_by_status_is_newest_first_whether_runs_spoke_or_not(world):
    await world.say("script a every 1h: x")
    world.executor.plan("a", ok(), ok(""), error(), ok(), ok(""))
    await world.advance(5 * HOUR + 60)
    good = [run for run in await world.runs("a") if run.status is Status.OK][::-1]
    for whose in ({"job_id": good[0].job_id}, {"owner": OWNER}):
        assert await world.db.runs.newest(status=Status.OK, limit=3, **whose) == good[:3]
        assert await world.db.runs.newest(status=Status.OK, before=good[1].id, **whose) == good[2:]
