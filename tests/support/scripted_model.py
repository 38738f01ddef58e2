"""A model server that says what a test tells it to, on OpenAI's wire and on Anthropic's."""

import asyncio
import hashlib
import inspect
import json
import time
from collections import deque
from dataclasses import dataclass, field, replace

from aiohttp import web

ANTHROPIC_STOPS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple = ()  # (name, arguments)
    finish: str = "stop"
    tokens: tuple = (100, 10)
    cached: int = 0  # of the tokens read
    status: int = 200
    body: object = None  # sent in place of a completion
    headers: dict = field(default_factory=dict)
    hangs: bool = False
    compressed: bool = False


def say(text, **how):
    return Reply(text=text, **how)


def call(tool, /, **arguments):
    return Reply(calls=((tool, arguments),), finish="tool_calls")


def in_form(**fields):
    """An answer to a question under a schema."""
    return say(json.dumps(fields))


def together(*replies):
    """Several calls in one answer."""
    return replace(replies[0], calls=tuple(each for reply in replies for each in reply.calls))


def fail(status, message="Scripted failure", retry_after=None, **error):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Reply(status=status, body={"error": {"message": message, **error}}, headers=headers)


def hang():
    return Reply(hangs=True)


@dataclass(frozen=True)
class Request:
    body: dict
    headers: dict
    served_by: str
    at: float

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def text(self):
        """All that the model reads, but for the tools' definitions."""
        return "\n".join(_texts([self.body.get("system"), self.messages]))

    @property
    def results(self):
        """The tool results so far, oldest first."""
        contents = [each["content"] for each in self.messages]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        found = [each for each in self.messages if each["role"] == "tool"]
        found += [block for block in blocks if block["type"] == "tool_result"]
        return ["\n".join(_texts(each)) for each in found]


