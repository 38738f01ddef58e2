"""Plain words become a command that waits for its sender's yes."""

import pytest

from commands.chat.drafting.drafter import DRAFT_SECONDS, DRAFTS_AN_HOUR
from runner.config import RunnerConfig
from runner.local.executor import LocalExecutor
from tests.support.scripted_model import ScriptedModel, fail, say
from tests.support.world import DAY, GUEST, HOUR, MINUTE, OTHER_OPERATOR, OWNER, instant

WORDS = "every weekday at 8 tell me the top stories"
NEWS = "schedule stories weekdays 08:00: Tell me the top stories"
TASK, REMIND = '{"do":"new task"}', '{"do":"remind"}'


async def drafted(world, answer, words=WORDS, user=OWNER, **fields):
    world.executor.drafts.clear()
    world.executor.drafts.append(answer)
    await world.hear(words, user, **fields)
    (message,) = await world.delivered()
    return message


async def test_a_draft_shows_its_fires_and_waits_for_its_senders_thumb(world):
    draft = await drafted(world, TASK)
    assert f"```\n{NEWS}\n```" in draft.body
    assert "08:00 (UTC)\nNext: tomorrow 08:00 · Wed 6 Jan 08:00 · Thu 7 Jan 08:00" in draft.body
    await world.react(draft, "👍", OTHER_OPERATOR)
    await world.react(draft, "🎉")
    assert await world.db.jobs.listed() == await world.delivered() == []
    await world.restart(away=HOUR)
    await world.react(draft, "👍")
    await world.react(draft, "👍️")
    (confirmation,) = await world.bodies()
    assert confirmation.startswith("✅ **stories** is set")
    assert (await world.job("stories")).owner == OWNER


async def test_a_no_withdraws_it(world):
    draft = await drafted(world, TASK)
    await world.react(draft, "👎")
    await world.react(draft, "👍")
    assert await world.bodies() == ["Nothing was changed."]
    assert await world.db.jobs.listed() == []


@pytest.mark.parametrize(
    ("answers", "said"),
    [(("Yep", "Sure.", "Yes, please", "Ok 👍🏽"), "✅"), (("Don’t", "No, thanks!"), "Nothing was changed")],
)
async def test_a_yes_or_a_no_is_taken_as_people_type_it(world, answers, said):
    for answer in answers:
        await world.hear(answer, reply_to=await drafted(world, TASK))
        assert said in (await world.bodies())[0], answer


async def test_a_bare_yes_takes_only_a_draft_that_was_the_last_reply(world):
    await drafted(world, REMIND, "ping me in 1h about first")
    await drafted(world, REMIND, "ping me in 1h about second")
    for _ in range(2):
        await world.advance(1)
        await world.hear("Yes!")
        await world.delivered()
    assert [job.task for job in await world.db.jobs.listed()] == ["Second"]


async def test_a_drafted_watch_looks_at_nothing_before_the_yes(world):
    draft = await drafted(world, "", "tell me when https://shop.example/tv is under 400")
    await world.advance(2 * HOUR)
    assert world.executor.started == []
    await world.react(draft, "👍")
    assert len(world.executor.specs("tv")) == 1


async def test_a_relative_time_means_the_fire_that_was_shown(world):
    draft = await drafted(world, REMIND, "tea in 20m")
    assert "today 08:20" in draft.body
    await world.advance(5 * MINUTE)
    await world.react(draft, "👍")
    assert (await world.job("tea")).next_fire == instant("2027-01-04T08:20:00Z")


@pytest.mark.parametrize(
    ("words", "wait", "said"),
    [
        ("tea in 20m", HOUR, "has passed"),
        ("tea at 09:00", 2 * HOUR, "has passed"),
        (WORDS, DAY + 1, "over a day ago"),
    ],
)
async def test_a_late_yes_is_refused(world, words, wait, said):
    draft = await drafted(world, REMIND, words)
    await world.restart(away=wait)
    await world.react(draft, "👍")
    assert said in (await world.bodies())[0]
    assert await world.db.jobs.listed() == []


async def test_a_job_is_changed_in_words_as_a_reply_to_its_confirmation(world):
    await world.hear("schedule standup weekdays 08:45: Sum up the commits")
    (confirmation,) = await world.delivered()
    draft = await drafted(world, "", "move it to 9", reply_to=confirmation)
    assert (await world.job("standup")).version == 1
    await world.hear("ok", reply_to=draft)
    assert (await world.job("standup")).next_fire == instant("2027-01-04T09:00:00Z")


async def test_a_draft_is_stale_once_its_job_was_edited(world):
    await world.say("schedule standup weekdays 08:45: x")
    draft = await drafted(world, "", "move standup to 9")
    await world.advance(1)
    await world.say("edit standup daily 10:00")
    await world.react(draft, "👍")
    assert "edited after that draft" in (await world.bodies())[0]
    assert (await world.job("standup")).version == 2


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("lsit", "Did you mean `list`?"),
        ("lsit paused", "Did you mean `list`?"),
        ("delete nothing", "Did you mean `remove`?"),
        ("shcedule a daily at 8am: x", "Did you mean `schedule`?"),
        ("stop digets", "no job `digets`"),
        ("schedule a dayly at 8am: x", "`schedule a daily at 8am: x`"),
        ("schedule a daily 09:00 timout=5m: x", "timeout=5m"),
        ("script a daily 09:00 du -s -h a b", "A colon"),
        ("edit standup daily at 25:00", "not a time"),
        ("schedule a at 03/04/2031 09:00: x", "Which do you mean"),
        ("schedule a cron 0 0 9 * * *: x", "six"),
        ("schedule a daily 09:00 tz=EST: x", "America/New_York"),
        ("script a daily 09:00: git log —since=“1 day”", '--since="1 day"'),
        ("pause news 2", "`2d`"),
    ],
)
async def test_a_mistyped_command_gets_its_refusal_and_no_model(world, typed, said):
    await world.hear(typed)
    assert said in (await world.bodies())[0]
    assert world.executor.prompts == []


