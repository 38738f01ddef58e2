"""A fire with the inputs of the last one is not put to the model, unless its answer could differ."""

import json
from dataclasses import fields, make_dataclass, replace

import pytest

from runner.learnt import Learnt
from runner.spec import Data, Memory, Plan, RunSpec
from scheduler.engine.actions import submit_event
from scheduler.model.run import Trigger
from scheduler.model.states import Status
from scheduler.rules.payloads import carry_of
from tests.runner.kinds.agent.learning.conftest import needing, pages
from tests.support.scripted_model import call, in_form
from tests.support.world import error

HOME = "workspace=home"


@pytest.fixture
def notes(bot):
    (bot.home / "notes.md").write_text("The roof leaks.")
    bot.model.default = "It leaks."
    return bot.home / "notes.md"


async def test_it_is_recorded_with_the_earlier_report_and_does_not_ring(bot, notes):
    await bot.hourly("Sum up notes.md", HOME)
    assert len((await bot.fire()).messages) == 1
    for _ in range(2):
        fired = await bot.fire()
        assert (fired.requests, fired.messages, fired.run.status) == ([], [], Status.OK)
    told = await bot.world.say(f"report {fired.run.id}")
    assert (told.data["report"], told.data["run"]["unchanged"]) == ("It leaks.", True)
    assert "with 2 fires unchanged" in (await bot.world.say("show job")).text
    assert len((await bot.world.say("memory job")).data["memory"]["recent"]) == 1
    notes.write_text("The roof is mended.")
    assert await bot.requests(2) == [1, 0]


@pytest.mark.usefixtures("notes")
async def test_it_rings_under_notify_always_and_its_followers_start(bot):
    await bot.hourly("Sum up notes.md", f"{HOME} notify=always")
    await bot.world.say("script second after job: true")
    await bot.fire()
    fired = await bot.fire()
    await bot.world.advance(5)
    assert "It leaks.\nunchanged" in next(each for each in fired.messages if "**job**" in each)
    assert (fired.requests, len(await bot.world.runs("second"))) == ([], 2)


@pytest.mark.usefixtures("notes")
async def test_a_silence_is_repeated_as_one(bot, model):
    model.default = "[SILENT]"
    await bot.hourly("Tell me if notes.md speaks of fire", HOME)
    await bot.fire()
    run = (await bot.fire()).run
    assert run.unchanged and run.silent


@pytest.mark.usefixtures("notes")
async def test_run_and_try_always_ask_and_so_does_a_new_date_in_the_jobs_zone(bot):
    await bot.hourly("Sum up notes.md", f"{HOME} tz=Pacific/Auckland")
    await bot.fire()
    assert [len((await bot.fire(command)).requests) for command in ("run job", "try job")] == [1, 1]
    assert await bot.requests(3) == [0, 1, 0]  # 23:00, 00:00 and 01:00


@pytest.mark.usefixtures("notes")
@pytest.mark.parametrize("between", ["unconfirmed", "error"])
async def test_only_a_plain_ok_stands_for_the_next_fire(bot, model, between):
    await bot.hourly("Sum up notes.md", HOME)
    if between == "error":
        await bot.fire()
        bot.world.executor.plan("job", error(retryable=False))
    else:
        model.script(*["It costs 4,812 to mend."] * 2)
    await bot.fire()
    assert await bot.requests(2) == [1, 0]


@pytest.mark.usefixtures("notes")
async def test_a_lesson_is_an_input(bot):
    await bot.hourly("Sum up notes.md", HOME)
    await bot.fire()
    await bot.world.say("teach job: be brief from now on")
    assert await bot.requests(2) == [1, 0]


async def test_all_of_a_payload_is_an_input_also_where_the_task_takes_one_field(bot, model):
    world, asked = bot.world, []
    await world.say("schedule job on webhook: Sum up {{ text }}")
    for number in (1, 1, 2):
        text = json.dumps({"text": "A parcel came.", "number": number})
        async with world.scheduler.transaction() as transaction:
            job = await world.job("job")
            run = await submit_event(transaction, job, Trigger.WEBHOOK, carry_of(job, text, json.loads(text)))
            await transaction.db.payloads.put(run.fire, text)
        await world.advance(5)
        asked.append(len(model.requests))
    assert asked == [1, 1, 2]


async def test_pages_that_the_model_reads_by_itself_count_too(bot, model, site):
    model.default = needing(*pages(site, "ferry", "tide"))
    await bot.hourly(f"Sum up ferry and tide from {site.url('/')}")
    assert await bot.requests(4) == [3, 2, 2, 0]
    site.pages["/tide"] += "Flood."
    fired = await bot.fire()
    assert (len(fired.requests), len(fired.messages)) == (1, 1)


async def test_a_page_that_was_read_beyond_the_plan_is_read_again(bot, model, site):
    reads = pages(site, "front", "4711")
    site.pages["/front"] += site.url("/4711")
    model.default = needing(*reads)
    await bot.hourly(f"Sum up the top story of {site.url('/front')}")
    await bot.requests(4)
    site.pages["/4711"] += "Corrected."
    fired = await bot.fire()
    assert "Corrected." in fired.requests[-1].text and fired.messages


