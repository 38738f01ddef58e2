"""The model server of a run: one that is there, one that a command starts, or the demo's."""

import asyncio
import os
import shlex
import signal
import subprocess
from contextlib import asynccontextmanager, nullcontext, suppress

import aiohttp

from bot.demo.model import SmallModel
from tests.support.bot_process import free_port

LOADING_SECONDS = 600


def model_server(url, command):
    """A context that gives the server's address."""
    return nullcontext(url) if url else _started_by(command) if command else _demo_model()


@asynccontextmanager
async def _demo_model():
    model = SmallModel()
    try:
        model.launch("3B")
        await asyncio.to_thread(model.wait_until_ready)
        yield model.url
    finally:
        model.stop()


@asynccontextmanager
async def _started_by(command):
    port = free_port()
    url, words = f"http://127.0.0.1:{port}/v1", shlex.split(command.replace("{port}", str(port)))
    # Its input stays open, since some servers end with that. Its log could quote a job that is held out.
    quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, start_new_session=True, **quiet) as server:
        try:
            async with asyncio.timeout(LOADING_SECONDS):
                while not await _answers(url):
                    if server.poll() is not None:
                        raise SystemExit(f"The model's server ended. To see why, run: {shlex.join(words)}")
                    await asyncio.sleep(0.2)
            yield url
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


async def _answers(url):
    try:
        async with aiohttp.request("GET", f"{url}/models") as response:
            return response.ok
    except aiohttp.ClientError:
        return False
