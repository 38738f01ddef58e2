"""Servers that the tests cannot install, with the pages that their sources or manuals show."""

from contextlib import nullcontext
from dataclasses import replace

import pytest
from aiohttp import web

from bot.doctor.blind_spots import blind_spots
from runner.models.endpoints import Endpoints
from runner.models.requests import TooLong
from runner.run import Failure, Stop
from runner.spec import Outcome, Pin
from tests.runner.models.links import config_of, link_to, resolve, turns
from tests.support.scripted_model import ScriptedModel, fail, say


class Paged(ScriptedModel):
    """`pages` gives each path's JSON, or its status."""

    def __init__(self, pages, name="chat"):
        super().__init__()
        self.pages, self.name = pages, name

    async def _describe(self, http):
        page = self.pages(self).get(http.path, 404)
        self.loaded |= http.path.endswith("/v1/models") and "/upstream/" in http.path
        return web.Response(status=page) if isinstance(page, int) else web.json_response(page)


def listing(owner, *names, **more):
    return {"data": [{"id": name, "owned_by": owner, **more} for name in names]}


def llama_swap(server):
    pages = {
        "/v1/models": listing("llama-swap", "chat", "coder"),
        "/running": {"running": [{"model": "chat", "state": "ready"}] * server.loaded},
    }
    for name in ("chat", "alias"):
        pages[f"/upstream/{name}"] = 301
        pages[f"/upstream/{name}/v1/models"] = listing("llamacpp", "x", meta={"n_params": 1, "size": 2})
        pages[f"/upstream/{name}/props"] = {
            "model_path": f"/models/{server.serves}.gguf",
            "default_generation_settings": {"n_ctx": 10_000},
        }
    return pages


def lm_studio(server):
    instances = [{"id": "chat", "config": {"context_length": 10_000}}] if server.probes else []
    model = {"key": "chat", "quantization": {"name": server.serves}, "max_context_length": 131_072}
    return {
        "/v1/models": listing("organization_owner", "chat", "text-embedding-nomic"),
        "/api/v1/models": {"models": [{**model, "loaded_instances": instances}]},
    }


def older_lm_studio(server):
    loaded = {"loaded_context_length": 10_000} if server.probes else {}
    return lm_studio(server) | {
        "/api/v1/models": {"error": "Unexpected endpoint or method."},
        "/api/v0/models": {"data": [{"id": "chat", "quantization": server.serves, **loaded}]},
    }


def vllm_with_lora(server):
    base = {"id": "base", "owned_by": "vllm", "root": server.serves, "max_model_len": 10_000, "parent": None}
    lora = {"id": "chat", "owned_by": "vllm", "root": "/loras/sql", "max_model_len": None, "parent": "base"}
    return {"/v1/models": {"data": [base, lora]}}


def litellm(server, **parameters):
    deployment = {
        "model": f"ollama_chat/{server.serves}",
        "api_base": "http://me:secret@gpu.test",
        **parameters,
    }
    entry = {"model_name": "chat", "litellm_params": deployment, "model_info": {"max_input_tokens": 131_072}}
    return {"/v1/models": listing("openai", "chat", created=1677610602), "/model/info": {"data": [entry]}}


def bare(_):
    return {"/v1/models": listing("someone", "chat")}


@pytest.mark.parametrize(
    ("pages", "name", "window"),
    [
        (llama_swap, "chat", 10_000),
        (llama_swap, "alias", 10_000),
        (lm_studio, "chat", 9000),
        (lm_studio, "default", 9000),
        (older_lm_studio, "chat", 9000),
        (vllm_with_lora, "chat", 10_000),
        (litellm, "chat", 3686),
        (lambda server: litellm(server, num_ctx=10_000), "chat", 9000),
    ],
)
async def test_the_pin_and_the_window_are_those_of_the_real_model(pages, name, window):
    async with Paged(pages, name) as server:
        made = await resolve(server.route())
        assert made.listed and not (server.loaded or server.probes)
        async with link_to(server.route(), made) as link:
            await link.prepare()
        pin = link.served.pin
        assert (link.window, "Qwen3-14B" in pin.name, "secret" in repr(pin)) == (window, True, False)
        server.loaded, server.serves = False, "Qwen3-32B"
        async with link_to(server.route(), pin) as link:
            with pytest.raises(Stop) as stop:
                await link.prepare()
        assert (stop.value.ending.outcome, "Qwen3-32B" in link.served.pin.name) == (Outcome.DRIFT, True)


