"""A fire that goes on from its journal on another route."""

import pytest

from runner.spec import Outcome, Plan
from tests.support.scripted_model import ScriptedModel, call, fail, say, together


@pytest.fixture(params=["openai-compatible", "anthropic"])
async def other(request, job):
    async with ScriptedModel(serves="Llama") as other:
        job.settings |= {
            "models": {"other": other.route(provider=request.param)},
            "agent": {"outage_waits": []},
        }
        yield other


async def test_the_other_route_sees_what_was_done_in_a_form_that_any_provider_takes(job, model, other):
    def then_down(_):
        model.outage = fail(503)
        return together(call("write_file", path="a", content="1"), call("read_file", path="a"))

    model.script(then_down)
    ending = await job.run()
    assert (ending.outcome, ending.untouched) == (Outcome.OUTAGE, False)
    (job.workspace / "a").write_text("since")
    job.options["model"] = "other"
    other.script(say("Hi."))
    assert (await job.go_on("retry", ending.reason)).outcome is Outcome.OK
    (request,) = other.requests
    assert len(request.results) == 2 and (job.workspace / "a").read_text() == "since"
    assert "call_1_0" not in str(request.body) and str(request.body).count("c00000001") == 2


async def test_a_plan_is_followed_only_as_far_as_the_other_route_can_be_guided(job, model, other):
    model.outage = fail(503)
    ending = await job.run(plan=Plan(guided=True, needs="nothing", open=False, tells=True))
    assert (ending.outcome, ending.untouched) == (Outcome.OUTAGE, True)
    job.options["model"] = "other"
    other.script(say("Hi."))
    assert (await job.go_on("retry", ending.reason)).report == "Hi."
    assert [(request.schema, bool(request.tools)) for request in other.requests] == [(None, True)]
