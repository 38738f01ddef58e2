"""A plan is made once for each version of a job and each pin."""

import pytest

from bot.markdown import to_html
from runner.spec import Plan
from tests.support.world import error, ok

PLAN = Plan(
    guided=True,
    sources=("https://a.example/status",),
    calls=("https://b.example/ping",),
    unclear=("https://c.example/",),
    condition="Is it up?",
    on="no",
    quiet=True,
)
JOB = "schedule up daily 07:00 retries=0: Read https://a.example/status and ping"


async def given(world, command="run up", result=None):
    """The plan that the next run gets."""
    world.executor.plan("up", result or ok())
    await world.say(command)
    await world.advance(10)
    return world.executor.specs("up")[-1].plan


@pytest.fixture
async def planned(world):
    await world.say(JOB)
    assert await given(world, result=ok(plan=PLAN)) is None


@pytest.mark.parametrize("result", [ok(plan=PLAN), error(plan=PLAN, source_down=True), error(plan=PLAN)])
async def test_it_is_kept_whatever_the_outcome(world, result):
    await world.say(JOB)
    await given(world, result=result)
    await world.restart()
    await world.say("enable up")
    assert [await given(world), await given(world), await given(world, "try up")] == [PLAN] * 3


@pytest.mark.usefixtures("planned")
@pytest.mark.parametrize(
    "commands",
    [
        ["edit up: Other work"],
        ["edit up daily 06:00", "undo up"],
        ["remove up", "undo up"],
        ["repin up"],
        ["repin all"],
        ["memory up clear"],
    ],
)
async def test_what_drops_it(world, commands):
    for command in commands:
        await world.say(command)
    assert await given(world) is None


async def test_one_made_before_an_edit_is_not_kept(world):
    await world.say(JOB)
    await given(world, result=ok(plan=PLAN, takes=15))
    await world.say("edit up: Other work")
    await world.advance(10)
    assert await given(world) is None


@pytest.mark.usefixtures("planned")
async def test_a_rehearsal_on_another_model_neither_gets_nor_leaves_one(world):
    pinned, world.executor.serves = world.executor.serves, "another"
    assert await given(world, "try up", ok(plan=Plan())) is None
    world.executor.serves = pinned
    assert await given(world) == PLAN


@pytest.mark.usefixtures("planned")
async def test_a_follow_up_neither_gets_nor_leaves_one(world):
    (report,) = await world.delivered()
    world.executor.plan("up", ok(plan=Plan()))
    await world.hear("and since when is that?", reply_to=report)
    await world.advance(10)
    assert [spec.plan for spec in world.executor.specs("up")] == [None, None]
    assert await given(world) == PLAN


@pytest.mark.usefixtures("planned")
@pytest.mark.parametrize("damage", ["plan = '{'", "plan = '[]'", "pin = '7'", "version = 'x'"])
async def test_a_damaged_row_is_no_plan(world, damage):
    async with world.store.transaction() as db:
        await db.plans._rows(f"UPDATE plans SET {damage}")
    assert (await world.say("show up")).data["plan"] is None
    assert await given(world) is None


async def test_show_says_it_in_words_and_as_data(world):
    await world.say(JOB)
    assert "first run decides which of its addresses" in (await world.say("show up")).text
    await given(world, result=ok(plan=PLAN))
    shown = await world.say("show up")
    assert (
        "Reads ahead: `https://a.example/status`\nOnly calls: `https://b.example/ping`\n"
        "Left to the model: `https://c.example/`\nSpeaks only if the answer is no: Is it up?\n"
    ) in shown.text
    assert "decides" not in shown.text
    assert shown.data["plan"]["calls"] == ["https://b.example/ping"]


async def test_show_says_nothing_where_there_is_nothing_to_say(world):
    await world.say("schedule up daily 07:00: Write a verse")
    await world.say("script get daily 07:00: curl https://a.example/")
    texts = [(await world.say(f"show {name}")).text for name in ("up", "get")]
    await given(world, result=ok(plan=Plan(guided=True, condition="it rains")))
    for text in (*texts, (await world.say("show up")).text):
        assert not any(word in text for word in ("decides", "ahead", "calls", "Speaks"))


async def test_the_condition_is_inert(world):
    await world.say("schedule up daily 07:00: Tell me if it rains")
    await given(world, result=ok(plan=Plan(quiet=True, condition="x\n# *y* [z](https://made-up.example)")))
    html = to_html((await world.say("show up")).text)
    assert "Speaks only if the answer is yes: x # *y* <code>[z](https://made-up.example</code>)" in html