@pytest.mark.parametrize(
    ("pages", "resolved"),
    [(llama_swap, "chat"), (lm_studio, "chat"), (litellm, "chat"), (vllm_with_lora, "/loras/sql")],
)
async def test_a_pin_that_was_stored_with_the_name_alone_still_holds(pages, resolved):
    async with Paged(pages) as server:
        stored = Pin("local", server.url, "chat", resolved)
        async with link_to(server.route(), stored) as link:
            await link.prepare()
        assert link.served.pin.knows_more_than(stored)


async def test_a_name_that_llama_swap_does_not_know_is_not_listed():
    async with Paged(llama_swap) as server:
        assert not (await resolve(server.route(), "local/nothing")).listed


async def test_a_lora_does_not_keep_the_base_from_being_the_only_model():
    async with Paged(vllm_with_lora, "default") as server:
        assert (await resolve(server.route())).name == "Qwen3-14B"


@pytest.mark.parametrize(
    ("model", "owner"), [("team/chat:latest", "team"), ("hf.co/unsloth/Qwen3-GGUF:Q4_K_M", "unsloth")]
)
async def test_an_ollama_whose_own_api_is_closed_gets_a_safe_window(model, owner):
    async with Paged(lambda _: {"/v1/models": listing(owner, model), "/api/tags": 403}, model) as server:
        async with link_to(server.route()) as link:
            await link.prepare()
        assert link.window < 4096


@pytest.mark.parametrize("pages", [lm_studio, litellm, bare])
async def test_an_answer_to_far_fewer_tokens_than_were_sent_is_not_used(pages):
    prompt = "word " * 2000
    async with Paged(pages) as server, link_to(server.route()) as link:
        server.script(say("Whole.", tokens=(2010, 1)), *[say("Cut.", tokens=(1000, 1))] * 2)
        await link.prepare()
        assert (await link.request(turns(prompt), [], None)).text == "Whole."
        with pytest.raises(TooLong):
            await link.request(turns(prompt), [], None)
        endpoints = Endpoints(config_of(server.route()))
        with pytest.raises(Failure, match="does not fit"):
            await endpoints.complete(None, "", prompt, 10)
        await endpoints.close()


@pytest.mark.parametrize(
    "refusal", [fail(400, "model is not loaded"), fail(400, 'Failed to load model "chat"')]
)
async def test_a_model_that_cannot_be_loaded_is_an_outage(refusal):
    async with Paged(lm_studio) as server, link_to(server.route()) as link:
        server.outage = refusal
        await link.prepare()
        with pytest.raises(Stop) as stop:
            await link.request(turns("Hi"), [], None)
    assert stop.value.ending == replace(stop.value.ending, outcome=Outcome.OUTAGE, only_model=True)


@pytest.mark.parametrize(
    ("pages", "name", "doubts"),
    [
        (llama_swap, "chat", []),
        (lm_studio, "chat", []),
        (vllm_with_lora, "base", []),
        (vllm_with_lora, "gone", ["lists no gone"]),
        (litellm, "chat", ["server behind LiteLLM", "4,096 tokens are assumed"]),
        (lambda server: litellm(server) | {"/model/info": 403}, "chat", ["under the name chat", "32,768"]),
        (bare, "chat", ["under the name chat", "32,768 tokens are assumed"]),
        (lambda _: {}, "chat", ["the server names none", "32,768 tokens are assumed"]),
    ],
)
async def test_doctor_says_what_a_server_does_not_tell(pages, name, doubts):
    async with Paged(pages, name) as server:
        found = [finding.detail async for finding in blind_spots(config_of(server.route()), "local")]
    assert len(found) == len(doubts), found
    assert all(doubt in detail for doubt, detail in zip(doubts, found, strict=True)), found


@pytest.mark.parametrize(
    ("model", "api_base", "passed_on"),
    [
        ("anthropic/claude-sonnet-4-5", None, True),
        ("openai/llama", "https://api.groq.com/openai/v1", True),
        ("ollama/gpt-oss:120b-cloud", None, True),
        ("openai/llama", "http://192.168.1.9:8000/v1", False),
        ("ollama_chat/qwen3", None, False),
    ],
)
async def test_data_that_is_to_stay_near_is_not_given_to_a_proxy_for_a_hosted_model(
    model, api_base, passed_on
):
    async with Paged(lambda server: litellm(server, model=model, api_base=api_base)) as server:
        assert (await resolve(server.route())).passed_on == passed_on
        async with link_to(server.route(), stays_near=True) as link:
            with pytest.raises(Stop) if passed_on else nullcontext():
                await link.prepare()
