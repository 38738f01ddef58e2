"""A route's fallback, on the real tick and store."""

from dataclasses import replace

import pytest
from pydantic import ValidationError

from runner.config import RunnerConfig
from runner.spec import Dollars, Outcome, Pin, Plan, RunResult
from tests.support.world import GUEST, HOUR, MINUTE, PlannedExecutor, World, asks, ok, outage

NEAR, FAR = {"base_url": "http://127.0.0.1:8000/v1"}, {"provider": "openai", "model": "gpt-4o"}
CODEX = {"provider": "codex"}
LEAVES = {"data_may_leave_this_machine": True}


class TwoServers(PlannedExecutor):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.away, self.models = set(), {"local": "Qwen", "cloud": "Llama"}
        self.passing_on = set()

    async def resolve(self, model):
        route = self.config.route_name(model)
        model = None if route in self.away else self.models[route]
        return Pin(route, f"http://{route}.test/v1", "default", model, passed_on=route in self.passing_on)

    async def run(self, spec):
        served = await self.resolve(spec.options.model)
        if served.route in self.away:
            return RunResult(outcome=Outcome.OUTAGE, reason="no answer", served=served, untouched=True)
        if spec.stays_near and served.passed_on:
            return RunResult(outcome=Outcome.DRIFT, served=served)
        return await super().run(spec)

    async def trouble(self, model, pin):
        route = self.config.route_name(model)
        return "no answer" if route in self.away and not self.config.models[route].server.is_program else None

    @property
    def routes(self):
        return [self.config.route_name(spec.options.model) for spec in self.started]


def config(data_dir, local=NEAR, cloud=NEAR, fallback="cloud"):
    return RunnerConfig(
        data_dir=data_dir, models={"local": LEAVES | local | {"fallback": fallback}, "cloud": cloud}
    )


@pytest.fixture
async def two(tmp_path):
    world = World(tmp_path)
    world.executor = TwoServers(world.clock, None)
    await world.start(runner=config(tmp_path / "data"))
    yield world
    await world.crash()


async def reload(world, **routes):
    world.executor.config = config(world.settings.runner.data_dir, **routes)
    world.settings = replace(world.settings, runner=world.executor.config)
    world.scheduler.follow(world.settings)
    await world.rest()


@pytest.mark.parametrize(
    ("own", "other", "allowed"),
    [
        (NEAR, {"base_url": "http://192.168.1.9:8000"}, True),
        (NEAR, {"base_url": "http://gpu.lan"}, True),
        (FAR, NEAR, True),
        (FAR, {"provider": "anthropic", "model": "claude"}, True),
        (NEAR | LEAVES, FAR, True),
        (NEAR, FAR, False),
        (NEAR, FAR | LEAVES, False),
        (NEAR, CODEX, False),
        (NEAR, {"base_url": "https://api.groq.com/openai/v1"}, False),
        (NEAR, {"base_url": "http://8.8.8.8/v1"}, False),
        (NEAR, {"provider": "ollama", "model": "gpt-oss:120b-cloud"}, False),
        (NEAR, NEAR | {"subagent_route": "third"}, False),
        (NEAR, NEAR | {"subagent_route": "other/gpt-oss:120b-cloud"}, False),
        (NEAR, NEAR | CODEX, False),
        ({"base_url": "https://gpu.example.org/v1"}, FAR, False),
    ],
)
def test_data_leaves_only_if_the_config_says_so(own, other, allowed):
    models = {"own": own | {"fallback": "other"}, "other": other, "third": FAR}
    if allowed:
        assert RunnerConfig(data_dir="/data", models=models).models["own"].fallback == "other"
    else:
        with pytest.raises(ValidationError, match="data_may_leave_this_machine = true"):
            RunnerConfig(data_dir="/data", models=models)


@pytest.mark.parametrize("name", ["local", "clod", "cloud/other", ""])
def test_a_fallback_is_another_route(name):
    with pytest.raises(ValidationError, match="must be another route: cloud"):
        config("/data", fallback=name)


