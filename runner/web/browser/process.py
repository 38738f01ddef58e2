"""Starts Chromium as confined as a command, and speaks its DevTools protocol over a socket pair."""

import asyncio
import json
import os
import socket
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from runner.config import RunnerConfig
from runner.run import Failure, Run
from runner.sandbox import bubblewrap
from runner.sandbox.command import SHELL, as_text, is_sandboxed
from runner.sandbox.environment import base_environment
from runner.sandbox.limits import Execution
from runner.sandbox.view import View
from runner.spec import RunOptions
from runner.web.browser import INSTALL, program
from runner.words import last_line, one_line

START_SECONDS = 30
MAX_MESSAGE_BYTES = 64 * 2**20

_FLAGS = """
    --headless --remote-debugging-pipe --disable-gpu --no-first-run --disable-extensions --disable-sync
    --disable-background-networking --disable-component-update --disable-crash-reporter --mute-audio
    --window-size=1280,2000 --no-proxy-server --force-webrtc-ip-handling-policy=disable_non_proxied_udp
"""
_NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND"  # where no sandbox takes its network away

Message = dict[str, Any]


class ProtocolError(Exception):
    """The browser refused one call, as when its page has gone on to another."""


class Browser:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self.on_event: Callable[[Message], None] = lambda _: None
        self._writer = writer
        self._numbers = count(1)
        self._answers: dict[int, asyncio.Future[Message]] = {}

    async def call(self, method: str, session: str = "", **params: Any) -> Message:
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": params} | (
            {"sessionId": session} if session else {}
        )
        self._answers[number] = asyncio.get_running_loop().create_future()
        self._writer.write(json.dumps(message).encode() + b"\0")
        answer = await self._answers[number]
        if "error" in answer:
            raise ProtocolError(answer["error"].get("message"))
        return dict(answer["result"])

    async def listen(self, reader: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):  # its end is told by its process
            while True:
                message = json.loads((await reader.readuntil(b"\0"))[:-1])
                if "id" not in message:
                    self.on_event(message)
                elif not (answer := self._answers.pop(message["id"])).done():
                    answer.set_result(message)


@asynccontextmanager
async def chromium(run: Run) -> AsyncIterator[tuple[Browser, asyncio.TaskGroup]]:
    """Whatever is started in the task group ends with the browser."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        # It sees none of the job's files, and none of its secrets.
        run = replace(run, workspace=folder, spec=replace(run.spec, options=RunOptions(), rehearsal=False))
        ours, theirs = map(stack.enter_context, socket.socketpair())
        words, descriptors = _command(run, theirs.fileno(), stack)
        reader, writer = await asyncio.open_connection(sock=ours, limit=MAX_MESSAGE_BYTES)
        stack.callback(writer.close)
        browser = Browser(writer)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_execute(run, words, [theirs.fileno(), *descriptors]))
                tasks.create_task(browser.listen(reader))
                yield browser, tasks
                raise _Finished
        except ExceptionGroup as group:
            if not isinstance(first := group.exceptions[0], _Finished):
                raise first from None


async def version(config: RunnerConfig) -> str:
    """Starts it as a run would."""
    run = Run.of_no_job(config)
    try:
        async with asyncio.timeout(START_SECONDS), chromium(run) as (browser, _):
            return str((await browser.call("Browser.getVersion"))["product"])
    except TimeoutError:
        raise Failure(f"The browser did not start within {START_SECONDS} s") from None


class _Finished(Exception):
    """Cancels what is left in the task group."""


def _command(run: Run, channel: int, stack: ExitStack) -> tuple[list[str], list[int]]:
    if not (path := program()):
        raise Failure(f"The page needs JavaScript. {INSTALL}. Or use the site's feed or API.")
    confined = is_sandboxed(run.config)
    if not (confined or run.spec.operator):
        raise Failure("The page needs JavaScript, which a guest's job may run only under bubblewrap.")
    # Chromium's own sandbox cannot start inside another, or for root.
    nested = confined or run.config.sandbox.kind == "container" or os.geteuid() == 0
    profile = Path("/tmp") if confined else run.workspace
    flags = [*_FLAGS.split(), _NO_NAMES, f"--user-data-dir={profile}/profile", *["--no-sandbox"] * nested]
    words = [SHELL, "-c", f'exec "$@" 3<&{channel} 4>&3', "chromium", path, *flags]
    if not confined:
        return words, []
    own = [Path(path).resolve().parent, *Path("/etc").glob("chromium*")]
    wrapper = bubblewrap.wrapper(run, View(run, own), [], net=False, nests=False)
    before, descriptors = stack.enter_context(wrapper)
    return [*before, *words], descriptors


async def _execute(run: Run, words: list[str], descriptors: list[int]) -> None:
    execution = Execution(b"", None)
    await execution.run(words, run.workspace, base_environment(run), descriptors, run.config.sandbox)
    said = one_line(last_line(as_text(execution.stderr)), 200)
    raise Failure(f"The browser stopped: {execution.exceeded or said or f'exit {execution.exit_code}'}")
