"""What stands between every contender and the model: the same sampling for all, and a record of each request."""

import json
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp
from aiohttp import web

ANSWER_TOKENS = 600
_LIMITS = ("max_tokens", "max_completion_tokens")


@dataclass
class Exchange:
    request: dict
    answer: dict | None = None  # None if the contender stopped waiting
    seconds: float = 0


class Proxy:
    def __init__(self, http, model_url):
        self._http, self._server = http, model_url.rstrip("/").removesuffix("/v1")
        self.url = self.model = ""
        self.exchanges = []

    async def count(self, text):
        """Tokens, by llama.cpp's tokenizer. For a server that has none, an estimate."""
        async with self._http.post(f"{self._server}/tokenize", json={"content": text}) as response:
            return len((await response.json())["tokens"]) if response.ok else len(text) // 4

    async def first_model(self):
        async with self._http.get(f"{self._server}/v1/models", raise_for_status=True) as response:
            return (await response.json())["data"][0]["id"]

    async def complete(self, http):
        """The model is always asked for a whole answer, which has its usage. A stream is made from that."""
        asked = await http.json()
        body = {key: asked[key] for key in asked if key not in ("stream", "stream_options", *_LIMITS)}
        limit = min(asked.get(key) or ANSWER_TOKENS for key in _LIMITS)
        body |= {"model": self.model, "temperature": 0, "max_tokens": min(limit, ANSWER_TOKENS)}
        exchange, began = Exchange(body), time.monotonic()
        self.exchanges.append(exchange)
        async with self._http.post(f"{self._server}/v1/chat/completions", json=body) as response:
            exchange.answer = await response.json(content_type=None)
        exchange.seconds = round(time.monotonic() - began, 2)
        if response.ok and asked.get("stream"):
            return web.Response(text=_as_stream(exchange.answer), content_type="text/event-stream")
        return web.json_response(exchange.answer, status=response.status)

    async def pass_on(self, http):
        url, headers = self._server + http.path_qs, {"Content-Type": http.content_type}
        async with self._http.request(http.method, url, data=await http.read(), headers=headers) as response:
            body = await response.read()
        return web.Response(body=body, status=response.status, content_type=response.content_type)


def _as_stream(answer):
    [choice] = answer["choices"]
    delta = dict(choice["message"])
    if calls := delta.get("tool_calls"):
        delta["tool_calls"] = [{"index": index, **call} for index, call in enumerate(calls)]
    common = {key: answer.get(key) for key in ("id", "created", "model")} | {
        "object": "chat.completion.chunk"
    }
    chunks = (
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        {"choices": [], "usage": answer.get("usage")},
    )
    return "".join(f"data: {json.dumps(common | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


@asynccontextmanager
async def open_proxy(model_url):
    connector = aiohttp.TCPConnector(force_close=True)
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as http:
        proxy, app = Proxy(http, model_url), web.Application(client_max_size=64 << 20)
        proxy.model = await proxy.first_model()
        app.router.add_post("/v1/chat/completions", proxy.complete)
        app.router.add_route("*", "/{path:.*}", proxy.pass_on)
        # Cancelling frees the model when a contender is stopped at the time cap.
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            proxy.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
            yield proxy
        finally:
            await runner.cleanup()