def _texts(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for each in node:
            yield from _texts(each)
    elif isinstance(node, dict):
        yield from _texts([node.get("content"), node.get("text")])


class ScriptedModel:
    """A reply is a `Reply`, a string, or a function (plain or async) from a `Request` to either."""

    def __init__(self, *replies, default="Done.", flavour="vllm", serves="Qwen3-14B", context_window=32768):
        self.replies = deque(replies)
        self.default = default  # answers when the queue is empty
        self.flavour = flavour  # vllm, llama.cpp, ollama or catalogue
        self.serves = serves  # the concrete model behind `name`
        self.name = "default"
        self.others = []  # more models, listed first; llama.cpp has none
        self.context_window = context_window
        self.api_key = None  # if set, any other key is refused
        self.outage = None  # if set, this reply answers every completion, while the model list still works
        self.waiting = 0  # for the metrics; None hides them
        self.loaded = False  # Ollama tells a model's window only once it is loaded
        self.enforces_schema = False  # if it says that it does, the script must answer in form
        self.requests = []
        self.probes = []  # one-token requests, which take nothing from the queue
        self.port = 0
        self._runner = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def route(self, **more):
        """A `[models.NAME]` table that points here."""
        return {"base_url": self.url, "model": self.name, **more}

    def script(self, *replies):
        self.replies.extend(replies)

    async def start(self):
        """Listens, on the same port as before if it ran before."""
        app = web.Application(client_max_size=64 << 20, middlewares=[self._check_key])
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/messages", self._complete)
        app.router.add_post("/api/generate", self._load)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get("/{path:.*}", self._describe)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, reuse_address=True).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def stop(self):
        if self._runner:
            runner, self._runner = self._runner, None
            await runner.cleanup()

    async def __aenter__(self):
        return await self.start()

    async def __aexit__(self, *_):
        await self.stop()

    @web.middleware
    async def _check_key(self, request, handler):
        key = request.headers.get("x-api-key") or request.headers.get("Authorization", "").split(" ")[-1]
        if self.api_key and key != self.api_key:
            return web.json_response({"error": {"message": f"Incorrect API key: {key}"}}, status=401)
        return await handler(request)

    async def _complete(self, http):
        request = Request(await http.json(), dict(http.headers), self.serves, time.time())
        if request.body.get("_debug_render_only"):  # Ollama's prompt alone
            return web.json_response({"_debug_info": {"rendered_template": request.text}})
        probe = request.body.get("max_tokens", request.body.get("max_completion_tokens")) == 1
        (self.probes if probe else self.requests).append(request)
        token = "{" if self.enforces_schema and request.schema else "."
        reply = self.outage or (token if probe else self.replies.popleft() if self.replies else self.default)
        if callable(reply):
            reply = reply(request)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, str):
            reply = say(reply)
        if reply.hangs:
            await asyncio.Event().wait()
        wire = self._anthropic if http.path == "/v1/messages" else self._openai
        body = wire(reply) if reply.body is None else reply.body
        response = web.json_response(body, status=reply.status, headers=reply.headers)
        if reply.compressed:
            response.enable_compression(web.ContentCoding.gzip)
        return response

    def _calls(self, reply):
        return [(f"call_{len(self.requests)}_{n}", *each) for n, each in enumerate(reply.calls)]

    def _openai(self, reply):
        message = {"role": "assistant", "content": reply.text or None}
        for call_id, name, arguments in self._calls(reply):
            encoded = arguments if isinstance(arguments, str) else json.dumps(arguments)
            entry = {"id": call_id, "type": "function", "function": {"name": name, "arguments": encoded}}
            message.setdefault("tool_calls", []).append(entry)
        read, written = reply.tokens
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "provider": "scripted",
            "created": int(time.time()),
            "model": self.name,
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
            "usage": {
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
                "prompt_tokens_details": {"cached_tokens": reply.cached},
            },
        }

    def _anthropic(self, reply):
        content = [{"type": "text", "text": reply.text}] if reply.text else []
        for call_id, name, arguments in self._calls(reply):
            content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": self.name,
            "content": content,
            "stop_reason": ANTHROPIC_STOPS[reply.finish],
            "usage": {
                "input_tokens": reply.tokens[0] - reply.cached,
                "cache_read_input_tokens": reply.cached,
                "output_tokens": reply.tokens[1],
            },
        }

    async def _describe(self, http):
        pages = self._pages()
        return web.json_response(pages[http.path]) if http.path in pages else web.Response(status=404)

    def _pages(self):
        models = {**{other: other for other in self.others}, self.name: self.serves}
        window = self.context_window
        match self.flavour:
            case "vllm":
                data = [
                    {"id": name, "owned_by": "vllm", "root": real, "max_model_len": window}
                    for name, real in models.items()
                ]
                return {"/v1/models": {"data": data}}
            case "llama.cpp":
                meta = {"n_params": 14_000_000_000, "size": 9_000_000_000, "n_ctx_train": 131072}
                settings = {"n_ctx": window}
                return {
                    "/v1/models": {"data": [{"id": self.name, "owned_by": "llamacpp", "meta": meta}]},
                    "/props": {
                        "model_path": f"/models/{self.serves}.gguf",
                        "default_generation_settings": settings,
                    },
                }
            case "ollama":
                tags = [
                    {
                        "name": name if ":" in name else f"{name}:latest",
                        "digest": hashlib.sha256(real.encode()).hexdigest(),
                    }
                    for name, real in models.items()
                ]
                return {
                    "/v1/models": {"data": [{"id": tag["name"], "owned_by": "library"} for tag in tags]},
                    "/api/tags": {"models": tags},
                    "/api/ps": {"models": [{**tags[-1], "context_length": window}] if self.loaded else []},
                }
        data = [
            {"id": name, "canonical_slug": real, "context_length": window} for name, real in models.items()
        ]
        return {"/v1/models": {"data": data}}

    async def _load(self, _):
        self.loaded = True
        return web.json_response({"done": True, "done_reason": "load"})

    async def _metrics(self, _):
        if self.waiting is None or self.flavour not in ("vllm", "llama.cpp"):
            return web.Response(status=404)
        if self.flavour == "llama.cpp":
            return web.Response(text=f"llamacpp:requests_deferred {self.waiting}\n")
        labels = f'engine="0",model_name="{self.name}"'
        return web.Response(
            text=f"vllm:num_requests_waiting{{{labels}}} {self.waiting}.0\n"
            f'vllm:num_requests_waiting_by_reason{{{labels},reason="capacity"}} {self.waiting}.0\n'
        )
