"""`ask` answers at once, and leaves no job."""

import pytest

from commands.grammar import parse
from commands.handlers.asking import QUESTIONS_AT_ONCE
from scheduler.model.run import Lane
from scheduler.upkeep.retention import tidy
from tests.support.world import DAY, GUEST, OWNER, asks, error, hangs, ok


async def answered(world, text="ask: What is new?", user=OWNER, **fields):
    await world.hear(text, user, **fields)
    await world.advance(2)
    return (await world.delivered())[-1]


async def test_it_runs_at_once_and_leaves_nothing_to_tidy(world):
    await world.restart(max_jobs=1)
    await world.say("schedule news daily 09:00: x")
    world.executor.default = ok("Two releases.")
    answer = await answered(world, "ask workspace=app: What is new?")
    assert answer.body.startswith("💬 **Answer** · no job was made\n\nTwo releases.\n")
    (spec,) = world.executor.started
    assert (spec.task, spec.options.workspace, spec.pin) == ("What is new?", "app", None)
    assert (await world.db.runs.get(spec.run_id)).lane is Lane.INTERACTIVE
    assert [job["name"] for job in (await world.say("list")).data["jobs"]] == ["news"]
    assert [job.name for job in await world.db.overview.unfinished(0, 9)] == ["news"]
    assert "What is new" not in str(await world.say("export"))
    await answered(world)
    assert [(each["job"], each["fires"]) for each in (await world.say("usage")).data["usage"]["jobs"]] == [
        ("(questions)", 2)
    ]
    await world.say("pause news")
    await world.advance((world.settings.history_days + 1) * DAY)
    await tidy(world.scheduler)
    assert len(await world.db.jobs.ids()) == 1


async def test_a_reply_goes_on_in_its_thread_on_whatever_model_is_served(world):
    answer = await answered(world)
    world.executor.serves = "Qwen3-32B"
    second = await answered(world, "and before that?", thread=f"${answer.id}")
    first, then = world.executor.started
    assert (then.continuation.text, then.continuation.journal) == ("and before that?", first.fire_id)
    assert (second.thread, second.body[:1]) == (f"${answer.id}", "💬")


async def test_a_failure_or_an_outage_is_told_once_and_not_retried(world):
    world.executor.default = error("the page is gone")
    assert "the page is gone" in (await answered(world)).body
    world.executor.down = "it refuses connections"
    assert "refuses connections" in (await answered(world)).body
    await world.advance(DAY)
    assert await world.delivered() == []
    assert len(await world.db.runs.newest()) == 2


async def test_it_can_ask_for_approval(world):
    world.executor.default = asks()
    request = await answered(world, "ask mode=strict: Clean up")
    world.executor.default = ok("Cleaned.")
    await world.react(request, "👍")
    await world.advance(2)
    assert "Cleaned." in (await world.bodies())[-1]


@pytest.mark.parametrize("command", ["run", "edit daily 09:00", "teach: x", "pause", "enable"])
async def test_a_question_is_never_turned_into_a_job_by_the_way(world, command):
    answer = await answered(world)
    assert "is no job" in (await answered(world, command, reply_to=answer)).body


async def test_a_guest_asks_with_a_guests_rights_and_a_few_at_a_time(world):
    world.executor.default = hangs()
    assert "for operators" in await world.refusal("ask workspace=app: x", GUEST)
    assert "without `to=`" in await world.refusal("ask to=#a:b: x")
    for _ in range(QUESTIONS_AT_ONCE):
        await world.say("ask: x", GUEST)
    assert "still open" in await world.refusal("ask: x", GUEST)
    assert not world.executor.started[0].operator
    await world.say("ask: x")


@pytest.mark.parametrize(
    "question", ["what is 2+2?", "is x=3 prime", "translate this: Guten Tag", "what's “wrong here\nline two"]
)
def test_the_colon_can_be_left_out(question):
    assert parse(f"Ask {question}").body == question
