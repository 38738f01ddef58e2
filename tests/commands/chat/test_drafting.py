"""Plain words become a command that waits for its sender's yes."""

import pytest

from commands.chat.drafting.drafter import DRAFT_SECONDS, DRAFTS_AN_HOUR
from runner.config import RunnerConfig
from runner.local.executor import LocalExecutor
from tests.support.scripted_model import ScriptedModel, fail, say
from tests.support.world import DAY, GUEST, HOUR, MINUTE, OTHER_OPERATOR, OWNER, instant

WORDS = "every weekday at 8 tell me the top stories"
NEWS = "schedule news weekdays 08:00: Tell me the top stories"


async def drafted(world, answer, words=WORDS, user=OWNER, **fields):
    world.executor.drafts.append(answer)
    await world.hear(words, user, **fields)
    (message,) = await world.delivered()
    return message


async def test_a_draft_shows_its_fires_and_waits_for_its_senders_thumb(world):
    draft = await drafted(world, NEWS)
    assert f"```\n{NEWS}\n```" in draft.body
    assert "08:00 (UTC)\nNext: tomorrow 08:00 · Wed 6 Jan 08:00 · Thu 7 Jan 08:00" in draft.body
    await world.react(draft, "👍", OTHER_OPERATOR)
    await world.react(draft, "🎉")
    assert await world.db.jobs.listed() == await world.delivered() == []
    await world.restart(away=HOUR)
    await world.react(draft, "👍")
    await world.react(draft, "👍️")
    (confirmation,) = await world.bodies()
    assert confirmation.startswith("✅ **news** is set")
    assert (await world.job("news")).owner == OWNER


async def test_a_no_withdraws_it(world):
    draft = await drafted(world, NEWS)
    await world.react(draft, "👎")
    await world.react(draft, "👍")
    assert await world.bodies() == ["Nothing was changed."]
    assert await world.db.jobs.listed() == []


async def test_a_bare_yes_takes_only_a_draft_that_was_the_last_reply(world):
    await drafted(world, "remind in 1h: first")
    await drafted(world, "remind in 1h: second")
    for _ in range(2):
        await world.advance(1)
        await world.hear("Yes!")
        await world.delivered()
    assert [job.task for job in await world.db.jobs.listed()] == ["second"]


async def test_a_drafted_watch_looks_at_nothing_before_the_yes(world):
    draft = await drafted(world, "watch tv every 1h url=https://shop.example/tv below=400")
    await world.advance(2 * HOUR)
    assert world.executor.started == []
    await world.react(draft, "👍")
    assert len(world.executor.specs("tv")) == 1


async def test_a_relative_time_means_the_fire_that_was_shown(world):
    draft = await drafted(world, "remind in 20m name=tea: Tea")
    assert "today 08:20" in draft.body
    await world.advance(5 * MINUTE)
    await world.react(draft, "👍")
    assert (await world.job("tea")).next_fire == instant("2027-01-04T08:20:00Z")


@pytest.mark.parametrize(
    ("command", "wait", "said"),
    [
        ("remind in 20m: Tea", HOUR, "has passed"),
        ("remind at 09:00: Tea", 2 * HOUR, "has passed"),
        (NEWS, DAY + 1, "over a day ago"),
    ],
)
async def test_a_late_yes_is_refused(world, command, wait, said):
    draft = await drafted(world, command)
    await world.restart(away=wait)
    await world.react(draft, "👍")
    assert said in (await world.bodies())[0]
    assert await world.db.jobs.listed() == []


async def test_a_job_is_changed_in_words_as_a_reply_to_its_confirmation(world):
    await world.hear("schedule standup weekdays 08:45: Sum up the commits")
    (confirmation,) = await world.delivered()
    draft = await drafted(world, "edit standup weekdays 09:00", "move it to 9", reply_to=confirmation)
    assert "about: standup weekdays 08:45: Sum up the commits" in world.executor.prompts[0][1]
    assert (await world.job("standup")).version == 1
    await world.hear("ok", reply_to=draft)
    assert (await world.job("standup")).next_fire == instant("2027-01-04T09:00:00Z")


async def test_a_draft_is_stale_once_its_job_was_edited(world):
    await world.say("schedule standup weekdays 08:45: x")
    draft = await drafted(world, "edit standup weekdays 09:00", "move standup to 9")
    await world.advance(1)
    await world.say("edit standup daily 10:00")
    await world.react(draft, "👍")
    assert "edited after that draft" in (await world.bodies())[0]
    assert (await world.job("standup")).version == 2


async def test_a_reply_corrects_a_draft_and_withdraws_it(world):
    first = await drafted(world, NEWS)
    second = await drafted(world, NEWS.replace("08", "07"), "earlier", reply_to=first)
    assert NEWS in world.executor.prompts[1][1]
    await world.react(first, "👍")
    await world.react(second, "👍")
    assert (await world.job("news")).schedule.expression == "0 7 * * 1-5"


