"""Tools of the MCP servers that a job names, over stdio or HTTP."""

import asyncio
import json
import re
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, TextIO

from fastmcp import Client
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport

from runner.config import McpServer
from runner.run import Failure, NeedsApproval, Run
from runner.sandbox.environment import base_environment, secret_values
from runner.tools.tool import Tool
from runner.words import last_line

START_SECONDS = 120  # a launcher such as npx may download the server first


async def connect(names: list[str], run: Run, stack: AsyncExitStack) -> list[Tool]:
    """The tools that `names` (`server.tool` or `server.*`) mean. Their servers stop when `stack` closes."""
    tools = []
    for server, settings in run.config.mcp.items():
        prefix = f"{server.casefold()}."
        wanted = {name.removeprefix(prefix) for name in names if name.startswith(prefix)}
        if not wanted:
            continue
        client, offered = await _start(server, settings, run, stack)
        if missing := wanted - {"*"} - offered.keys():
            raise Failure(
                f"The MCP server {server} has no tool {min(missing)}. It has: {', '.join(offered)}."
            )
        for name in sorted(offered if "*" in wanted else wanted):
            found = offered[name]
            # Model APIs allow neither dots nor more than 64 characters in a tool's name.
            shown = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}__{found.name}")[:64]
            call = partial(_call, client, server, found.name)
            tools.append(Tool(shown, found.description or "", found.input_schema, call))
    return tools


async def _start(
    name: str, settings: McpServer, run: Run, stack: AsyncExitStack
) -> tuple[Client[Any], dict[str, Any]]:
    log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    client: Client[Any] = Client(_transport(settings, run, log))
    try:
        async with asyncio.timeout(START_SECONDS):
            await stack.enter_async_context(client)
            return client, {tool.name.casefold(): tool for tool in await client.list_tools()}
    except Exception as error:  # transports raise many kinds, and all mean the same here
        log.seek(0)
        cause = last_line(log.read()) or str(error) or "it did not answer"
        raise Failure(f"The MCP server {name} did not start: {cause}") from None


def _transport(settings: McpServer, run: Run, log: TextIO) -> Any:
    if settings.url:
        key = settings.secret("api_key")
        return StreamableHttpTransport(
            settings.url, headers={"Authorization": f"Bearer {key}"} if key else {}
        )
    environment = base_environment(run) | secret_values(run, settings.secrets)
    program, *arguments = settings.command
    # It runs outside the sandbox, so never in the workspace, where the agent could plant a module for it.
    return StdioTransport(program, arguments, environment, "/", keep_alive=False, log_file=log)


async def _call(client: Client[Any], server: str, name: str, run: Run, arguments: dict[str, Any]) -> str:
    if run.must_ask:
        raise NeedsApproval(f"{server}.{name} {json.dumps(arguments, ensure_ascii=False)}")
    result = await client.call_tool(name, arguments, raise_on_error=False)
    text = "\n".join(_as_text(block) for block in result.content)
    if result.is_error:
        raise Failure(text)
    return text or (json.dumps(result.structured_content) if result.structured_content else "")


def _as_text(block: Any) -> str:
    content = getattr(block, "resource", block)
    return str(getattr(content, "text", None) or f"[{block.type} {getattr(content, 'uri', 'left out')}]")
