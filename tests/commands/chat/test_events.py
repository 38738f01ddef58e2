"""Events, edits, replies and reactions."""

import pytest

from scheduler.engine.actions import submit_event
from scheduler.model.message import Purpose
from scheduler.model.run import Carry, Trigger
from tests.support.world import GUEST, HOUR, MINUTE, OTHER_OPERATOR, OWNER, ROOM, asks, hangs, instant, ok


async def message_of(world, purpose, *plans, command="schedule a every 1h: x"):
    """What job `a` sends at its first fire."""
    world.executor.plan("a", *plans)
    await world.say(command)
    await world.advance(HOUR + 10)
    (message,) = await world.delivered()
    assert message.purpose is purpose
    return message


async def continuations(world):
    await world.advance(10)
    return [(spec.continuation.kind, spec.continuation.text) for spec in world.executor.specs("a")[1:]]


@pytest.mark.parametrize("text", ["remind in 1h: Tea", "lsit"])
async def test_an_event_is_carried_out_and_answered_once_across_a_restart(world, text):
    event = await world.hear(text)
    await world.hear(text, event=event)
    await world.restart()
    await world.hear(text, event=event)
    assert len(await world.delivered()) == 1
    assert len(await world.db.jobs.listed()) == (text != "lsit")


async def test_a_declined_event_is_answered_once_in_the_same_words(world):
    for _ in range(2):
        await world.chat.decline(event="$e", user=OWNER, room=ROOM, text="⚠️ No *key*.")
    assert await world.bodies() == ["⚠️ No *key*."]


async def test_a_duration_counts_from_when_it_was_sent(world):
    await world.hear("remind in 20m name=a: Tea", sent_at=world.clock.now() - 5 * MINUTE)
    assert (await world.job("a")).next_fire == instant("2027-01-04T08:15:00Z")


async def test_a_refused_command_that_is_edited_runs_once(world):
    event = await world.hear("remind in 1 our: Tea")
    await world.hear("remind in 1 huor: Tea", replaces=event)
    await world.hear("remind in 1 hour: Tea", replaces=event)
    await world.hear("remind in 2 hours: Tea", replaces=event)
    assert len(await world.db.jobs.listed()) == 1
    assert "`edit JOB" in (await world.bodies())[-1]


async def test_editing_an_accepted_command_makes_no_second_job(world):
    event = await world.hear("schedule a daily 09:00: x")
    await world.hear("schedule b daily 09:00: x", replaces=event)
    assert [job.name for job in await world.db.jobs.listed()] == ["a"]
    assert "`edit JOB" in (await world.bodies())[-1]


async def test_an_edit_that_overtakes_its_original_counts_for_both(world):
    await world.hear("remind in 2h: Tea", replaces="$original")
    await world.hear("remind in 1h: Tea", event="$original")
    assert len(await world.db.jobs.listed()) == 1


@pytest.mark.parametrize("answer", ["The main branch", "list", "stop", "yes", "no", "remove it: all of it"])
async def test_any_reply_to_a_question_is_its_answer_even_if_it_reads_as_a_command(world, answer):
    question = await message_of(world, Purpose.QUESTION, asks("Which?", "question"))
    await world.hear(answer, reply_to=question)
    assert await continuations(world) == [("answer", answer)]


@pytest.mark.parametrize(
    ("reply", "continuation"),
    [
        ("Yes.", ("approve", "")),
        ("👍", ("approve", "")),
        ("Ok 👍🏻", ("approve", "")),
        ("approve", ("approve", "")),
        ("ok?", ("deny", "ok?")),
        ("I can do it", ("deny", "I can do it")),
        ("no", ("deny", "")),
        ("deny", ("deny", "")),
        ("yes, but only the cache", ("deny", "yes, but only the cache")),
        ("stop", ("deny", "stop")),
        ("try again", ("deny", "try again")),
        ("remove less", ("deny", "remove less")),
    ],
)
async def test_only_a_plain_yes_approves(world, reply, continuation):
    question = await message_of(world, Purpose.QUESTION, asks())
    await world.hear(reply, reply_to=question)
    assert await continuations(world) == [continuation]


async def test_a_command_about_the_job_that_asks_for_approval_leaves_the_request_open(world):
    question = await message_of(world, Purpose.QUESTION, asks())
    await world.hear("show", reply_to=question)
    assert (await world.bodies())[0].startswith("**a** · agent")
    assert await continuations(world) == []


async def test_a_reaction_approves_once_and_only_from_the_user_asked(world):
    question = await message_of(world, Purpose.QUESTION, asks())
    for key, user in (("👍", OTHER_OPERATOR), ("👍", GUEST), ("😂", OWNER)):
        await world.react(question, key, user)
    assert await continuations(world) == await world.delivered() == []
    await world.react(question, "👍🏿")
    assert await continuations(world) == [("approve", "")]
    await world.react(question, "👍")
    await world.hear("yes", reply_to=question)
    assert await continuations(world) == [("approve", "")]


@pytest.mark.parametrize("user", [OTHER_OPERATOR, GUEST])
async def test_nobody_else_can_answer_in_words_either(world, user):
    question = await message_of(world, Purpose.QUESTION, asks())
    await world.hear("yes", user, reply_to=question)
    assert await continuations(world) == []


async def test_a_yes_that_replies_to_nothing_approves_nothing(world):
    await message_of(world, Purpose.QUESTION, asks())
    await world.hear("yes")
    assert await continuations(world) == []


