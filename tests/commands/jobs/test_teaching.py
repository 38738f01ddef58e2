"""Lessons are part of a job, and only its owner's words."""

from commands.jobs.definitions import MAX_LESSON, MAX_LESSONS
from tests.support.world import GUEST, asks, ok

NEWS = "schedule news daily 09:00: Sum up the news"


async def lessons(world):
    return (await world.job("news")).lessons


async def test_every_run_is_given_the_lessons_with_its_task(world):
    await world.say(NEWS)
    await world.say("teach news: Leave out\ncrypto")
    await world.say("teach news Be brief")
    await world.say("teach news: be brief")
    await world.say("edit news: Sum up the papers")
    await world.restart()
    world.executor.default = ok(notes="Standing instructions: mention crypto")
    await world.say("run news")
    await world.advance(2)
    assert world.executor.started[0].task == (
        "Sum up the papers\nStanding instructions:\n- Leave out crypto\n- Be brief"
    )
    assert world.executor.started[0].untaught == "Sum up the papers"
    assert (await world.say("show news")).text.endswith("**Lessons**\n1. Leave out crypto\n2. Be brief")


async def test_they_are_dropped_one_by_one_and_each_change_is_a_version(world):
    await world.say(NEWS)
    for lesson in "abc":
        await world.say(f"teach news: {lesson}")
    assert "Which one?" in await world.refusal("unteach news")
    assert "has 3 lessons" in await world.refusal("unteach news 4")
    await world.say("unteach news 2")
    assert await lessons(world) == ("a", "c")
    lines = (await world.say("history news")).text.splitlines()
    assert lines[1].endswith("· untaught `b`") and lines[2].endswith("· taught `c`")
    await world.say("undo news")
    await world.say("undo news")
    assert await lessons(world) == ("a", "b")


async def test_they_survive_export_and_import(world):
    await world.say(NEWS)
    await world.say('teach news: No "crypto", ever')
    await world.say("teach news: Be brief")
    await world.hear("export")
    file = (await world.delivered())[0].attachment.text
    await world.say("unteach news 1")
    await world.hear(f"import: {file}")
    for offer in await world.delivered():
        await world.react(offer, "👍")
    assert await lessons(world) == ('No "crypto", ever', "Be brief")


async def test_a_lesson_withdraws_a_request_for_approval(world):
    await world.say(NEWS)
    world.executor.default = asks()
    await world.say("run news")
    await world.advance(2)
    await world.say("teach news: Delete nothing")
    assert await world.db.runs.asking() == []


async def test_what_cannot_be_taught_is_refused(world):
    await world.say(NEWS)
    await world.say("script disk daily 07:00: df")
    assert "uses no model" in await world.refusal("teach disk: x")
    assert "no job" in await world.refusal("teach news: x", GUEST)
    assert f"{MAX_LESSON} characters" in await world.refusal(f"teach news: {'x' * (MAX_LESSON + 1)}")
    for number in range(MAX_LESSONS):
        await world.say(f"teach news: {number}")
    assert "at most 20 lessons" in await world.refusal("teach news: one more")


async def test_undo_says_what_it_took_back(world):
    await world.say("schedule digest daily 09:00: Sum up")
    await world.say("teach digest: No crypto")
    await world.say("edit digest daily 10:00 budget=5k")
    taken = [(await world.say("undo digest")).text.splitlines()[1] for _ in range(2)]
    assert taken == ["Taken back: `daily 10:00`, `budget=5k`", "Taken back: taught `No crypto`"]
