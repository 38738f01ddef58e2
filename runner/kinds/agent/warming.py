"""Doing ahead of time what would otherwise delay each run's first request."""

import asyncio
import json
from contextlib import aclosing, closing, suppress
from importlib import import_module

import httpx2
from pydantic_ai.messages import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart

from runner.config import Route, RunnerConfig
from runner.kinds.agent.checks.verdict import end_run
from runner.kinds.agent.context import read_more
from runner.kinds.agent.loop import built_in
from runner.kinds.agent.replies import reply_fields
from runner.kinds.traits import Kind
from runner.models.requests import Link
from runner.run import Failure, Run
from runner.spec import RunSpec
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


def warm(config: RunnerConfig) -> None:
    """Leaves no thread, socket or event loop behind, and reaches no other process."""
    asyncio.run(_ask_each_route(config))
    if config.mcp:
        with suppress(ImportError):  # the run that needs it names the extra
            import_module("runner.tools.mcp")
    if config.agent.skills_dir:
        import_module("yaml")
    asyncio.run(_ask_ourselves(config))


async def _ask_each_route(config: RunnerConfig) -> None:
    for name, route in config.models.items():
        if not route.server.is_program:
            async with _link(config, name, httpx2.MockTransport(_answer)) as link:
                await _ask(link)


async def _ask_ourselves(config: RunnerConfig) -> None:
    """Through a socket, since much of a first request's time goes to the HTTP clients."""
    async with await asyncio.start_server(_attend, "127.0.0.1", 0) as server:
        route = Route(base_url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", model=".")
        async with _link(config.model_copy(update={"models": {"own": route}}), "own") as link:
            await link.prepare()
            await _ask(link)


def _link(
    config: RunnerConfig, route: str, transport: httpx2.MockTransport | None = None
) -> "aclosing[Link]":
    spec = RunSpec(
        run_id="", fire_id="", job_id="", job_name="", kind=Kind.AGENT, task="", tz="UTC", due_at=0
    )
    run = Run(
        spec=spec,
        config=config,
        workspace=config.data_dir,
        hidden=(),
        served=None,
        mask=str,
        progress=lambda *_: None,
    )
    return aclosing(Link(run, route, None, transport=transport))


async def _ask(link: Link) -> None:
    tools = [built_in(name) for name, entry in TOOLS.items() if entry.default]
    tools += [tool_of(read_more, ""), tool_of(end_run, "")]
    with suppress(Failure):
        answer = await link.send([ModelRequest([SystemPromptPart("."), UserPromptPart(".")])], tools, None)
        if isinstance(answer, ModelResponse):
            reply_fields(answer, 0, str)
        await link.enforces_schema()


def _body(path: str) -> dict[str, object]:
    return {"id": "0", "model": "", **_ANSWERS[path.rpartition("/")[2]]}


def _answer(request: httpx2.Request) -> httpx2.Response:
    return httpx2.Response(200, json=_body(request.url.path))


async def _attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer):
        body = json.dumps(_body((await reader.readline()).split()[1].decode())).encode()
        head = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d"
        writer.write(head % len(body) + b"\r\n\r\n" + body)
        await reader.read()
