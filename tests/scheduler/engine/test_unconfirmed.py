"""A report that could not be confirmed: how it is told, and what may follow it."""

import re

import pytest

from bot.markdown import to_html
from scheduler.engine import actions
from scheduler.model.message import Purpose
from scheduler.notifications.voice.common import progress
from scheduler.notifications.voice.system import checkin
from tests.support.agent_world import agent_world
from tests.support.scripted_model import ScriptedModel
from tests.support.world import DAY, GUEST, HOUR, MINUTE, OTHER_OPERATOR, OWNER, error, ok

FERRY = ok("leaves at 14:35", unverified=("14:35",), sources=("https://ferry.example/times",))
DOUBT = "I could not find 14:35 in what it read."
LINK = "https://made-up.example/a"


async def fire(world, name, plan):
    world.executor.plan(name, plan)
    await world.say(f"run {name}")
    await world.advance(10)
    return await world.delivered()


async def test_it_is_ok_but_goes_out_under_a_warning_with_its_doubt_on_the_first_line(world):
    await world.say("schedule ferry daily 07:00: When does it leave?")
    (message,) = await fire(world, "ferry", FERRY)
    assert message.body.startswith(f"⚠️ **ferry** · leaves at 14:35. {DOUBT}\nunconfirmed · ")
    await world.restart()
    await fire(world, "ferry", ok())
    plain, flagged = (await world.say("runs ferry")).data["runs"]
    assert (flagged["status"], flagged["unverified"]) == ("ok", ["14:35"])
    assert flagged["sources"] == ["https://ferry.example/times"]
    assert plain["sources"] == plain["unverified"] == []


@pytest.mark.parametrize("command", ["runs", "runs ferry", "report ferry", "why ferry", "show ferry", "list"])
async def test_no_reply_shows_it_as_plain(world, command):
    await world.say("schedule ferry daily 07:00: When does it leave?")
    await fire(world, "ferry", FERRY)
    text = (await world.say(command)).text
    assert "⚠️" in text
    assert "✅" not in text
    assert ("unconfirmed" if command == "list" else DOUBT) in text


async def test_memory_a_digest_and_the_checkin_know_it_as_unconfirmed(world):
    await world.say("schedule ferry daily 07:00: When does it leave?")
    await world.say("schedule digest daily 07:00 given=runs: Sum up")
    await fire(world, "ferry", FERRY)
    await fire(world, "digest", ok(""))
    assert world.executor.specs("digest")[0].data[0].text == (
        "ferry: 1 unconfirmed\n  unconfirmed: leaves at 14:35"
    )
    line = checkin(OWNER, await world.core.verdict(), await world.db.runs.tally(None, 0)).body
    assert line.startswith("⚠️")
    assert "1 could not be confirmed" in line
    await fire(world, "ferry", ok())
    assert world.executor.specs("ferry")[1].memory.recent == (
        f"2027-01-04 (unconfirmed: {DOUBT}): leaves at 14:35",
    )


async def test_progress_a_rehearsal_and_a_follow_up_carry_the_warning(world):
    await world.say("schedule ferry daily 07:00: When does it leave?")
    (report,) = await fire(world, "ferry", FERRY)
    line = progress(await world.job("ferry"), (await world.runs("ferry"))[0], world.clock.now())
    assert line == f"⚠️ **ferry** · unconfirmed · 1s · 100 tokens · {DOUBT}"
    world.executor.plan("ferry", FERRY, FERRY)
    await world.say("try ferry")
    await world.advance(10)
    (rehearsal,) = await world.bodies()
    assert rehearsal.startswith("⚠️ **ferry**, rehearsed")
    assert rehearsal.count(DOUBT) == 2  # its own, and that of the report beside it
    await world.hear("are you sure about that?", reply_to=report)
    await world.advance(10)
    assert (await world.bodies())[-1].startswith(f"⚠️ {DOUBT}\n\nleaves at 14:35")


async def test_a_bundle_counts_it_apart_and_keeps_its_doubt_when_cut_to_first_lines(world):
    await world.say("quiet 07:00-10:00")
    for number in range(8):
        await world.say(f"schedule long{number} daily 09:00: Write")
    await world.say("schedule ferry daily 09:30: When does it leave?")
    world.executor.default = ok("Title\n\n" + "word " * 250)
    world.executor.plan("ferry", FERRY)
    await world.advance(3 * HOUR)
    (bundle,) = await world.bodies()
    heading, first, *_ = bundle.split("\n\n")
    assert "1 unconfirmed report and 8 reports" in heading
    assert first.startswith(f"⚠️ **ferry** · leaves at 14:35. {DOUBT}")


