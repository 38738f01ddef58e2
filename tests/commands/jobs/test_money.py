"""Cost where users read it, and the caps on it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands.grammar import OPTIONS
from commands.jobs import costs
from runner.config import RunnerConfig
from runner.spec import Dollars
from scheduler.model.cost import Cost
from scheduler.model.reasons import Why
from scheduler.upkeep.retention import tidy
from tests.support.world import DAY, GUEST, HOUR, MINUTE, hangs, held, ok


@pytest.fixture
async def priced(world):
    """`cloud` has a price, and `local` has none."""
    routes = {
        "local": {"base_url": "http://127.0.0.1:8000/v1"},
        "cloud": {"base_url": "http://cloud.test/v1", "price": {"input": 2, "output": 20}},
    }
    await world.restart(runner=RunnerConfig(data_dir=world.settings.runner.data_dir, models=routes))
    world.executor.default = lambda spec: ok(
        tokens=1000, cost=0.25 if spec.options.model == "cloud" else None
    )
    return world


async def test_making_a_job_says_what_its_month_will_cost(priced):
    async def made(command):
        return (await priced.say(command)).text.splitlines()[-1]

    assert await made("schedule a daily 09:00 model=cloud: Go") == (
        "Cost: about $0.60 a month, for 30 fires of 5.5k tokens (a guess)."
    )
    assert "$0.30 a month" in await made("schedule b daily 09:00 model=cloud budget=$0.01: Go")
    assert "about $0.02, for" in await made("schedule c in 1h model=cloud: Go")
    assert "$0.02 each time" in await made("schedule d after b model=cloud: Go")
    assert "Cost" not in await made("schedule e daily 09:00: Go")
    await priced.advance(2 * HOUR)
    assert "$1.44 a month, for 720 fires of 1k tokens (like your" in await made(
        "schedule f every 1h model=cloud: Go"
    )


async def test_cost_stands_beside_tokens_and_an_unknown_one_is_never_zero(priced):
    await priced.say("schedule free daily 09:00: Go")
    await priced.advance(2 * HOUR)
    usage = await priced.say("usage")
    assert "$" not in usage.text and "cost of 1k tokens is unknown" in usage.text
    assert usage.data["usage"]["cost"] is usage.data["usage"]["forecast_cost"] is None
    assert "1k tokens · cost unknown" in (await priced.say("why free")).text
    assert (await priced.say("runs free")).data["runs"][0]["cost"] is None

    await priced.say("schedule paid daily 11:00 model=cloud: Go")
    await priced.delivered()
    await priced.advance(2 * HOUR)
    assert "1k tokens · $0.25" in (await priced.bodies())[0]
    usage = await priced.say("usage")
    assert "2k tokens ($0.25 + unknown)" in usage.text
    assert "paid · 1k ($0.25) in 1 fire · 30k ($7.50) to come" in usage.text
    assert "free · 1k (cost unknown)" in usage.text
    assert (usage.data["usage"]["cost"], usage.data["usage"]["unpriced_tokens"]) == (0.25, 1000)
    assert "ran ($0.25)" in (await priced.say("why paid")).text
    assert "$" not in (await priced.say("usage", GUEST)).text


@pytest.mark.parametrize("typed", ["$0.20", "$.2", "0.20$", "0.20usd", '"USD 0.20"', "＄0.20", r"\$0.20"])
async def test_a_budget_in_money_is_kept_and_reaches_the_run(priced, typed):
    await priced.say(f"schedule job in 1m model=cloud budget={typed}: Go")
    await priced.restart()
    assert (await priced.say("show job")).data["job"]["options"]["budget"] == "$0.20"
    await priced.advance(2 * MINUTE)
    assert priced.executor.started[0].options.budget == Dollars(0.2)


@given(st.integers(1, 10**9))
def test_any_amount_reads_back_as_it_is_written(units):
    budget, option = Dollars(units / 10_000), OPTIONS["budget"]
    assert option.read(option.type.write(budget)) == budget


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("schedule job in 1h budget=$1: Go", "`[models.local]` a `price`"),
        ("schedule job in 1h model=cloud tools=+codex_run budget=$1: Go", "`codex_run` costs is not known"),
        ("schedule job in 1h model=cloud budget=0.20: Go", "budget=$0.20"),
        ("schedule job in 1h model=cloud budget=$0,20: Go", "budget=$0.20"),
        ("schedule job in 1h model=cloud budget=€1: Go", "US dollars"),
        ("schedule job in 1h model=cloud budget=$0: Go", "more than zero"),
        ("governor cost_per_day=lots", "governor cost_per_day=$5"),
        ("governor cost_per_day=$0.001", "whole cents"),
    ],
)
async def test_an_amount_that_cannot_hold_is_refused(priced, command, said):
    assert said in await priced.refusal(command)


async def test_the_days_money_holds_priced_jobs_only_and_comes_back(priced):
    reply = await priced.say("governor cost_per_day=$0.50")
    assert reply.data["governor"]["cost_per_day"] == 0.5 and "⚠️" not in reply.text
    await priced.say("schedule paid every 1h model=cloud: Go")
    await priced.say("schedule free every 1h: Go")
    await priced.advance(6 * HOUR + MINUTE)
    assert [spec.cost_allowance for spec in priced.executor.specs("paid")] == [0.5, 0.25]
    assert [spec.cost_allowance for spec in priced.executor.specs("free")] == [None] * 6
    assert sum("money for the day is spent" in body for body in await priced.bodies()) == 1
    await priced.advance(DAY - 5 * HOUR + 5 * MINUTE)
    assert len(priced.executor.specs("paid")) == 3


async def test_the_months_money_comes_back_on_the_first_and_a_held_run_goes_on(priced):
    await priced.say("governor cost_per_month=1")
    priced.executor.plan("job", held(cost=1.0, priced_tokens=100))
    await priced.say("schedule job in 1m model=cloud: Go")
    await priced.advance(HOUR)
    assert (await priced.runs("job"))[0].why is Why.MONTH_COST
    await priced.restart(away=27 * DAY + 14 * HOUR)
    assert await priced.statuses("job") == ["queued"]
    await priced.advance_to("2027-02-01T00:02:00Z")
    (run,) = await priced.runs("job")
    assert (run.status, run.cost) == ("ok", 1.25)
    assert ["waits in the middle" in body for body in await priced.bodies()] == [True, False]


async def test_what_a_run_is_spending_counts_at_once(priced):
    await priced.say("governor cost_per_day=$1")
    priced.executor.plan("first", hangs())
    priced.executor.costing = 1
    await priced.say("schedule first in 1m model=cloud: Go")
    await priced.say("schedule second in 2m model=cloud: Go")
    await priced.advance(3 * MINUTE)
    assert priced.executor.held == {(await priced.runs("first"))[0].id}
    assert (await priced.runs("second"))[0].why is Why.DAY_COST


async def test_a_cap_names_the_routes_that_it_cannot_count(world):
    assert "`local` and `cloud`" in (await world.say("governor cost_per_month=$20")).text


async def test_a_model_without_a_price_cannot_slip_past_a_cap(priced):
    await priced.say("governor cost_per_day=$1")
    routes = priced.settings.runner.models
    routes = routes | {"cloud": routes["cloud"].model_copy(update={"model": "small"})}
    await priced.restart(runner=priced.settings.runner.model_copy(update={"models": routes}))
    assert "it will wait" in (await priced.say("schedule job every 1h model=cloud/large: Go", GUEST)).text
    await priced.advance(5 * HOUR)
    assert not priced.executor.started
    assert sum("no price for its model" in body for body in await priced.bodies()) == 1
    await priced.say("governor cost_per_day=off")
    assert priced.executor.started


async def test_fires_that_needed_no_model_lower_the_forecast(priced):
    priced.executor.plan("job", ok(tokens=1000, cost=0.25), *[ok(tokens=0, unchanged=True)] * 4)
    await priced.say("schedule job daily 09:00 model=cloud: Go")
    await priced.advance(4 * DAY + 2 * HOUR)
    assert "job · 1k ($0.25) in 5 fires · 6k ($1.50) to come" in (await priced.say("usage")).text


async def test_the_days_add_up_to_the_jobs_and_leave_with_them(priced):
    await priced.restart(history_days=1)
    await priced.say("schedule paid every 8h model=cloud: Go")
    await priced.say("schedule own every 12h: Go", GUEST)
    await priced.advance(40 * DAY)
    await tidy(priced.scheduler)
    for owner in (None, GUEST):
        days, jobs = await priced.db.usage.by_day(owner, ""), await priced.db.usage.by_job(owner, "")
        assert len(days) in (31, 32)
        assert sum(days.values(), Cost()) == sum((spent.total for spent in jobs), Cost())


async def test_a_new_job_is_likened_to_those_that_fired_last(priced, monkeypatch):
    monkeypatch.setattr(costs, "JOBS_COMPARED", 1)
    priced.executor.plan("early", ok(tokens=9000))
    for text in ("schedule early in 1h: Go", "schedule late in 2h: Go", "remind in 3h: Stretch"):
        await priced.say(text)
    await priced.advance(4 * HOUR)
    assert "of 1k tokens (like your" in (await priced.say("schedule new every 1d model=cloud: Go")).text
