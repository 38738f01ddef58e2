import asyncio
from contextlib import asynccontextmanager
from typing import get_args

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from anthropic import Anthropic
from pydantic import ValidationError

from runner.config import Route, RunnerConfig
from runner.models.endpoints import Endpoints
from runner.models.servers.table import PROVIDERS, Provider
from runner.run import Failure
from tests.support.scripted_model import Reply, ScriptedModel, fail

FLAVOURS = ["vllm", "llama.cpp", "ollama", "catalogue"]


@asynccontextmanager
async def serving(flavour="vllm", **route):
    async with ScriptedModel(flavour=flavour) as model:
        model.name = "qwen"
        endpoints = Endpoints(RunnerConfig(data_dir="unused", models={"local": model.route(**route)}))
        try:
            yield model, endpoints
        finally:
            await endpoints.close()


@asynccontextmanager
async def answering(pages, **route):
    """A server with only these paths. Each is JSON, a status, or a function from the request's body to either."""

    async def handle(request):
        page = pages.get(request.path, 404)
        if callable(page):
            page = page(await request.json())
        return web.Response(status=page) if isinstance(page, int) else web.json_response(page)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handle)
    async with Server(app) as server:
        url = f"http://127.0.0.1:{server.port}/v1"
        endpoints = Endpoints(RunnerConfig(data_dir="unused", models={"local": {"base_url": url, **route}}))
        try:
            yield url, endpoints
        finally:
            await endpoints.close()


@pytest.mark.parametrize("flavour", FLAVOURS)
async def test_a_swap_behind_the_name_is_drift_until_the_old_model_returns(flavour):
    async with serving(flavour) as (model, endpoints):
        pin = await endpoints.resolve(None)
        model.serves = "Qwen3-32B"
        swapped = await endpoints.resolve(None)
        assert pin.drifted_to(swapped)
        assert swapped.name != pin.name
        model.serves = "Qwen3-14B"
        assert not pin.drifted_to(await endpoints.resolve(None))


@pytest.mark.parametrize("flavour", FLAVOURS)
async def test_another_model_listed_first_or_no_answer_is_no_drift(flavour):
    async with serving(flavour) as (model, endpoints):
        pin = await endpoints.resolve("local")
        model.others = ["llama"]
        assert await endpoints.resolve("local") == pin
        await model.stop()
        down = await endpoints.resolve("local")
        assert down.resolved is None
        assert not pin.drifted_to(down)


@pytest.mark.parametrize("flavour", FLAVOURS)
async def test_a_name_no_longer_listed_is_drift_unless_the_server_ignores_names(flavour):
    async with serving(flavour) as (model, endpoints):
        pin = await endpoints.resolve(None)
        model.name, model.others = "renamed", ["llama"]
        assert pin.drifted_to(await endpoints.resolve(None)) == (flavour != "llama.cpp")


@pytest.mark.parametrize("flavour", FLAVOURS)
async def test_a_routes_own_name_passes_to_the_only_model_of_its_server(flavour):
    async with serving(flavour) as (model, endpoints):
        pin = await endpoints.resolve(None)
        model.name = "renamed"
        assert not pin.drifted_to(await endpoints.resolve(None))
        model.serves = "Qwen3-32B"
        swapped = await endpoints.resolve(None)
        assert pin.drifted_to(swapped) and swapped.listed
        assert (await endpoints.resolve("local/qwen")).listed == (flavour == "llama.cpp")


async def test_default_means_the_only_model_of_a_server():
    async with serving(model="default") as (model, endpoints):
        assert (await endpoints.resolve(None)).resolved == "Qwen3-14B"
        await endpoints.complete(None, "", "Hi", 10)
        assert model.requests[0].body["model"] == "qwen"


async def test_a_job_can_name_a_model_with_slashes_on_a_route():
    async with serving("catalogue") as (model, endpoints):
        model.others = ["meta/llama"]
        pin = await endpoints.resolve("local/meta/llama")
        assert (pin.route, pin.model, pin.resolved) == ("local", "meta/llama", "meta/llama")