async def test_items_stay_text_and_their_links_cannot_be_clicked(world):
    await world.say("schedule news daily 07:00: Read the news")
    items = (
        LINK,
        "[x](https://made-up.example/b) <b>**y**",
        "https://made-up.example/rss could not be read.",
    )
    (message,) = await fire(world, "news", ok(f"See {LINK} now\n\nMore at [here]({LINK}).", unverified=items))
    replies = [
        (await world.say(f"{command} news")).text for command in ("runs", "report", "why", "show", "memory")
    ]
    for text in (message.body, *replies):
        html = to_html(text)
        assert "made-up" in html
        assert "made-up" not in re.sub("<code>.*?</code>", "", html)
        assert "<b>" not in html
        assert "<strong>y" not in html
    assert "in what it read. `https://made-up.example/rss` could not be read.\n" in message.body


@pytest.mark.parametrize(
    ("notify", "told"),
    [("auto", [1, 1, 1, 1]), ("failures", [0, 1, 1, 0]), ("changes", [1, 1, 0, 1]), ("never", [0, 0, 0, 0])],
)
async def test_who_is_told_of_the_same_words_plain_twice_unconfirmed_and_plain(world, notify, told):
    await world.say(f"schedule ferry daily 07:00 notify={notify}: When does it leave?")
    plain = ok("leaves at 14:35")
    assert [len(await fire(world, "ferry", plan)) for plan in (plain, FERRY, FERRY, plain)] == told


async def test_it_is_never_silent_and_never_disables_its_job(world):
    await world.say("schedule feeds every 1h retries=0: Anything new?")
    world.executor.default = ok("", unverified=("feed.xml could not be read.",))
    await world.advance(5 * HOUR + MINUTE)
    assert [body.partition("\n")[0] for body in await world.bodies()] == 5 * [
        "⚠️ **feeds** · nothing to report. `feed.xml` could not be read."
    ]
    assert (await world.job("feeds")).state == "active"


async def test_a_damaged_list_does_not_make_it_plain(world):
    await world.say("schedule ferry daily 07:00: When does it leave?")
    await fire(world, "ferry", FERRY)
    async with world.store.transaction() as db:
        await db.runs._rows("UPDATE runs SET unverified = '[1', sources = '{'")
    assert (await world.runs("ferry"))[0].unconfirmed


async def asked(world, follower="script post after ferry: cat"):
    await world.say("schedule ferry daily 07:00 notify=never: When does it leave?")
    await world.say(follower)
    (question,) = await fire(world, "ferry", FERRY)
    assert question.purpose is Purpose.QUESTION
    assert not world.executor.specs("post")
    return question


@pytest.mark.parametrize("follower", ["script post after ferry: cat", "watch post after ferry cmd=date"])
async def test_the_question_shows_the_doubt_and_the_report(world, follower):
    await world.say("schedule ferry daily 07:00 notify=never: When does it leave?")
    await world.say(follower)
    await world.advance(10)
    await world.delivered()
    started = len(world.executor.specs("post"))  # a watch has had its first look
    (question,) = await fire(world, "ferry", FERRY)
    assert question.body.startswith(
        f"✋ Shall **post** run on an unconfirmed report of **ferry**? {DOUBT}\n```\nleaves at 14:35\n```"
    )
    assert f"`approve {question.run_id}`" in question.body
    assert DOUBT in (await world.say("why post")).text
    assert len(world.executor.specs("post")) == started


async def test_a_yes_after_a_restart_runs_the_script_once_on_that_report(world):
    question = await asked(world)
    await world.restart(away=HOUR)
    assert await world.delivered() == []
    await world.react(question, "👍")
    await world.react(question, "👍")
    await world.refusal(f"approve {question.run_id}")
    await world.advance(10)
    (spec,) = world.executor.specs("post")
    assert [data.text for data in spec.data] == ["leaves at 14:35"]
    runs = await world.runs("post")
    assert [(run.status, run.fire) for run in runs] == [("needs_human", runs[0].id), ("ok", runs[0].id)]


