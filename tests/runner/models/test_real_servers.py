"""Each server is started once, and then asked all that bears on it."""

import json
import os

import pytest

from runner.kinds.agent.guide.forms import QUOTATION, THINKING, fields
from runner.models.endpoints import Endpoints
from runner.models.requests import Form, TooLong
from runner.run import Stop
from runner.spec import Outcome
from tests.runner.models.links import config_of, link_to, resolve, turns
from tests.support.model_servers import FIRST, SECOND, WINDOW, LiteLLM, Ollama, Router

pytestmark = pytest.mark.slow

CHOICE = {
    "type": "object",
    "properties": {"a": {"type": "string", "enum": ["yes", "no"]}},
    "required": ["a"],
    "additionalProperties": False,
}


async def works_within_its_window(server, window=WINDOW):
    """Returns the pin that a job has after its first run."""
    made = await resolve(server.route)
    async with link_to(server.route, made) as link:
        await link.prepare()
        assert link.window == window
        assert await link.enforces_schema()
        answer = await link.request(turns("Is ice cold?"), Form(CHOICE), 24)
        assert json.loads(answer.text)["a"] in ("yes", "no")
        form = Form(fields(thinking=THINKING, data_says=QUOTATION))
        assert "The user is asking" in (await link.request(turns("Is ice cold?"), form, 40)).text
        with pytest.raises(TooLong):
            await link.request(turns("task " * WINDOW, "Yes.", "Go on."), [], 1)
        assert not made.drifted_to(link.served.pin)
        return link.served.pin


async def swap_is_drift(server, pin):
    await server.serve(SECOND)
    swapped = await resolve(server.route)
    assert pin.drifted_to(swapped)
    assert swapped.listed and swapped.name != pin.name
    async with link_to(server.route, pin) as link:
        with pytest.raises(Stop) as stop:
            await link.prepare()
    assert stop.value.ending.outcome is Outcome.DRIFT
    async with link_to(server.route, swapped) as link:
        await link.prepare()
        assert (await link.request(turns("Hi"), [], 1)).usage.output_tokens == 1


async def ending_of_a_request(route, pin):
    async with link_to(route, pin) as link:
        await link.prepare()
        assert await link.enforces_schema() is None
        with pytest.raises(Stop) as stop:
            await link.request(turns("Hi"), [], 1)
    return stop.value.ending.outcome, stop.value.ending.only_model


async def test_ollama_with_a_namespace(tmp_path):
    async with Ollama(tmp_path) as ollama:
        await ollama.serve(FIRST)
        pin = await works_within_its_window(ollama, int(WINDOW * 0.9))
        async with link_to(ollama.route, pin) as link:
            await link.prepare()
            with pytest.raises(TooLong):
                await link.request(turns("task " * WINDOW), [], 1)
        await swap_is_drift(ollama, pin)


async def test_the_router_of_llama_cpp(tmp_path):
    async with Router(tmp_path) as router:
        await router.serve(FIRST)
        pin = await works_within_its_window(router)
        assert pin.name == "SmolLM2-360M-Instruct-Q8_0"
        endpoints = Endpoints(config_of(router.route), patience=60)
        assert await endpoints.waiting("local") == 0
        await endpoints.close()
        await router.serve(FIRST, spelled=lambda path: os.path.relpath(path, router.folder))
        async with link_to(router.route, pin) as link:
            await link.prepare()
            assert link.served.pin.behind != pin.behind
        await swap_is_drift(router, pin)
        router.stop()
        assert await ending_of_a_request(router.route, None) == (Outcome.OUTAGE, False)


async def test_litellm(tmp_path):
    async with LiteLLM(tmp_path) as proxy:
        await proxy.serve(FIRST)
        pin = await works_within_its_window(proxy)
        assert pin.name == f"openai/{FIRST}"
        assert await ending_of_a_request(proxy.route | {"api_key": "sk-wrong"}, pin) == (
            Outcome.OUTAGE,
            False,
        )
        proxy.back_end.stop()
        assert await ending_of_a_request(proxy.route, pin) == (Outcome.OUTAGE, True)
        await swap_is_drift(proxy, pin)