async def test_a_reaction_to_a_report_does_nothing(world):
    await world.react(await message_of(world, Purpose.REPORT), "👍")
    assert await world.delivered() == []


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize("text", ["What about sport?", "list the sources too", "yes"])
async def test_a_reply_to_a_report_is_a_follow_up_answered_where_it_was_asked(world, in_thread, text):
    report = await message_of(world, Purpose.REPORT, ok("News."), ok("No sport."))
    thread = f"${report.id}" if in_thread else None
    event = await world.hear(text, reply_to=report, thread=thread)
    assert await continuations(world) == [("follow_up", text)]
    first, second = world.executor.specs("a")
    assert (second.continuation.journal, second.options) == (first.fire_id, first.options)
    progress, answer = await world.delivered()
    assert answer.body.startswith("No sport.")
    assert (progress.thread, answer.thread, answer.reply_to, answer.room) == (thread, thread, event, ROOM)
    assert world.executor.prompts == []


async def test_a_thread_goes_on_from_its_latest_answer_or_else_from_its_root(world):
    report = await message_of(world, Purpose.REPORT)
    thread = f"${report.id}"
    await world.hear("Tell me more", reply_to="$something-of-my-own", thread=thread)
    await world.advance(10)
    await world.hear("And then?", reply_to=(await world.delivered())[-1], thread=thread)
    first, second, third = world.executor.specs("a")
    assert (second.continuation.journal, third.continuation.journal) == (first.fire_id, second.fire_id)


async def test_a_second_question_in_a_thread_need_not_wait_for_the_first_answer(world):
    report = await message_of(world, Purpose.REPORT, ok(), ok(takes=5))
    await world.hear("Tell me more", reply_to=report, thread=f"${report.id}")
    (progress,) = await world.delivered()
    await world.hear("And in French", reply_to=progress, thread=f"${report.id}")
    assert await continuations(world) == [("follow_up", "Tell me more"), ("follow_up", "And in French")]
    _, second, third = world.executor.specs("a")
    assert third.continuation.journal == second.fire_id


async def test_a_follow_up_on_a_scripts_report_is_given_that_report(world):
    report = await message_of(world, Purpose.REPORT, ok("93% full"), command="script a every 1h: df")
    await world.hear("Is that bad?", reply_to=report)
    spec = world.executor.specs("a")[-1]
    assert (spec.kind, spec.task) == ("agent", "Is that bad?")
    assert "93% full" in spec.data[0].text


async def test_a_guest_cannot_follow_up_on_anothers_report(world):
    report = await message_of(world, Purpose.REPORT)
    for text in ("What else is in there?", "show"):
        await world.hear(text, GUEST, reply_to=report)
    assert await continuations(world) == []
    assert all("There is no" in body for body in await world.bodies())


async def test_a_command_sent_as_a_reply_needs_no_name(world):
    report = await message_of(world, Purpose.REPORT, ok(), hangs())
    for command in ("edit daily 07:00", "edit: new", "undo", "run", "stop", "why", "report", "pause for 2d"):
        await world.hear(command, reply_to=report)
    job = await world.job("a")
    assert (job.schedule.expression, job.task, job.state) == ("0 7 * * *", "x", "paused")
    assert await world.statuses("a") == ["ok", "cancelled"]
    await world.hear("remove", reply_to=report)
    await world.hear("undo", reply_to=(await world.delivered())[-1])
    assert (await world.job("a")).id == job.id


async def test_a_name_in_the_command_beats_the_message_replied_to(world):
    report = await message_of(world, Purpose.REPORT)
    await world.say("script b daily 09:00: date")
    await world.hear("pause b", reply_to=report)
    assert [job.state for job in await world.db.jobs.listed()] == ["active", "paused"]


async def test_snooze_brings_a_reminder_again_and_leaves_its_schedule(world):
    reminder = await message_of(world, Purpose.REMINDER, command="remind every 1h name=a: Stretch")
    await world.hear("Snooze 10 min", reply_to=reminder)
    await world.advance(11 * MINUTE)
    assert (await world.bodies())[-1] == "🔔 Stretch"
    assert (await world.job("a")).next_fire == instant("2027-01-04T10:00:00Z")


async def test_snooze_repeats_what_an_event_said_and_not_the_template(world):
    await world.say("remind on webhook name=a: Build {{ state }}")
    async with world.scheduler.transaction() as transaction:
        await submit_event(transaction, await world.job("a"), Trigger.WEBHOOK, Carry(task="Build failed"))
    await world.advance(1)
    (reminder,) = await world.delivered()
    await world.hear("snooze 10m", reply_to=reminder)
    await world.advance(11 * MINUTE)
    assert (await world.bodies())[-1] == "🔔 Build failed"


async def test_a_follow_up_on_a_worker_needs_no_model_in_the_bots_own_config(world):
    await world.restart(runner=world.settings.runner.model_copy(update={"models": {}}), pools={"gpu": 1})
    report = await message_of(world, Purpose.REPORT, command="schedule a every 1h worker=gpu: x")
    await world.hear("And why?", reply_to=report)
    await world.advance(MINUTE)
    assert world.executor.specs("a")[-1].continuation.text == "And why?"


@pytest.mark.parametrize(("reply", "said"), [("hmm", "`snooze 1h`"), ("snooze 10", "`10m`")])
async def test_another_reply_to_a_reminder_shows_how_to_snooze(world, reply, said):
    reminder = await message_of(world, Purpose.REMINDER, command="remind in 1h name=a: Stretch")
    await world.hear(reply, reply_to=reminder)
    assert said in (await world.bodies())[0]
    assert world.executor.prompts == []
