"""Doing once, in the fork server, what would otherwise delay each run's first request."""

import asyncio
from contextlib import aclosing, suppress
from importlib import import_module

import httpx2
from pydantic_ai.messages import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart

from runner.agent.context import read_more
from runner.agent.link import Link
from runner.agent.loop import built_in
from runner.agent.replies import reply_fields
from runner.agent.verdict import end_run
from runner.config import RunnerConfig
from runner.run import Failure, Run
from runner.spec import Kind, RunSpec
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
    "responses": {"created_at": 1, "status": "completed", "output": []},
}


def warm(config: RunnerConfig) -> None:
    """Leaves no thread, socket or event loop behind, and reaches no network."""
    asyncio.run(_ask_each_route(config))
    if config.mcp:
        with suppress(ImportError):  # the run that needs it names the extra
            import_module("runner.tools.mcp")
    if config.agent.skills_dir:
        import_module("yaml")


async def _ask_each_route(config: RunnerConfig) -> None:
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
        progress=lambda read, written: None,
    )
    tools = [built_in(name) for name, entry in TOOLS.items() if entry.default]
    tools += [tool_of(read_more, ""), tool_of(end_run, "")]
    for name, route in config.models.items():
        if route.provider == "codex":
            continue
        async with aclosing(Link(run, name, None, transport=httpx2.MockTransport(_answer))) as link:
            with suppress(Failure):
                answer = await link.send(
                    [ModelRequest([SystemPromptPart("."), UserPromptPart(".")])], tools, None
                )
                if isinstance(answer, ModelResponse):
                    reply_fields(answer, 0, str)


def _answer(request: httpx2.Request) -> httpx2.Response:
    return httpx2.Response(
        200, json={"id": "0", "model": "", **_ANSWERS[request.url.path.rpartition("/")[2]]}
    )