async def test_a_route_that_is_gone_has_no_address():
    async with serving() as (_, endpoints):
        assert (await endpoints.resolve("gone")).address == ""


@pytest.mark.parametrize("flavour", FLAVOURS)
@pytest.mark.parametrize(("configured", "window"), [(None, 32768), (8192, 8192), (99999, 32768)])
async def test_the_window_is_the_one_loaded_unless_the_config_is_lower(flavour, configured, window):
    async with serving(flavour, context_window=configured) as (_, endpoints):
        assert (await endpoints.window(await endpoints.look_up(None))).tokens == window


async def test_an_ollama_that_does_not_say_is_taken_to_have_its_small_default_window():
    async with serving("ollama", provider="ollama") as (model, endpoints):
        await model.stop()
        assert (await endpoints.window(await endpoints.look_up(None))).tokens == 4096


@pytest.mark.parametrize("direct", [False, True])
async def test_an_ollama_cloud_model_has_its_whole_window(monkeypatch, direct):
    tag = {"name": "big:cloud", "digest": "abc"}
    if direct:
        monkeypatch.setattr("runner.models.servers.ollama.CLOUD_HOST", "127.0.0.1")
    else:
        tag["remote_host"] = "https://cloud.example"
    pages = {
        "/v1/models": {"data": [{"id": "big:cloud"}]},
        "/api/tags": {"models": [tag]},
        "/api/ps": {"models": []},
        "/api/show": {"model_info": {"general.architecture": "big", "big.context_length": 262_144}},
    }
    async with answering(pages, provider="ollama") as (_, endpoints):
        served = await endpoints.look_up(None)
        assert (await endpoints.window(served)).tokens == 262_144
        pages["/api/show"] = 502
        assert (await endpoints.window(served)).tokens == 128_000


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic"])
@pytest.mark.parametrize(
    "outage",
    [
        *map(fail, [401, 402, 429, 502, 503, 529]),
        fail(400, "Your credit balance is too low"),
        Reply(body={"error": {"code": 429, "message": "slow down"}}),
    ],
)
async def test_not_ready_while_completions_fail_though_the_list_answers(provider, outage):
    async with serving(provider=provider) as (model, endpoints):
        pin = await endpoints.resolve(None)
        model.outage = outage
        assert model.url in await endpoints.trouble(None, pin)
        model.outage = None
        assert await endpoints.trouble(None, pin) is None
        assert (len(model.probes), model.requests) == (2, [])


async def test_a_probe_waits_for_a_listed_model_to_load(monkeypatch):
    monkeypatch.setattr("runner.models.endpoints.PROBE_SECONDS", 0.01)
    async with serving("ollama") as (model, endpoints):
        model.outage = lambda _: asyncio.sleep(0.1, ".")
        assert await endpoints.trouble(None, None) is None


async def test_a_probe_of_anthropic_has_the_headers_of_a_job():
    async with serving(provider="anthropic", api_key="key") as (model, endpoints):
        await endpoints.trouble(None, None)
    with Anthropic(api_key="key", base_url=model.url) as sdk:
        expected = {**sdk.auth_headers, "anthropic-version": sdk.default_headers["anthropic-version"]}
    assert expected.items() <= model.probes[0].headers.items()


async def test_a_drifted_model_is_sent_nothing_and_counts_as_ready():
    async with serving() as (model, endpoints):
        pin = await endpoints.resolve(None)
        model.serves, model.outage = "Qwen3-32B", fail(503)
        assert await endpoints.trouble(None, pin) is None
        assert model.probes == []
        await model.stop()
        assert "cannot be reached" in await endpoints.trouble(None, pin)


async def test_the_key_is_read_at_each_use_and_never_shown(tmp_path):
    key = tmp_path / "key"
    async with serving(api_key_file=key) as (model, endpoints):
        model.api_key = "new-key"
        assert "cannot read" in await endpoints.trouble(None, None)
        key.write_text("old-key\n")
        assert await endpoints.trouble(None, None) == f"{model.url} refuses its key (HTTP 401)"
        key.write_text("new-key\n")
        assert await endpoints.trouble(None, None) is None
        model.outage = fail(429, "new-key is over its limit")
        assert "new-key" not in await endpoints.trouble(None, None)


