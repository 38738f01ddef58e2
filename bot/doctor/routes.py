"""Gives each route a real run, in which its model must call a tool."""

import secrets
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from pathlib import Path

from bot.config.schema import Config
from bot.doctor.blind_spots import blind_spots
from bot.doctor.finding import Finding
from runner.journal import tool_calls as calls_in
from runner.kinds.traits import Kind
from runner.local.executor import LocalExecutor
from runner.spec import Outcome, Plan, RunOptions, RunSpec
from runner.workspace.paths import JobFiles, write_durably

RUN_SECONDS = 180
# A dot file is not read ahead, so the model must make the call itself.
FILE = ".door"
TASK = f"Call read_file with the path {FILE} and tell me the door code."
_TOOL_CALLING = (
    "Use a model that can call tools, and turn that on: llama-server --jinja, "
    "or vllm serve --enable-auto-tool-choice --tool-call-parser PARSER"
)


async def tool_calls(config: Config) -> AsyncIterator[Finding]:
    if not config.models:
        yield Finding.doubtful(
            "models", "none, so no agent can run", "Add a [models.NAME] table to the config."
        )
    for route in config.models:
        yield (tried := await _try(config, route))
        if tried.status == "ok" and not config.models[route].server.is_program:
            async for finding in blind_spots(config, route):
                yield finding


async def _try(config: Config, route: str) -> Finding:
    part, code = f"model {route}", str(secrets.randbelow(9000) + 1000)
    spec = RunSpec(
        run_id="doctor",
        fire_id="doctor",
        job_id="doctor",
        job_name="doctor",
        kind=Kind.AGENT,
        task=TASK,
        tz=config.timezone,
        due_at=time.time(),
        plan=Plan(),
        options=RunOptions(model=route, tools=("read_file",), steps=4, timeout=RUN_SECONDS, memory=False),
    )
    async with AsyncExitStack() as stack:
        files = JobFiles(Path(stack.enter_context(tempfile.TemporaryDirectory())), spec.job_id)
        write_durably(files.workspace / FILE, f"The door code is {code}.\n".encode())
        impatient = config.agent.model_copy(update={"outage_waits": ()})
        apart = config.model_copy(update={"data_dir": files.data_dir, "agent": impatient})
        executor = LocalExecutor(apart, (config.data_dir, *config.hidden), die_with_parent=True)
        stack.push_async_callback(executor.close)
        result = await executor.run(spec)
        calls = calls_in(files.journal(spec.fire_id))
    name = result.served.name if result.served else route
    if calls or code in result.excerpt:  # Codex's calls are its own, and only one could have found the code
        return Finding.good(part, f"{name} called a tool")
    if result.outcome is Outcome.TIMEOUT:
        fix = "Its server is busy or still loading the model. Try again when it is idle."
        return Finding.doubtful(part, f"{name} called no tool in {RUN_SECONDS} s", fix)
    if result.outcome is Outcome.OUTAGE:
        fix = f"Start the server, or correct base_url and the key under [models.{route}]."
        return Finding.bad(part, result.reason, fix)
    return Finding.bad(part, result.reason or f"{name} answered without calling a tool", _TOOL_CALLING)
