"""One model server for every contender. It notes each request, and answers at once or after the real model."""

import json
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
import psutil
from aiohttp import web

from bot.demo.weights import model_file

MODEL = "small"
CONTEXT_TOKENS = 65_536  # as told to the contenders: Hermes refuses less
ANSWER_TOKENS = 32
_SLOT_TOKENS = 16_384
_SLOTS = ("Nightbell", "nanobot", "Hermes", "OpenClaw")


@dataclass(frozen=True)
class Request:
    at: float
    prompt: str  # its tools and messages, as compact JSON


class RealModel:
    """SmolLM2 under llama.cpp, with a slot, and so a cache, for each contender."""

    def __init__(self, http):
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path = str(model_file("360M"))
        params.hostnames, params.port, params.ui, params.verbosity = ["127.0.0.1"], 0, False, 0
        params.use_jinja = True
        params.n_parallel, params.n_ctx, params.cache_ram_mib = len(_SLOTS), len(_SLOTS) * _SLOT_TOKENS, 0
        # Hermes's prompt is longer than the model's own window.
        params.rope_scaling_type = xllamacpp.llama_rope_scaling_type.LLAMA_ROPE_SCALING_TYPE_YARN
        params.rope_freq_scale = 0.5
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = psutil.cpu_count(logical=False)
        self._server, self._http = xllamacpp.Server(params), http
        self.cached = False

    async def count(self, text):
        return len((await self._post("/tokenize", content=text))["tokens"])

    async def generate(self, contender, body):
        """An answer of one length, so that the prompt is all that differs. What it says is not used."""
        rendered = await self._post("/apply-template", messages=body["messages"], tools=body["tools"])
        completion = await self._post(
            "/completion",
            prompt=rendered["prompt"],
            id_slot=_SLOTS.index(contender),
            cache_prompt=self.cached,
            n_predict=ANSWER_TOKENS,
            ignore_eos=True,
            temperature=0,
        )
        assert completion["tokens_predicted"] == ANSWER_TOKENS and not completion["truncated"], completion

    async def _post(self, path, **body):
        async with self._http.post(self._server.listening_address + path, json=body) as response:
            assert response.ok, await response.text()
            return await response.json()


@asynccontextmanager
async def real_model():
    connector = aiohttp.TCPConnector(force_close=True)
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as http:
        yield RealModel(http)


class ModelServer:
    def __init__(self):
        self.requests = defaultdict(list)  # by contender
        self.real = None
        self.page = ""
        self.address = ""

    def url(self, contender):
        return f"{self.address}/{contender}/v1"

    async def _list(self, _):
        entry = {"id": MODEL, "owned_by": "vllm", "root": MODEL, "max_model_len": CONTEXT_TOKENS}
        return web.json_response({"object": "list", "data": [entry]})

    async def _show_page(self, _):
        return web.Response(text=self.page, content_type="text/html")

    async def _complete(self, http):
        await http.read()
        at, body, contender = time.time(), await http.json(), http.match_info["contender"]
        prompt = json.dumps([body.get("tools"), body["messages"]], separators=(",", ":"), ensure_ascii=False)
        probe = body.get("max_tokens") == 1  # of whether a schema is enforced, which here it is not
        self.requests[contender] += [] if probe else [Request(at, prompt)]
        if self.real and not probe:
            await self.real.generate(contender, body)
        message = {"role": "assistant", "content": "Hi."}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        answer = {"id": "0", "created": int(at), "model": MODEL, "usage": usage}
        if not body.get("stream"):
            choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
            return web.json_response(answer | {"object": "chat.completion", "choices": choices})
        choices = [{"index": 0, "delta": message, "finish_reason": "stop"}]
        chunk = json.dumps(answer | {"object": "chat.completion.chunk", "choices": choices})
        return web.Response(text=f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")

    @asynccontextmanager
    async def listening(self):
        app = web.Application()
        app.router.add_get("/page", self._show_page)
        app.router.add_get("/{contender}/v1/models", self._list)
        app.router.add_post("/{contender}/v1/chat/completions", self._complete)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.address = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self
        finally:
            await runner.cleanup()