@pytest.mark.parametrize("how", ["reaction", "command", "other words"])
async def test_a_no_is_recorded_and_final(world, how):
    question = await asked(world)
    if how == "reaction":
        await world.react(question, "👎")
    elif how == "command":
        await world.hear(f"deny {question.run_id}")
    else:
        await world.hear("that time is wrong", reply_to=question)
    assert await world.bodies() == ["⏭️ **post** does not run: you said no to the unconfirmed report."]
    await world.refusal(f"approve {question.run_id}")
    await world.advance(HOUR)
    assert await world.statuses("post") == ["needs_human", "skipped"]
    assert not world.executor.specs("post")


@pytest.mark.parametrize("user", [GUEST, OTHER_OPERATOR])
async def test_only_the_owner_can_say_yes(world, user):
    question = await asked(world)
    await world.refusal(f"approve {question.run_id}", user)
    assert (await world.runs("post"))[0].asking


async def test_a_later_plain_report_neither_waits_nor_answers_the_question(world):
    question = await asked(world)
    await fire(world, "ferry", ok("cancelled"))
    await world.say(f"approve {question.run_id}")
    await world.advance(10)
    assert [spec.data[0].text for spec in world.executor.specs("post")] == ["cancelled", "leaves at 14:35"]


async def test_a_yes_runs_nothing_once_the_report_is_gone(world):
    question = await asked(world)
    async with world.store.transaction() as db:
        await db.runs.delete(run.id for run in await world.runs("ferry"))
    assert "no longer kept" in (await world.say(f"approve {question.run_id}")).text
    assert await world.statuses("post") == ["needs_human", "skipped"]


async def test_questions_do_not_pile_up_without_end(world, monkeypatch):
    monkeypatch.setattr(actions, "EVENTS_WAITING_MAX", 2)
    await asked(world)
    world.executor.default = FERRY
    await world.advance(4 * DAY)
    assert [message.purpose for message in await world.delivered()] == [Purpose.QUESTION, Purpose.ALERT]
    assert await world.statuses("post") == ["needs_human", "needs_human", "skipped"]


@pytest.fixture
async def chain(tmp_path):
    """Its agent `advise` really runs, after `ferry` and before the script `post`."""
    async with ScriptedModel() as model, agent_world(tmp_path, model.route()) as world:
        await world.say("schedule ferry daily 07:00 notify=never: When does it leave?")
        await world.say("schedule advise after ferry: What should I do?")
        await world.say("script post after advise: cat")
        yield world, model


@pytest.mark.parametrize(
    ("says", "unverified"),
    [
        ("Be there by 14:35!", ("14:35",)),
        ("Be there by 2:35 pm, with 12 euros.", ("2:35 pm",)),
        ("The crossing is 1.5 hours, so you will have time to read.", ("1.5 hours",)),
        ("Pack a coat. " * 700 + "It leaves at 14:35.", ("14:35",)),
        ("Pack a coat. " * 700 + "The fare is €12.", ()),
    ],
    ids=["repeated", "reworded", "converted", "at the end", "left out"],
)
async def test_an_agent_follows_at_once_and_cannot_launder_an_item(chain, says, unverified):
    world, model = chain
    model.script(says)
    await fire(
        world, "ferry", ok("At 14:35, for 12 euros, in 90 minutes", unverified=("14:35", "90 minutes"))
    )
    assert "I could not find 14:35 or 90 minutes" in model.requests[-1].text
    assert (await world.runs("advise"))[0].unverified == unverified
    assert await world.statuses("post") == ["needs_human" if unverified else "ok"]


async def test_an_unread_source_and_an_invented_link_stay_in_doubt_down_a_chain(chain):
    (world, model), items = chain, (LINK, "feed.xml could not be read.")
    model.script(f"Big news\n\nRead [this]({LINK}) and https://real.example/b")
    message, _ = await fire(world, "ferry", ok(f"See `{LINK}` or https://real.example/b", unverified=items))
    assert (await world.runs("advise"))[0].unverified == items
    for text in (message.body, (await world.say("report advise")).text):
        assert f"Read this `{LINK}` and https://real.example/b" in text


@pytest.mark.parametrize(
    ("plan", "ending"), [(ok("fine"), "exit 0"), (error("exit 3: no space"), "error: exit 3: no space")]
)
async def test_a_follow_up_on_a_script_gets_the_command_that_ran_and_its_exit_code(world, plan, ending):
    await world.say("script disk daily 07:00: df -h /")
    (message,) = await fire(world, "disk", plan)
    await world.say("edit disk: du -s")
    await world.hear("what does that mean?", reply_to=message)
    await world.advance(10)
    assert [data.text for data in world.executor.specs("disk")[1].data][-2:] == ["df -h /", ending]
