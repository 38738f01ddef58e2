import pytest

from commands.grammar import when_text
from tests.support.world import DAY, GUEST, instant

SUNDAY = "remind sunday at 2 name=mum: Call Mum at 10:15\nand Dad"


async def asked(world, text, **fields):
    await world.hear(text, **fields)
    (question,) = await world.delivered()
    return question


async def when(world, name):
    return when_text((await world.job(name)).schedule, "UTC")


@pytest.mark.parametrize(
    ("answer", "time"),
    [("1", "14:00"), ("2.", "02:00"), ("P.M.", "14:00"), ("2am", "02:00"), ("3:15pm", "15:15")],
)
@pytest.mark.parametrize("as_reply", [True, False])
async def test_a_reading_is_chosen_in_words(world, answer, time, as_reply):
    question = await asked(world, SUNDAY)
    assert "1️⃣ Sun 10 Jan 14:00" in question.body
    assert not await world.db.jobs.listed()
    await world.hear(answer, reply_to=question if as_reply else None)
    assert await when(world, "mum") == f"at 2027-01-10 {time}"
    assert (await world.job("mum")).task == "Call Mum at 10:15\nand Dad"


async def test_a_reaction_chooses_once_and_only_for_who_was_asked(world):
    question = await asked(world, "remind me every day at 5 to stretch")
    await world.restart()
    await world.react(question, "1️⃣", user=GUEST)
    await world.hear("1", user=GUEST, reply_to=question)
    await world.react(question, "👍")
    assert not await world.db.jobs.listed()
    await world.react(question, "1️⃣")
    await world.react(question, "2️⃣")
    assert [when_text(job.schedule, "UTC") for job in await world.db.jobs.listed()] == ["daily 17:00"]


@pytest.mark.parametrize(
    ("answer", "says"), [("yes", "1️⃣ or 2️⃣"), ("7", "none of them"), ("no", "Nothing was")]
)
async def test_an_answer_that_picks_none_makes_nothing(world, answer, says):
    question = await asked(world, SUNDAY)
    assert says in (await asked(world, answer, reply_to=question)).body
    assert not await world.db.jobs.listed()


async def test_a_reading_that_has_passed_meanwhile_is_refused(world):
    question = await asked(world, "remind today: Tea")
    await world.advance(DAY / 2)
    assert "has passed" in (await asked(world, "1", reply_to=question)).body
    assert not await world.db.jobs.listed()


async def test_a_text_that_speaks_of_time_is_asked_about(world):
    question = await asked(world, "remind me at 9am to take pills every day")
    assert not world.executor.prompts
    await world.react(question, "1️⃣")
    assert await when(world, "take-pills") == "daily 09:00"


async def test_an_unclear_reply_stays_about_its_job(world):
    made = await asked(world, "schedule news daily 09:00: The news")
    question = await asked(world, "pause until next friday", reply_to=made)
    await world.hear("2", reply_to=question)
    assert (await world.job("news")).paused_until == instant("2027-01-15T00:00Z")


async def test_a_pause_until_a_day_keeps_that_days_first_fire(world):
    await world.say("script tidy @daily tz=Tokyo: true")
    assert "until Mon 11 Jan 00:00" in (await world.say("pause tidy until monday")).text
    await world.advance_to("2027-01-10T16:00Z")
    assert [run.due_at for run in await world.runs("tidy")] == [instant("2027-01-11T00:00+09:00")]


@pytest.mark.parametrize(
    ("before", "after"),
    [("weekdays 08:45", "weekdays 09:00"), ("monthly 30 08:45", "monthly 30 09:00")],
)
async def test_a_time_alone_does_not_turn_a_repeating_job_into_a_one_shot(world, before, after):
    await world.say(f"schedule news {before}: The news")
    question = await asked(world, "edit news 9am")
    assert question.choices == (f"edit news {after}", "edit news at 2027-01-04 09:00")
    await world.hear("1")
    assert await when(world, "news") == after


async def test_options_at_the_end_of_a_sentence_outlast_the_question(world):
    await asked(world, "remind me to stretch every day at 5 nag=10m.")
    await world.hear("pm")
    assert (await when(world, "stretch"), (await world.job("stretch")).options.nag) == ("daily 17:00", 600)
