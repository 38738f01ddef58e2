import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler.model.message import DAMAGED, Delivery, Message, Purpose
from scheduler.notifications.backlog import in_sending_order, to_bundle
from scheduler.store.database import DATABASE_FILE
from tests.support.world import DAY, HOUR, MINUTE, OWNER, error, ok


def message(purpose, job=None, **fields):
    return Message(purpose=Purpose(purpose), user=OWNER, body="", job_id=job, **fields)


def as_sent(messages):
    """Each message that goes out, as the list of those that it stands for."""
    groups = {group[0].id: group for group in to_bundle(messages, HOUR)}
    joined = {each.id for group in groups.values() for each in group[1:]}
    left = [
        message("report", id=each.id, bundled_jobs=tuple({one.job_id for one in groups[each.id]}))
        if each.id in groups
        else each
        for each in messages
        if each.id not in joined
    ]
    return [groups.get(each.id, [each]) for each in in_sending_order(left)]


def test_replies_questions_and_reminders_pass_a_backlog_which_goes_as_one():
    own, others = ([message("report", job) for job in jobs] for jobs in ("aaa", "bcbcbc"))
    reminder, question, reply = message("reminder", "r"), message("question", "a"), message("reply")
    sent = as_sent([*others[:3], *own, *others[3:], reminder, question, reply])
    assert sent == [[reply], own, [reminder], [question], others]


def test_a_few_messages_or_fresh_ones_are_no_backlog():
    assert to_bundle([message("report", "a") for _ in range(4)], HOUR) == []
    assert to_bundle([message("report", "a", created_at=HOUR - 5) for _ in range(50)], HOUR) == []


MESSAGES = st.builds(
    message,
    st.sampled_from([*["report"] * 6, *Purpose]),
    st.sampled_from([None, *"aabbc"]),
    room=st.sampled_from([None, None, "!dm"]),
    tried_at=st.sampled_from([*[None] * 6, 1.0]),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(MESSAGES, min_size=10, max_size=40))
def test_each_message_goes_once_and_each_job_keeps_its_order(messages):
    groups = as_sent(messages)
    sent = [each for group in groups for each in group]
    assert sorted(each.id for each in sent) == sorted(each.id for each in messages)
    for belongs in (
        *(lambda each, job=job: each.job_id == job for job in "abc"),
        lambda each: each.purpose == "reply",
    ):
        assert list(filter(belongs, sent)) == list(filter(belongs, messages))
    assert not any(each.tried_at for group in groups if len(group) > 1 for each in group)


async def test_quiet_hours_drop_nothing_however_much_they_held(world):
    await world.say("quiet 07:00-12:00")
    plans = [ok(f"Number {number}\n\n{'word ' * 50}") for number in range(230)]
    world.executor.plan("a", *plans[:100], error("it broke"), *plans[100:])
    await world.say("script a every 1m expires=232m: x")
    await world.advance(4 * HOUR + MINUTE)
    first, second = await world.bodies()
    assert re.findall(r"Number (\d+)", first + second) == [str(number) for number in range(230)]
    assert (first + second).count("[Open the report](") == 230
    assert first.index("Number 99") < first.index("it broke") < first.index("Number 100")


DAMAGE = ["purpose = 'x'", "attachment = '{'", "body = x'00ff'", "hold_until = 'soon'", "user = x'00'"]
DAMAGE += ["id = id || CAST(x'ff' AS TEXT)", "files = '[1]'"]


def damage(world, how):
    with closing(sqlite3.connect(world.settings.runner.data_dir / DATABASE_FILE)) as connection, connection:
        connection.execute(f"UPDATE messages SET {how} WHERE seq = 1")


async def two_held_reports(world):
    await world.say("quiet 07:00-09:00")
    for name in "ab":
        await world.say(f"script {name} in 1m: x")
    await world.advance(2 * MINUTE)


@pytest.mark.parametrize("how", DAMAGE)
async def test_a_damaged_message_is_set_aside_and_told_of_and_the_tick_goes_on(world, how):
    await two_held_reports(world)
    damage(world, how)
    await world.say("remind in 2h: Still here")
    await world.advance(3 * HOUR)
    told = "\n".join(await world.bodies())
    (aside,) = await world.db.messages.in_state(Delivery.REFUSED)
    assert told.count("was set aside") == 1 and f"`report {aside.run_id}`" in told
    assert told.count("· Done.") == 1 and told.endswith("🔔 Still here")
    assert "damaged" in (await world.say("status")).text
    await world.advance(7 * DAY)
    assert (await world.core.verdict()).level == "well"


async def test_a_message_whose_text_is_no_longer_utf8_goes_with_what_is_left_of_it(world):
    await two_held_reports(world)
    damage(world, "body = body || CAST(x'ff' AS TEXT)")
    await world.advance(HOUR)
    (bundle,) = await world.bodies()
    assert bundle.count("· Done.") == 2 and "\ufffd" in bundle


def test_a_damaged_message_joins_no_bundle():
    whole = [message("report", "a") for _ in range(5)]
    assert to_bundle([*whole, message("alert", "a", error=DAMAGED)], HOUR) == [whole]