@pytest.mark.parametrize(
    ("task", "text"),
    [
        ("Warn me of a deadline in notes.md", "Tax: 2027-01-04"),
        ("Is there a meeting within the hour in notes.md?", "Half past ten: Ada"),
        ("Anything for me in notes.md?", "Dentist 14:30"),
        ("Anything for me in notes.md?", "Dentist 2027-01-04T14:30:00Z"),
        ("Anything for me in notes.md?", '{"at": 1799073000}'),
        ("Anything for me in notes.md?", "Tax is due 4 January"),
        ("Is the shop in notes.md open?", "Nine to five"),
        ("Was steht als Nächstes in notes.md?", "Zahnarzt"),
        ("Onko notes.md vanhentunut?", "2027-01-04 07:00 UTC"),
        ("Pick a dinner from notes.md", "Soup, stew"),
        ("Give me a word from notes.md", "otter, heron"),
        ("Remind me of notes.md", "Drink water"),
        ("If notes.md says so, restart the pump", "All is well"),
        ("Say hi", ""),
        ("Is anything in notes.md imminent?", "Dentist after lunch"),
        ("Can I catch the ferry in notes.md?", "The ferry goes at dusk"),
        ("Is the pharmacy in notes.md serving?", "The pharmacy is serving nine to five"),
        ("Has the backup in notes.md lapsed?", "backup 2027-01-04 07:00 UTC, lapsed: no"),
        ("Tell me if notes.md mentions something imminent", "Dentist after lunch"),
        ("Sum up notes.md", "Dentist at half past two"),
        ("Read me a line of notes.md", "One line.\nAnother line."),
        ("Amuse me with notes.md", "otter, heron"),
        ("What should I cook from notes.md?", "I should cook soup or stew"),
        ("Sum up notes.md and water the plants", "The plants need water"),
        ("Czy coś z notes.md zaraz się zacznie?", "Dentysta po obiedzie"),
    ],
)
async def test_a_job_whose_answer_may_differ_is_never_skipped(bot, notes, task, text):
    notes.write_text(text)
    await bot.hourly(task, HOME)
    assert await bot.requests(3) == [1, 1, 1]


@pytest.mark.parametrize(
    "task",
    [
        "Give me a short summary of notes.md, in two sentences",
        "Which roofs in notes.md have leaks?",
        "Let me know if notes.md mentions dry rot. Otherwise stay silent.",
    ],
)
@pytest.mark.usefixtures("notes")
async def test_a_task_whose_words_are_all_accounted_for_is_skipped(bot, task):
    await bot.hourly(task, HOME)
    assert await bot.requests(2) == [1, 0]


async def test_a_fire_whose_dates_are_explained_is_not_skipped(bot, model, notes):
    notes.write_text("Roof checked 2027-01-03 07:00 UTC")
    model.enforces_schema = True
    model.script(in_form(steps=["read notes.md", "tell what is over a day old"]), in_form(answer="READ"))
    await bot.hourly("Sum up notes.md", HOME)
    assert "26 hours ago" in (await bot.fire()).requests[-1].text
    assert "27 hours ago" in (await bot.fire()).requests[-1].text


@pytest.mark.usefixtures("notes")
async def test_a_question_between_two_fires_is_answered_and_changes_nothing(bot, model):
    await bot.hourly("Sum up notes.md", HOME)
    await bot.fire()
    before = len(model.requests)
    await bot.world.say("ask Sum up notes.md")
    await bot.world.advance(5)
    assert len(model.requests) > before
    assert await bot.requests(1) == [0]


async def test_a_time_that_is_past_is_no_reason(bot, notes):
    notes.write_text("Mon, 04 Jan 2027 07:00:00 +0000: the roof leaks")
    await bot.hourly("Sum up notes.md", HOME)
    assert await bot.requests(2) == [1, 0]


@pytest.mark.usefixtures("notes")
@pytest.mark.parametrize(
    "deed",
    [call("write_file", path="notes.md", content="The roof leaks."), call("remember", note="It leaks.")],
)
async def test_nor_is_one_that_acted(bot, model, deed):
    model.default = needing(("", deed))
    await bot.hourly("Go through notes.md", HOME)
    assert await bot.requests(3) == [2, 2, 2]


@pytest.mark.usefixtures("notes")
async def test_nor_is_one_whose_report_tells_the_time(bot, model):
    model.default = "It will rain in a few minutes."
    await bot.hourly("Go through notes.md", HOME)
    assert await bot.requests(2) == [1, 1]


@pytest.mark.parametrize("plan", [Plan(), Plan(guided=True, open=False, tells=True)], ids=["open", "guided"])
async def test_every_part_of_a_spec_is_an_input_even_one_that_is_added_later(job, plan):
    Later = make_dataclass("Later", [("added", tuple, ())], bases=(RunSpec,), frozen=True, kw_only=True)
    make, fires = job.spec, iter(range(99))
    job.spec = lambda added=(), **more: Later(
        **{each.name: getattr(make(**more), each.name) for each in fields(RunSpec)}, added=added
    )
    given = {"task": "Sum it up", "plan": plan, "data": (Data("The payload", "a"),)}
    learnt = (await job.run(**given, learnt=Learnt())).learnt

    async def is_skipped(**changes):
        return (await job.run(**given | changes, learnt=learnt, fire_id=f"f{next(fires)}")).unchanged

    assert await is_skipped()
    assert await is_skipped(allowance=9_000, cost_allowance=2.5)
    assert await is_skipped(memory=Memory(recent=("It said so.",), told=("Labc",)))
    assert not await is_skipped(data=(Data("The payload", "b"),))
    assert not await is_skipped(memory=Memory(notes="A note."))
    assert not await is_skipped(added=("Leave out crypto.",))
    assert not await is_skipped(options=replace(make().options, render=True))
