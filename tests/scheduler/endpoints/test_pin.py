from dataclasses import replace

from runner.config import Route
from tests.support.world import GUEST, HOUR, MINUTE, OWNER


async def test_a_swap_skips_fires_with_one_alert_for_all_jobs_until_they_are_repinned(world):
    await world.say("schedule brief every 1h notify=never: x")
    await world.say("schedule prs every 90m notify=never: x")
    world.executor.serves = "Qwen3-32B"
    await world.advance(3 * HOUR + MINUTE)
    assert [(run.status, run.count) for run in await world.runs("brief")] == [("skipped_drift", 3)]
    assert (await world.runs("brief"))[0].reason == "local now serves Qwen3-32B, not Qwen3-14B"
    assert await world.bodies() == [
        "⚠️ local now serves Qwen3-32B, not Qwen3-14B. 2 jobs are skipped: brief, prs. `try brief` · `repin all`"
    ]
    await world.say("repin all")
    await world.advance(HOUR)
    assert (await world.statuses("brief"))[-1] == "ok"


async def test_when_the_old_model_returns_jobs_run_and_the_next_swap_is_news_again(world):
    await world.say("schedule a every 1h notify=never: x")
    await world.say("schedule rare monthly 1 09:00: x")
    await world.advance(MINUTE)
    for model in ("other", "Qwen3-14B", "other"):
        world.executor.serves = model
        await world.advance(HOUR)
    assert await world.statuses("a") == ["skipped_drift", "ok", "skipped_drift"]
    assert ["2 jobs are skipped" in body for body in await world.bodies()] == [True, True]


async def test_a_one_shot_stays_queued_until_it_is_repinned(world):
    await world.say("schedule a in 1m: x")
    world.executor.serves = "other"
    await world.advance(HOUR + 1)
    assert (await world.statuses("a"), len(await world.bodies())) == (["queued"], 1)
    await world.say("try a")
    await world.advance(5)
    assert "`repin a`" in (await world.bodies())[0]
    await world.say("repin a")
    await world.advance(2)
    assert (await world.statuses("a"), (await world.job("a")).state) == (["ok", "ok"], "done")


async def test_a_route_that_follows_repins_by_itself_and_says_so_once(world):
    route = Route(base_url="http://local.test/v1", on_drift="follow")
    await world.restart(runner=world.settings.runner.model_copy(update={"models": {"local": route}}))
    for name in "ab":
        await world.say(f"schedule {name} every 1h notify=never: x")
    world.executor.serves = "other"
    await world.advance(2 * HOUR + MINUTE)
    assert await world.statuses("a") == await world.statuses("b") == ["ok", "ok"]
    (notice,) = await world.bodies()
    assert "follow it: a, b" in notice


async def test_a_job_made_while_the_endpoint_was_down_pins_at_its_first_answer(world):
    world.executor.down = "refused"
    assert "pinned at its first answer" in (await world.say("schedule a every 1h notify=never: x")).text
    world.executor.down = None
    await world.advance(2 * HOUR + MINUTE)
    assert (await world.job("a")).pin.resolved == "Qwen3-14B"
    (notice,) = await world.bodies()
    assert "now pinned to Qwen3-14B" in notice


async def test_repin_keeps_the_pin_while_the_endpoint_is_silent(world):
    await world.say("schedule a every 1h: x")
    world.executor.down = "refused"
    assert "Nothing was changed" in await world.refusal("repin a")
    assert (await world.job("a")).pin.resolved == "Qwen3-14B"


async def test_an_edit_keeps_the_pin_unless_it_names_another_model(world):
    await world.say("schedule a every 1h: x")
    world.executor.serves = "other"
    await world.say("edit a daily 09:00: y")
    assert (await world.job("a")).pin.resolved == "Qwen3-14B"
    await world.say("edit a model=cloud")
    assert (await world.job("a")).pin.route == "cloud"


async def test_each_owner_hears_only_of_their_own_jobs(world):
    await world.say("schedule private every 1h: x")
    await world.say("schedule theirs every 1h: x", user=GUEST)
    world.executor.serves = "other"
    await world.advance(HOUR + MINUTE)
    alerts = {message.user: message.body for message in await world.delivered()}
    assert "private" in alerts[OWNER]
    assert "private" not in alerts[GUEST]


async def test_a_pin_learns_what_a_proxy_has_behind_its_name_and_a_swap_there_is_told_once(world):
    resolve, behind = world.executor.resolve, None

    async def through_a_proxy(model):
        return replace(await resolve(model), behind=behind, label=behind)

    world.executor.resolve = through_a_proxy
    await world.say("schedule a every 1h notify=never: x")
    await world.say("schedule rare monthly 1 09:00: x")
    await world.advance(MINUTE)
    for told in (
        "/m/a.gguf",
        "a.gguf (1 parameters, 2 bytes)",
        "/m/b.gguf",
        "b.gguf (1 parameters, 3 bytes)",
    ):
        behind = told
        await world.advance(HOUR)
    assert (await world.statuses("a"))[:3] == ["ok", "ok", "skipped_drift"]
    (alert,) = await world.bodies()
    assert "2 jobs are skipped" in alert