async def test_fires_go_to_the_fallback_and_come_back_with_one_alert_and_one_recovery(two):
    await two.say("schedule brief every 1h: Go")
    pin = (await two.job("brief")).pin
    two.executor.away = {"local"}
    await two.advance(2 * HOUR + MINUTE)
    assert "Its fallback is cloud" in (await two.say("why brief")).text
    two.executor.away = set()
    await two.advance(HOUR)
    assert two.executor.routes == ["cloud", "cloud", "local"]
    assert [spec.pin.resolved for spec in two.executor.started] == ["Llama", "Llama", "Qwen"]
    assert await two.statuses("brief") == ["error", "ok", "ok", "ok"]
    down, first, second, back, third = await two.bodies()
    assert "its jobs run on cloud" in down and "local is back" in back
    assert ["on cloud, as local was down" in body for body in (first, second, third)] == [True, True, False]
    job = await two.job("brief")
    assert (job.pin, job.drift, job.failures) == (pin, None, 0)
    assert (await two.say("usage")).data["usage"]["jobs"][0]["fires"] == 3


async def test_a_job_with_fallback_off_waits_until_it_is_turned_on(two):
    await two.say("schedule brief in 1m fallback=off: Go")
    two.executor.away = {"local"}
    await two.advance(HOUR)
    assert not two.executor.started and "fallback=off" in (await two.say("why brief")).text
    await two.say("edit brief fallback=on")
    assert two.executor.routes == ["cloud"]


async def test_a_job_on_a_worker_waits_and_says_why(two):
    await two.restart(pools={"gpu": 1})
    await two.say("schedule brief in 1m worker=gpu: Go")
    two.executor.away = {"local"}
    await two.advance(HOUR)
    assert not two.executor.started and "takes no fallback" in (await two.say("why brief")).text


@pytest.mark.parametrize("first_back", ["local", "cloud"])
async def test_with_both_down_a_fire_takes_the_first_that_is_back_even_after_a_restart(two, first_back):
    await two.say("schedule brief in 1m: Go")
    two.executor.away = {"local", "cloud"}
    await two.advance(HOUR)
    await two.restart()
    two.executor.away.remove(first_back)
    await two.advance(HOUR)
    assert two.executor.routes == [first_back]
    assert await two.statuses("brief") == ["error", "error", "ok"]


async def test_drift_is_no_reason_to_fall_back(two):
    await two.say("schedule brief every 1h: Go")
    two.executor.models["local"] = "Other"
    await two.advance(HOUR + MINUTE)
    two.executor.away = {"local"}
    await two.advance(2 * HOUR)
    assert not two.executor.started


@pytest.mark.parametrize("remedy", ["repin all", "repin brief", None])
async def test_a_swapped_fallback_gets_nothing_until_it_is_accepted_or_back(two, remedy):
    await two.say("schedule brief in 1m: Go")
    await two.say("schedule theirs in 1d: Go", GUEST)
    two.executor.models["cloud"], two.executor.away = "Other", {"local"}
    await two.advance(HOUR)
    await two.attempt("repin all", GUEST)
    await two.advance(HOUR)
    assert not two.executor.started
    assert sum("cloud now serves Other, not Llama" in body for body in await two.bodies()) == 1
    assert "No job falls back to it" in (await two.say("status")).text
    assert "cannot fall back" in (await two.say("why brief")).text
    if remedy:
        assert "cloud is now pinned to Other" in (await two.say(remedy)).text
    else:
        two.executor.models["cloud"] = "Llama"
    await two.advance(MINUTE)
    assert (two.executor.routes, (await two.job("brief")).pin.resolved) == (["cloud"], "Qwen")
    assert await two.statuses("brief") == ["error", "ok"]


async def test_a_fallback_may_follow_its_model(two):
    await reload(two, cloud=NEAR | {"on_drift": "follow"})
    await two.say("schedule brief in 1m: Go")
    two.executor.models["cloud"], two.executor.away = "Other", {"local"}
    await two.advance(HOUR)
    assert [spec.pin.resolved for spec in two.executor.started] == ["Other"]


