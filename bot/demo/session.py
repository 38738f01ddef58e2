"""Starts the demo's parts side by side, and takes them all down again."""

import asyncio
import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import tomli_w

from bot.app import running
from bot.config import Config, load_config
from bot.demo.chat import Prompt
from bot.demo.homeserver import Homeserver, HomeserverError
from bot.demo.model import ALIAS, SmallModel
from bot.matrix.user import UserClient
from bot.problem import Problem
from bot.setup.model import choose, offered, route_to
from runner.paths import write_durably

NOTES = "The boiler inspection is on 14 March at 10:00.\n"
FIRST_JOB = (
    "schedule boiler in 5s workspace=home tools=read_file: "
    "Read the file notes.txt. When is the boiler inspection?"
)
_WELCOME = """
This is an encrypted Matrix chat with the bot. Give it a first job:

  {job}

Then try `runs`, `script clock every 1m: date` or `help`. `quit` ends the demo and removes its data.

A better model: the small one manages one simple tool call. For real tasks, run the demo again with
  --model-url http://127.0.0.1:11434/v1 --model NAME
Element: sign in to the homeserver {url} as {user}, password {password}.
The command line: nightbell say list --config {config}
"""


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


async def play(model: SmallModel, model_url: str | None, model_name: str | None) -> None:
    os.umask(0o077)
    logging.disable()
    playing = asyncio.current_task()
    assert playing
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, playing.cancel)
    try:
        with suppress(asyncio.CancelledError):
            async with AsyncExitStack() as stack:
                stack.callback(model.stop)  # also ends the thread that waits for it
                await _play(stack, model, await _own_route(model_url, model_name) if model_url else None)
    except HomeserverError as error:
        raise Problem(str(error)) from None


async def _play(stack: AsyncExitStack, model: SmallModel, route: dict[str, Any] | None) -> None:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightbell-demo-")))
    _progress("Starting a private homeserver…")
    server = await stack.enter_async_context(Homeserver(folder / "homeserver"))
    password, bot_password = secrets.token_hex(6), secrets.token_hex(16)
    user, bot_user = await server.register("you", password), await server.register("nightbell", bot_password)
    client = await stack.enter_async_context(UserClient(server.url, user, password, folder / "client"))
    if not route:
        _progress("Waiting for the model…")
        await asyncio.to_thread(model.wait_until_ready)
        route = {"base_url": model.url, "model": ALIAS}
    _progress("Starting the bot…")
    matrix = {"homeserver": server.url, "user": bot_user, "password": bot_password, "operators": [user]}
    config = _configure(folder, matrix, route)
    bot = await stack.enter_async_context(running(config))
    print(_WELCOME.format(job=FIRST_JOB, url=server.url, user=user, password=password, config=config.path))
    talking = asyncio.create_task(Prompt(client, bot.scheduler).converse())
    stack.callback(talking.cancel)
    ended, _ = await asyncio.wait([talking, *bot.tasks], return_when=asyncio.FIRST_COMPLETED)
    for task in ended:
        task.result()


async def _own_route(url: str, name: str | None) -> dict[str, Any]:
    route = route_to(url) | ({"api_key_env": "MODEL_API_KEY"} if os.environ.get("MODEL_API_KEY") else {})
    names = await offered(route)
    return route | {"model": await choose(names, name or names[0])}


def _configure(folder: Path, matrix: dict[str, Any], route: dict[str, Any]) -> Config:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    keys = {
        "data_dir": "data",
        "matrix": matrix,
        "models": {"local": route},
        "workspaces": {"home": "home"},
        "http": {"listen": f"127.0.0.1:{port}"},
        "limits": {"retry_backoff": ["5s"], "shutdown_grace": 0},
    }
    write_durably(folder / "home" / "notes.txt", NOTES.encode())
    write_durably(folder / "bot.toml", tomli_w.dumps(keys).encode())
    return load_config(folder / "bot.toml")
