from dataclasses import replace

import pytest

from runner.spec import Dollars, Outcome
from tests.support.scripted_model import ScriptedModel, call, say

PRICE = {"input": 10, "output": 100, "cached_input": 1}


async def test_cached_tokens_count_at_their_price(job, model, either_wire):
    job.route["price"] = PRICE
    model.script(say("Hi.", tokens=(1000, 10), cached=800))
    assert (await job.run()).outcome is Outcome.OK
    assert job.costs == [pytest.approx((200 * 10 + 800 * 1 + 10 * 100) / 1e6)]


async def test_a_budget_in_money_is_never_passed_and_spans_the_attempts(job, model):
    def dear(request):
        step = call("write_file", path=f"{len(model.requests)}.txt", content="x")
        return replace(step, tokens=(500, min(400, request.body.get("max_tokens", 400))))

    job.route["price"], job.options["budget"], model.default = PRICE, Dollars(0.2), dear
    ending = await job.run()
    assert (ending.outcome, ending.retryable) == (Outcome.ERROR, False)
    assert "budget of $0.20" in ending.reason and "budget=$0.4" in ending.reason
    assert 0.15 < sum(job.costs) <= 0.2
    asked = len(model.requests)
    await job.go_on("retry")
    assert len(model.requests) == asked


async def test_a_sub_agent_pays_the_price_of_its_own_route(job, model):
    async with ScriptedModel("Found it.") as other:
        job.settings["models"] = {"dear": other.route(price=PRICE)}
        job.route["subagent_route"] = "dear"
        model.script(call("subagent", task="Look."), "Hi.")
        await job.run()
    assert job.costs == [None, pytest.approx(0.002), None]


async def test_a_budget_in_money_leaves_an_unpriced_model_of_ones_own_to_the_default_budget(job, model):
    job.options["budget"] = Dollars(0.01)
    assert (await job.run()).outcome is Outcome.OK
    job.journal.unlink()
    job.settings["agent"] = {"budget": 50}
    assert "50 tokens" in (await job.run()).reason


async def test_a_budget_in_money_sends_nothing_to_a_model_that_costs_an_unknown_amount(job, model):
    job.route |= {"model": "small", "price": PRICE}
    job.options |= {"budget": Dollars(1), "model": "local/default"}
    ending = await job.run()
    assert (ending.outcome, "unknown" in ending.reason, model.requests) == (Outcome.ERROR, True, [])