@pytest.mark.parametrize(("flavour", "count"), [("vllm", 3), ("llama.cpp", 3), ("ollama", None)])
async def test_waiting_requests_come_from_the_metrics(flavour, count):
    async with serving(flavour) as (model, endpoints):
        model.waiting = 3
        assert await endpoints.waiting("local") == count
        await model.stop()
        assert await endpoints.waiting("local") is None


@pytest.mark.parametrize("provider", ["openai-compatible", "anthropic"])
async def test_one_plain_completion(provider):
    async with serving(provider=provider) as (model, endpoints):
        model.script("<think>Hm.</think>list", fail(503), Reply(body={}))
        assert await endpoints.complete(None, "Draft.", "my jobs", 50) == ("list", 100, 10)
        assert model.requests[0].text == "Draft.\nmy jobs"
        for reason in ("503", "no text"):
            with pytest.raises(Failure, match=reason):
                await endpoints.complete(None, "", "again", 50)


async def test_hosted_openai_is_asked_on_the_wire_of_its_jobs(monkeypatch):
    asked, pages = [], {}

    def respond(body):
        asked.append(body)
        message = {"type": "message", "content": [{"type": "output_text", "text": "list"}]}
        usage = {"input_tokens": 100, "output_tokens": 10}
        return {"error": None, "output": [{"type": "reasoning", "summary": []}, message], "usage": usage}

    monkeypatch.setenv("https_proxy", "")
    async with answering(pages, provider="openai", model="pro") as (url, endpoints):
        monkeypatch.setattr(PROVIDERS["openai"], "url", url)
        pages["/v1/responses"] = 503
        assert "503" in await endpoints.trouble(None, None)
        pages["/v1/responses"] = respond
        assert await endpoints.trouble(None, None) is None
        assert await endpoints.complete(None, "Draft.", "my jobs", 50) == ("list", 100, 10)
    assert [(body["max_output_tokens"], body["store"]) for body in asked] == [(16, False), (50, False)]
    assert [each["content"] for each in asked[1]["input"]] == ["Draft.", "my jobs"]


async def test_a_completion_in_chunks_is_read_without_its_reasoning():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    message = {"content": [thought, {"type": "text", "text": "list"}]}
    async with serving(provider="mistral") as (model, endpoints):
        model.script(Reply(body={"choices": [{"message": message}]}))
        assert await endpoints.complete(None, "", "my jobs", 50) == ("list", 0, 0)


@pytest.mark.parametrize(
    ("route", "address"),
    [
        ({"base_url": "http://me:pass@gpu:8000/v1/"}, "http://gpu:8000/v1"),
        ({"base_url": "http://gpu:8000"}, "http://gpu:8000/v1"),
        ({"provider": "ollama"}, "http://127.0.0.1:11434/v1"),
        ({"provider": "anthropic", "base_url": "https://proxy.example/a"}, "https://proxy.example/a/v1"),
        ({"provider": "codex"}, "codex"),
    ],
)
def test_an_address_is_normalised_and_holds_no_credentials(route, address):
    assert Route(**route).address == address


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ({}, "base_url"),
        ({"base_url": "gpu:8000"}, "base_url"),
        ({"provider": "openai"}, "Name one"),
        ({"provider": "anthropic", "model": "m", "send_priority": True}, "send_priority"),
        ({"provider": "ollama", "subagent_route": "nope"}, "subagent_route"),
    ],
)
def test_a_route_that_cannot_work_is_refused(route, cause):
    with pytest.raises(ValidationError, match=cause):
        RunnerConfig(data_dir="unused", models={"local": route})


def test_the_config_takes_exactly_the_providers_of_the_table():
    assert set(get_args(Provider)) == set(PROVIDERS)