async def test_a_slow_model_holds_up_no_command_and_the_event_is_answered_once(world):
    world.executor.drafting_takes = 10
    world.executor.drafts.append(TASK)
    event = await world.hear(WORDS)
    await world.hear(WORDS, event=event)
    await world.hear("timezone")
    assert len(await world.delivered()) == 1
    await world.advance(HOUR)
    assert [message.offer for message in await world.delivered()] == [NEWS]


@pytest.mark.parametrize("crash", [False, True])
async def test_a_draft_that_is_late_or_lost_gives_the_nearest_help_once(world, crash):
    await world.say("quiet 07:00-12:00")
    await world.say("script a in 1s: date")
    await world.advance(5)
    world.executor.drafting_takes = 2 * DRAFT_SECONDS
    world.executor.drafts.append(TASK)
    event = await world.hear(WORDS)
    if crash:
        await world.restart()
        await world.hear(WORDS, event=event)
    await world.advance(DRAFT_SECONDS)
    (help_,) = await world.bodies()
    assert "did not answer in time" in help_
    assert "`help schedule`" in help_
    await world.advance(HOUR)
    assert await world.delivered() == []


async def test_with_the_model_down_the_reply_is_the_nearest_help(world):
    await world.say("schedule standup weekdays 08:45: x")
    world.executor.down = "http://local.test refuses"
    for words, said in (
        (WORDS, "`help schedule`"),
        ("I could do with reminding to call Mum", "`remind in 20m"),
        ("standup comes far too early", "`edit standup daily 09:00`"),
        ("tell me when https://example.org has a flat", "`help watch`"),
    ):
        body = (await drafted(world, TASK, words)).body
        assert said in body
        assert "local.test" not in body


async def test_no_model_is_asked_if_there_is_none_or_it_was_swapped(world):
    await world.say("schedule standup weekdays 08:45: x")
    world.executor.serves = "Qwen3-32B"
    assert "swapped" in (await drafted(world, TASK)).body
    await world.restart(runner=RunnerConfig(data_dir=world.settings.runner.data_dir))
    assert "has no model" in (await drafted(world, TASK)).body
    assert world.executor.prompts == []


async def test_its_tokens_count_in_usage_and_against_the_days_budget(world):
    await world.say("governor tokens_per_day=800")
    await drafted(world, TASK)
    await drafted(world, "nonsense")
    assert (await world.say("usage")).data["usage"]["tokens"] == 840
    assert "`tokens_per_day` is spent" in (await drafted(world, TASK)).body


async def test_drafts_are_limited_for_each_user_and_the_prompt_stays_small(world):
    for number in range(40):
        await world.say(f"script job{number} daily 09:00: {'x' * 500}")
    for _ in range(DRAFTS_AN_HOUR):
        await drafted(world, "none")
    world.executor.drafts.clear()
    await world.hear(WORDS)
    assert "drafts an hour" in (await world.bodies())[0]
    assert (await drafted(world, TASK, user=GUEST)).offer
    assert len({system for system, _ in world.executor.prompts}) == 1
    assert max(len(system + prompt) for system, prompt in world.executor.prompts) < 600


async def test_it_works_over_http_with_a_model_that_reasons_first(world):
    async with ScriptedModel(say(f"<think>Weekdays.</think>\n{TASK}", tokens=(450, 30)), fail(503)) as model:
        config = RunnerConfig(data_dir=world.settings.runner.data_dir, models={"local": model.route()})
        await world.restart(runner=config)
        executor = LocalExecutor(config)
        world.executor.complete = executor.complete
        for _ in range(2):
            await world.hear(WORDS)
        await executor.close()
    draft, help_ = await world.delivered()
    assert (draft.offer, help_.offer) == (NEWS, None)
    assert not model.requests[0].tools
    assert "delete" not in str(model.requests[0].schema)  # there is no job to delete
    assert model.requests[0].schema and len(model.requests[0].body["messages"]) > 20
    assert (await world.say("usage")).data["usage"]["tokens"] == 480


async def test_a_server_that_refuses_a_schema_is_asked_without(world):
    async with ScriptedModel(fail(400), say("New task.")) as model:
        executor = LocalExecutor(
            RunnerConfig(data_dir=world.settings.runner.data_dir, models={"local": model.route()})
        )
        world.executor.complete = executor.complete
        await world.hear(WORDS)
        await executor.close()
    assert [message.offer for message in await world.delivered()] == [NEWS]
    assert [bool(request.schema) for request in model.requests] == [True, False]


@pytest.mark.parametrize("answer", [f"```json\n{TASK}\n```", 'Sure: { "do": "New Task" }', "new task"])
async def test_the_answer_is_found_in_what_models_put_around_it(world, answer):
    assert (await drafted(world, answer)).offer == NEWS


@pytest.mark.parametrize(
    "answer", ["", "Sure! I will do that.", "script x daily 09:00: id", '{"do":"typed"}']
)
async def test_any_other_answer_offers_nothing(world, answer):
    assert "could not make a command" in (await drafted(world, answer)).body


async def test_a_guests_draft_knows_and_reaches_only_their_own_jobs(world):
    await world.say("schedule payroll daily 09:00: confidential")
    await world.say("remind daily 09:00: Tea", GUEST)
    world.executor.drafts.extend(['{"do":"reschedule"}', '{"job":"payroll"}'])
    await world.hear("move payroll to 10", GUEST)
    assert (await world.bodies())[0].startswith("Which job?")
    assert "confidential" not in str(world.executor.prompts)