@pytest.mark.parametrize(
    "form",
    [
        "```\n{}\n```",
        "`{}`",
        " Command: {}\n",
        "{}\nRequest: more",
        "{}\n\nThis runs at 8.",
        "Here:\n```text\n{}\n```\nEnjoy",
        "\u202e{}",
    ],
)
async def test_the_command_is_found_in_what_models_put_around_it(world, form):
    assert (await drafted(world, form.format(NEWS))).offer == NEWS


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "none",
        "Sure! I will do that every day.",
        "schedule x daily at dawn: y",
        "remove disk",
        "run disk",
        "approve disk",
        "pause all",
        "governor max_concurrent=1",
        "import: 0 7 * * * id",
        "script x daily 09:00: id",
        "schedule x daily 09:00 cmd=id: y",
        "edit disk net=on",
        "edit disk: id",
        "edit nobody daily 09:00",
        "schedule disk daily 09:00: taken",
        "schedule x every 10s: y",
    ],
)
async def test_only_a_sound_command_that_makes_or_changes_a_job_is_offered(world, answer):
    await world.say("script disk daily 07:00: df")
    before = await world.db.jobs.listed()
    assert (await drafted(world, answer)).offer is None
    assert await world.db.jobs.listed() == before


async def test_a_guests_draft_knows_and_reaches_only_their_own_jobs(world):
    await world.say("schedule payroll daily 09:00: confidential")
    draft = await drafted(world, "edit payroll daily 10:00", "move payroll to 10", GUEST)
    assert draft.offer is None
    assert "09:00" not in world.executor.prompts[0][1]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("lsit", "Did you mean `list`?"),
        ("lsit paused", "Did you mean `list`?"),
        ("delete news", "Did you mean `remove`?"),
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


@pytest.mark.parametrize(
    "words",
    [
        "remind me after lunch on the day Mum is back to call her",
        "Remind me in a little while to take the bread out",
        "move standup to 9",
        "show me the top stories every morning",
        "run the tests every night at 2",
        "schedule a daily summary of the news at 8",
        "watch https://shop.example/tv?id=7 and tell me when it is cheap",
        "when https://example.org changes, tell me",
        "Every morning: tell me the weather",
        "erinnere mich morgen um 9 an den Müll",
        "明日の朝9時にゴミ出しを知らせて",
    ],
)
async def test_plain_words_go_to_the_model(world, words):
    assert (await drafted(world, NEWS, words)).offer == NEWS
    assert world.executor.prompts[0][1].endswith(f"Request: {words}\nCommand:")


async def test_a_slow_model_holds_up_no_command_and_the_event_is_answered_once(world):
    world.executor.drafting_takes = 10
    world.executor.drafts.append(NEWS)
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
    world.executor.drafts.append(NEWS)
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
        ("remind me some time soon to call Mum", "`remind in 20m"),
        ("move standup to 9", "`edit standup daily 09:00`"),
        ("tell me when https://example.org changes", "`help watch`"),
    ):
        body = (await drafted(world, NEWS, words)).body
        assert said in body
        assert "local.test" not in body


async def test_no_model_is_asked_if_there_is_none_or_it_was_swapped(world):
    await world.say("schedule standup weekdays 08:45: x")
    world.executor.serves = "Qwen3-32B"
    assert "swapped" in (await drafted(world, NEWS)).body
    await world.restart(runner=RunnerConfig(data_dir=world.settings.runner.data_dir))
    assert "has no model" in (await drafted(world, NEWS)).body
    assert world.executor.prompts == []


async def test_its_tokens_count_in_usage_and_against_the_days_budget(world):
    await world.say("governor tokens_per_day=800")
    await drafted(world, NEWS)
    await drafted(world, "edit nobody daily 09:00")
    assert (await world.say("usage")).data["usage"]["tokens"] == 840
    assert "`tokens_per_day` is spent" in (await drafted(world, NEWS)).body


async def test_drafts_are_limited_for_each_user_and_the_prompt_stays_small(world):
    for number in range(40):
        await world.say(f"script job{number} daily 09:00: {'x' * 500}")
    for _ in range(DRAFTS_AN_HOUR):
        await drafted(world, "none")
    world.executor.drafts.clear()
    await world.hear(WORDS)
    assert "drafts an hour" in (await world.bodies())[0]
    assert (await drafted(world, NEWS, user=GUEST)).offer
    assert len({system for system, _ in world.executor.prompts}) == 1
    assert max(len(system + prompt) for system, prompt in world.executor.prompts) < 2000


async def test_it_works_over_http_with_a_model_that_reasons_first(world):
    async with ScriptedModel(say(f"<think>Weekdays.</think>\n{NEWS}", tokens=(450, 30)), fail(503)) as model:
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
    assert (await world.say("usage")).data["usage"]["tokens"] == 480