async def test_a_fallback_neither_gets_the_jobs_plan_nor_leaves_one(two):
    own = Plan(guided=True)
    two.executor.plan("brief", ok(plan=own), ok(plan=Plan(counts=True)))
    await two.say("schedule brief every 1h: Go")
    for away in (set(), {"local"}, set()):
        two.executor.away = away
        await two.advance(HOUR + MINUTE)
    assert [spec.plan for spec in two.executor.started] == [None, None, own]


@pytest.mark.parametrize("routes", [{"local": CODEX}, {"cloud": CODEX}])
async def test_a_fire_moves_to_or_from_codex_only_before_it_has_done_anything(two, routes):
    await reload(two, **routes)
    await two.say("schedule begun in 1m: Go")
    await two.say("schedule fresh in 2m: Go")
    two.executor.plan("begun", outage())
    await two.advance(MINUTE + 2)
    two.executor.away = {"local"}
    await two.advance(HOUR)
    assert two.executor.routes == ["local", "cloud"]
    two.executor.away = set()
    await two.advance(HOUR)
    assert [spec.options.model for spec in two.executor.specs("begun")] == [None, None]


async def test_a_fire_that_began_on_codex_stays_there(two):
    await reload(two, cloud=CODEX)
    await two.say("schedule brief in 1m: Go")
    two.executor.plan("brief", outage())
    two.executor.away = {"local"}
    await two.advance(MINUTE + 3)
    two.executor.away = set()
    await two.advance(HOUR)
    assert two.executor.routes == ["cloud", "cloud"]


async def test_codex_is_not_said_to_be_back_until_a_fire_gets_through(two):
    await reload(two, local=CODEX)
    await two.say("schedule brief every 1h: Go")
    two.executor.away = {"local"}
    await two.advance(3 * HOUR + MINUTE)
    assert [body[0] for body in await two.bodies()] == ["⚠", "✅", "✅", "✅"]


@pytest.mark.parametrize(("options", "user"), [("mode=strict", None), ("tools=fetch", None), ("", GUEST)])
async def test_a_job_that_codex_would_not_keep_within_its_bounds_waits(two, options, user):
    await reload(two, cloud=CODEX)
    await two.say(f"schedule brief in 1m {options}: Go", *filter(None, [user]))
    two.executor.away = {"local"}
    await two.advance(HOUR)
    assert not two.executor.started


async def test_a_fire_that_asked_on_the_fallback_ends_on_its_own_route_and_says_so(two):
    await two.say("schedule brief in 1m: Go")
    two.executor.plan("brief", asks())
    two.executor.away = {"local"}
    await two.advance(HOUR)
    two.executor.away = set()
    await two.advance(HOUR)
    await two.say(f"approve {(await two.runs('brief'))[-1].id}")
    await two.advance(MINUTE)
    assert two.executor.routes == ["cloud", "local"]
    assert "partly on cloud" in (await two.bodies())[-1]


async def test_a_reload_gives_a_waiting_fire_a_fallback_and_takes_it_away(two):
    await reload(two, fallback=None)
    await two.say("governor max_concurrent=1")
    two.executor.default, two.executor.away = ok(takes=10 * MINUTE), {"local"}
    for name in ("first", "second"):
        await two.say(f"schedule {name} in 1m: Go")
    await two.advance(HOUR)
    await reload(two)
    await two.advance(MINUTE)
    await reload(two, fallback=None)
    await two.advance(HOUR)
    assert two.executor.routes == ["cloud"]
    two.executor.away = set()
    await two.advance(HOUR)
    assert two.executor.routes == ["cloud", "local"]
    reports = [body for body in await two.bodies() if "Done" in body]
    assert ["on cloud" in report for report in reports] == [True, False]


async def test_a_question_is_answered_by_the_fallback_and_never_waits(two):
    two.executor.away = {"local"}
    await two.hear("ask: What is a bell?")
    await two.advance(MINUTE)
    assert "Answered on cloud, as local was down." in (await two.bodies())[-1]
    two.executor.away.add("cloud")
    await two.hear("ask: And a gong?")
    await two.advance(MINUTE)
    assert "no answer" in (await two.bodies())[-1] and not await two.db.runs.tickets()


