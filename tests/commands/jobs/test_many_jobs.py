"""What is done to all jobs at once takes a short way. It must end where the long way does."""

from dataclasses import replace

import pytest

from commands.core.context import Context
from commands.core.registry import dispatch
from commands.core.reply import Caller
from commands.grammar import parse
from commands.handlers import editing
from commands.jobs import lifecycle
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState, Status
from scheduler.store import database
from scheduler.store.queries.staged import Staged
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
async def test_pausing_and_resuming_all_stores_what_saving_each_job_would(world, words, seconds):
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


@pytest.mark.parametrize("options", ["tz=Asia/Tokyo", "model=cloud", "expires=2027-02-01", "notify=always"])
async def test_editing_all_stores_what_editing_each_job_would(world, monkeypatch, options):
    await varied_jobs(world)
    await world.say("schedule follower after plain: x")
    await world.say("schedule resting every 2h: x")
    await world.say("pause resting for 1d")
    ends = []

    async def edit_and_take_back(context):
        await dispatch(context, parse(f"edit all {options}"))
        jobs = await context.db.jobs.listed()
        wakes = await context.db.jobs._rows("SELECT id, wake_at, follows FROM jobs ORDER BY id")
        ends.append((jobs, wakes, [await context.db.versions.newest(job.id, 9) for job in jobs]))
        raise Refusal("invalid", "Taken back.")

    async def never(*_, **__):
        raise AssertionError("a job was edited by itself")

    async def passing_over_all(*_):
        return {job.id for job in await world.db.jobs.listed()}

    for owner, name, stand_in in ((editing, "revised", never), (Staged, "revise", passing_over_all)):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, stand_in)
            assert (await world.core.perform(Caller(user=OWNER), edit_and_take_back)).text == "Taken back."
    assert ends[0] == ends[1] and any(job.version == 2 for job in ends[0][0])
    async with world.store.staging() as staged:
        assert await staged._value("SELECT count(*) FROM staged") == 0


def meanwhile(monkeypatch, act):
    """Once the rows are ready, before the command's transaction."""
    stage = Context.stage

    async def stage_and_act(context, rows):
        monkeypatch.setattr(Context, "stage", stage)
        batch = await stage(context, rows)
        await act()
        return batch

    monkeypatch.setattr(Context, "stage", stage_and_act)


async def test_a_fire_or_a_pause_that_comes_while_all_are_being_edited_is_kept(world, monkeypatch):
    await varied_jobs(world)

    async def act():
        await world.say("pause ending")
        await world.advance(HOUR + 60)

    meanwhile(monkeypatch, act)
    await world.say("edit all notify=always")
    await world.advance(60)
    plain, ending = await world.job("plain"), await world.job("ending")
    assert (plain.version, ending.version, ending.state, ending.next_fire) == (2, 2, JobState.PAUSED, None)
    assert len(world.executor.specs("plain")) == 1 and plain.next_fire > world.clock.now()


async def test_an_edit_that_comes_while_all_are_being_edited_leaves_the_others_unchanged(world, monkeypatch):
    await varied_jobs(world)
    meanwhile(monkeypatch, lambda: world.say("edit plain: y"))
    assert "at the same moment" in await world.refusal("edit all notify=always")
    assert {job.name for job in await world.db.jobs.listed() if job.version > 1} == {"plain"}


async def test_a_name_that_is_taken_during_an_import_stops_all_of_it(world, monkeypatch):
    meanwhile(monkeypatch, lambda: world.say("schedule j2 every 1h: mine"))
    table = '[[job]]\nname = "j{0}"\nwhen = "every 1d"\ntask = "x"\n'
    assert "Nothing was imported" in await world.refusal("import:\n" + "".join(map(table.format, range(3))))
    assert [job.task for job in await world.db.jobs.listed()] == ["mine"]


async def test_a_large_commit_is_checkpointed_by_another_connection(world, monkeypatch):
    monkeypatch.setattr(database, "_MANY_CHANGES", 0)
    await world.say("schedule plain every 1h: a task that is to be found")
    await world.store._checkpoint
    stored = (world.settings.runner.data_dir / database.DATABASE_FILE).read_bytes()
    assert b"a task that is to be found" in stored
    async with world.store.staging() as writer:
        assert await writer._value("PRAGMA wal_autocheckpoint") == 1000


async def disable_all(world):
    async with world.store.transaction() as db:
        for job in await db.jobs.listed():
            await db.jobs.save(
                job.become(JobState.DEAD_LETTER, failures=4, reason="it broke", alerted_at=1.0)
            )


async def test_enabling_all_stores_what_enabling_each_job_would(world, monkeypatch):
    before = await varied_jobs(world)
    await disable_all(world)
    monkeypatch.delattr(lifecycle, "enable")
    assert "4 jobs enabled" in (await world.say("enable all")).text
    assert await world.db.jobs.listed() == before
    assert await stored_wakes(world) == {job.id: job.wake_at for job in before}


async def test_enabling_all_runs_a_spent_one_shot_once_more(world):
    await world.say("schedule once in 1m retries=0: x")
    world.executor.plan("once", error(), ok())
    await world.advance(HOUR)
    assert "1 job enabled" in (await world.say("enable all")).text
    await world.advance(HOUR)
    assert await world.statuses("once") == [Status.ERROR, Status.OK]


async def test_what_is_done_to_a_job_while_all_are_being_enabled_is_kept(world, monkeypatch):
    await varied_jobs(world)
    await disable_all(world)

    async def act():
        for text in ("edit plain every 5h", "remove hooked", "enable ending", "pause ending"):
            await world.say(text)

    meanwhile(monkeypatch, act)
    assert "2 jobs enabled: noticed, plain" in (await world.say("enable all")).text
    assert (await world.job("plain")).next_fire == world.clock.now() + 5 * HOUR
    states = {job.name: job.state for job in await world.db.jobs.listed()}
    assert states == {"plain": JobState.ACTIVE, "noticed": JobState.ACTIVE, "ending": JobState.PAUSED}


@pytest.mark.parametrize("text", ["enable all", "edit all tz=Asia/Tokyo"])
async def test_a_change_to_all_that_fails_at_its_end_changes_none(world, text):
    await varied_jobs(world)
    if text == "enable all":
        await disable_all(world)
    before = await world.db.jobs.listed()

    async def fail(context):
        await dispatch(context, parse(text))
        raise Refusal("invalid", "Taken back.")

    await world.core.perform(Caller(user=OWNER), fail)
    assert await world.db.jobs.listed() == before
    assert not await world.db.versions.get(before[0].id, 2)


async def test_a_version_reads_back_as_it_was_written(world):
    await world.say('schedule a daily 09:00 budget=50k hosts=a.org note="ü": "x" \\ 🙂\nmore')
    await world.say("teach a: Be brief")
    for job in await varied_jobs(world):
        assert (await world.db.versions.get(job.id, job.version)).definition.parts() == job.parts()


async def test_an_import_at_the_command_line_lists_every_job(world):
    table = '[[job]]\nname = "j{0}"\nwhen = "every 1d"\ntask = "x"\n'
    reply = await world.core.say("import:\n" + "".join(map(table.format, range(40))), Caller(user=OWNER))
    assert all(f"**j{number}**" in reply.text for number in range(40))
