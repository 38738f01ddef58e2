"""Doing ahead of time what would otherwise delay each run's first request."""

import asyncio
import json
from contextlib import aclosing, closing, suppress
from importlib import import_module
from typing import Any

from runner.config import Route, RunnerConfig
from runner.kinds.agent.checks.verdict import end_run
from runner.kinds.agent.context import read_more
from runner.kinds.agent.loop import built_in
from runner.kinds.agent.replies import reply_fields
from runner.models.dialects.base import needs_library
from runner.models.messages import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from runner.models.prices import is_priced
from runner.models.requests import Link
from runner.run import Failure, Run
from runner.tools.catalogue import TOOLS
from runner.tools.tool import tool_of

_TEXT = {"type": "text", "text": "."}
_ANSWERS: dict[str, dict[str, object]] = {
    "completions": {
        "object": "chat.completion",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "."}}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    },
    "messages": {
        "content": [_TEXT],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    },
    "models": {"data": [{"id": "."}]},
    "responses": {"created_at": 1, "status": "completed", "output": []},
}


def warm(config: RunnerConfig, route: str) -> None:
    """For runs on that route. Leaves no thread, socket or event loop behind, and reaches no other process."""
    asyncio.run(_rehearse(config, route))
    is_priced(config, route)
    if config.mcp:
        with suppress(ImportError):  # the run that needs it names the extra
            import_module("runner.tools.mcp")
    if config.agent.skills_dir:
        import_module("yaml")


async def _rehearse(config: RunnerConfig, name: str) -> None:
    """Through a socket of its own, since much of a first request's time goes to the HTTP clients."""
    async with await asyncio.start_server(_attend, "127.0.0.1", 0) as server:
        address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        own = Route.model_construct(base_url=address, model=".")
        async with _link(config, own) as link:
            await link.prepare()
            await _ask(link)
        if (route := config.models.get(name)) and needs_library(route):
            import httpx2

            mock = httpx2.MockTransport(lambda request: httpx2.Response(200, json=_body(request.url.path)))
            async with _link(config, route, mock) as link:
                await _ask(link)
            provider = "anthropic" if route.provider == "anthropic" else "openai"
            async with _link(config, own.model_copy(update={"provider": provider})) as link:
                await _ask(link)


def _link(config: RunnerConfig, route: Route, transport: Any = None) -> "aclosing[Link]":
    run = Run.of_no_job(config.model_copy(update={"models": {"own": route}}))
    return aclosing(Link(run, "own", None, transport=transport))


async def _ask(link: Link) -> None:
    tools = [built_in(name) for name, entry in TOOLS.items() if entry.default]
    tools += [tool_of(read_more, ""), tool_of(end_run, "")]
    with suppress(Failure):
        answer = await link.send([ModelRequest([SystemPromptPart("."), UserPromptPart(".")])], tools, None)
        if isinstance(answer, ModelResponse):
            reply_fields(answer, 0, str)
        await link.enforces_schema()


def _body(path: str) -> dict[str, object]:
    return {"id": "0", "model": "", **_ANSWERS[path.partition("?")[0].rpartition("/")[2]]}


async def _attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(asyncio.CancelledError):  # the loop may end first
        body = json.dumps(_body((await reader.readline()).split()[1].decode())).encode()
        head = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d"
        writer.write(head % len(body) + b"\r\n\r\n" + body)
        await reader.read()
