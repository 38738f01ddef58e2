import asyncio

import pytest

from runner.spec import Outcome, Pin
from tests.support.scripted_model import call, fail, hang
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("either_wire")


@pytest.mark.parametrize("status", [429, 502, 503, 529])
async def test_an_overloaded_endpoint_is_tried_four_times_in_a_minute(job, model, status):
    model.outage = fail(status)
    ending = await job.run()
    assert ending.outcome == Outcome.OUTAGE
    assert str(status) in ending.reason
    assert (len(model.requests), sum(job.slept)) == (4, 60)


async def test_retry_after_is_honoured(job, model):
    model.script(fail(429, retry_after=30), fail(429), fail(429))
    assert (await job.run()).outcome == Outcome.OK
    assert job.slept == [30, 15, 15]


async def test_a_retry_after_beyond_the_minute_is_not_waited_for(job, model):
    model.outage = fail(429, retry_after=3600)
    assert (await job.run()).outcome == Outcome.OUTAGE
    assert (len(model.requests), job.slept) == (1, [])


@pytest.mark.parametrize("refusal", [fail(401), fail(402), fail(429, code="insufficient_quota")])
async def test_a_refused_key_or_an_empty_account_is_an_outage_at_once(job, model, refusal):
    model.outage = refusal
    assert (await job.run()).outcome == Outcome.OUTAGE
    assert len(model.requests) == 1


@pytest.mark.parametrize("status", [401, 402, 403, 429, 500, 502, 503])
async def test_a_request_that_fails_while_the_probe_passes_is_the_jobs_own_failure(job, model, status):
    model.default = fail(status)
    ending = await job.run()
    assert (ending.outcome, ending.over_limit) == (Outcome.ERROR, status in (402, 429))
    assert str(status) in ending.reason


async def test_one_probe_that_passes_between_failures_does_not_blame_the_job(job, model):
    model.outage = lambda asked: "." if asked in model.probes and len(model.requests) == 3 else fail(503)
    assert (await job.run()).outcome == Outcome.OUTAGE


@pytest.mark.parametrize("status", [403, 429, 500, 502])
async def test_an_outage_on_a_server_that_lists_its_models_is_of_one_model(job, model, status):
    model.outage = fail(status)
    ending = await job.run()
    assert (ending.outcome, ending.only_model) == (Outcome.OUTAGE, True)
    # Whether it enforces a schema is still unknown, so no plan may be kept.
    assert (ending.plan is None) == any(probe.schema for probe in model.probes)


async def test_a_key_that_is_refused_for_everything_is_an_outage_of_the_server(job, model):
    model.api_key = "another"
    ending = await job.run()
    assert (ending.outcome, ending.only_model) == (Outcome.OUTAGE, False)


async def test_a_key_in_the_environment_is_not_sent_to_a_route_without_one(job, model, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, "not-for-this-server")
    await job.run()
    assert "not-for-this-server" not in str(job.last.headers)


async def test_after_an_outage_the_fire_goes_on_from_its_journal(job, model):
    def go_down(_):
        model.outage = fail(503)
        return call("write_file", path="a", content="1")

    model.script(go_down)
    assert (await job.run()).outcome == Outcome.OUTAGE
    model.outage = None
    (job.workspace / "a").unlink()
    assert (await job.go_on("retry", "the endpoint was down")).outcome == Outcome.OK
    assert not (job.workspace / "a").exists()


async def test_an_endpoint_that_is_down_is_an_outage_and_one_that_returns_is_used(job, model):
    await model.stop()
    ending = await job.run()
    assert (ending.outcome, ending.reason) == (Outcome.OUTAGE, f"{model.url} cannot be reached")
    assert not ending.only_model
    job.while_waiting = model.start
    assert (await job.go_on("retry")).outcome == Outcome.OK


async def test_a_model_that_comes_back_in_place_of_the_pinned_one_gets_no_request(job, model):
    model.script(hang())
    running = asyncio.create_task(job.run())
    await until(lambda: model.requests)
    model.serves = "Qwen3-32B"
    stopping = asyncio.create_task(model.stop())

    async def restart():
        await stopping
        await model.start()

    job.while_waiting = restart
    ending = await running
    assert (ending.outcome, ending.served.resolved) == (Outcome.DRIFT, "Qwen3-32B")
    assert len(model.requests) == 1


@pytest.mark.parametrize("flavour", ["vllm", "llama.cpp", "ollama"])
async def test_a_quiet_swap_between_two_requests_is_drift(job, model, flavour):
    def swap(request):
        model.serves = "Qwen3-32B"
        return call("list_files")

    model.flavour = flavour
    model.script(swap)
    assert (await job.run()).outcome == Outcome.DRIFT
    assert [request.served_by for request in model.requests] == ["Qwen3-14B"]


async def test_the_jobs_own_pin_is_checked_before_the_first_request(job, model):
    ending = await job.run(pin=Pin("local", model.url, "default", "Llama-8B"))
    assert (ending.outcome, model.requests) == (Outcome.DRIFT, [])


async def test_no_answer_is_streamed_where_an_outage_would_go_unseen(job, model):
    model.name = "claude-sonnet-4-6"
    assert (await job.run()).outcome == Outcome.OK
    assert not job.last.body.get("stream")


@pytest.mark.parametrize(
    "refusal",
    [
        fail(400, "You have reached your specified API usage limits."),
        fail(400, "You have reached your specified workspace API usage limits."),
        fail(429, details={"error_code": "enforced_spend_limit_reached"}),
        fail(429, "Your team has either used all available credits or reached its monthly spending limit."),
        fail(403, "Key limit exceeded"),
    ],
)
async def test_a_spending_limit_is_an_empty_account(job, model, refusal):
    model.outage = refusal
    ending = await job.run()
    assert (ending.outcome, len(model.requests)) == (Outcome.OUTAGE, 1)
    assert "out of credit" in ending.reason