async def test_a_question_that_meets_a_swapped_fallback_ends(two):
    two.executor.models["cloud"], two.executor.away = "Other", {"local"}
    await two.hear("ask: What is a bell?")
    await two.advance(MINUTE)
    assert not two.executor.started and not await two.db.runs.tickets()
    assert sum("cloud now serves Other" in body for body in await two.bodies()) == 1


async def test_a_fire_that_is_bound_to_a_swapped_fallback_waits_for_it(two):
    await reload(two, local=CODEX)
    await two.say("schedule brief in 1m: Go")
    two.executor.plan("brief", asks())
    two.executor.away = {"local"}
    await two.advance(HOUR)
    two.executor.models["cloud"] = "Other"
    await two.say(f"approve {(await two.runs('brief'))[-1].id}")
    await two.advance(10 * MINUTE)
    await two.say("repin all")
    await two.advance(2 * MINUTE)
    assert two.executor.routes == ["cloud", "cloud"] and (await two.statuses("brief"))[-1] == "ok"


@pytest.mark.parametrize("seen_at_start", [True, False])
async def test_a_proxy_that_passes_requests_on_gets_none_until_the_config_allows_it(two, seen_at_start):
    two.executor.passing_on, two.executor.away = {"cloud"}, set() if seen_at_start else {"cloud"}
    proxy = {"base_url": "http://127.0.0.1:4000/v1"}
    await reload(two, local=NEAR | {"data_may_leave_this_machine": False}, cloud=proxy)
    await two.say("schedule brief in 1m: Go")
    two.executor.away = {"local"}
    await two.advance(HOUR)
    assert not two.executor.started
    assert sum("data_may_leave_this_machine = true" in body for body in await two.bodies()) == 1
    for command in ("why brief", "status"):
        assert "passes its requests on" in (await two.say(command)).text
    await reload(two, cloud=proxy)
    await two.advance(MINUTE)
    assert two.executor.routes == ["cloud"]


async def test_the_outage_of_codex_ends_when_its_last_job_is_gone(two):
    await reload(two, local=CODEX)
    await two.say("schedule brief in 1m: Go")
    two.executor.away = {"local"}
    await two.advance(HOUR)
    assert two.executor.routes == ["cloud"] and not await two.db.outages.all()


async def test_under_a_cap_a_fallback_without_a_price_gets_nothing(two):
    await reload(two, cloud={"base_url": "https://models.example.org/v1"})
    await two.say("governor cost_per_day=$1")
    await two.say("schedule brief in 1m: Go")
    two.executor.away = {"local"}
    await two.advance(HOUR)
    two.executor.away = set()
    await two.advance(HOUR)
    assert two.executor.routes == ["local"]


@pytest.mark.parametrize(("proxy", "down"), [("local", set()), ("cloud", {"local"})])
async def test_under_a_cap_a_proxy_for_a_hosted_model_is_not_taken_for_free(two, proxy, down):
    two.executor.passing_on = {proxy}
    await reload(two)
    await two.say("governor cost_per_day=$1")
    made = await two.say("schedule brief in 1m: Go")
    assert ("it will wait" in made.text) == (proxy == "local")
    two.executor.away = down
    await two.advance(HOUR)
    assert not two.executor.started
    await reload(two, **{proxy: NEAR | {"price": {"input": 1, "output": 1}}})
    await two.advance(MINUTE)
    assert two.executor.routes == [proxy]


async def test_a_local_job_may_have_a_budget_in_money_for_its_fallback(two):
    await reload(two, cloud=NEAR | {"price": {"input": 1, "output": 1}})
    await two.say("schedule brief in 1m budget=$0.20: Go")
    two.executor.away = {"local"}
    await two.advance(HOUR)
    (spec,) = two.executor.started
    assert (spec.options.model, spec.options.budget) == ("cloud", Dollars(0.2))
