"""Sets up the demo's accounts, its bot and its prompt."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import tomli_w

from bot.app import running
from bot.config.schema import Config, load_config
from bot.demo.chat import Prompt
from bot.demo.homeserver import Homeserver
from bot.demo.user import UserClient
from runner.workspace.paths import write_durably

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
Element: sign in to the homeserver {url} as {user}, password {password},
  and start a chat with {bot}
The command line: nightbell say list --config {config}
"""


async def perform(
    stack: AsyncExitStack,
    folder: Path,
    server: Homeserver,
    ready_route: Callable[[], Awaitable[dict[str, Any]]],
) -> None:
    password, bot_password = secrets.token_hex(6), secrets.token_hex(16)
    user, bot_user = await server.register("you", password), await server.register("nightbell", bot_password)
    # An account of its own: on the prompt's, an app would be an unsigned device, which the bot does not obey.
    app_user = await server.register("element", password)
    client = await stack.enter_async_context(UserClient(server.url, user, password, folder / "client"))
    matrix = {
        "homeserver": server.url,
        "user": bot_user,
        "password": bot_password,
        "operators": [user, app_user],
    }
    config = _configure(folder, matrix, await ready_route())
    bot = await stack.enter_async_context(running(config, die_with_parent=True))
    print(
        _WELCOME.format(
            job=FIRST_JOB, url=server.url, user=app_user, password=password, bot=bot_user, config=config.path
        )
    )
    talking = asyncio.create_task(Prompt(client, bot.scheduler).converse())
    stack.callback(talking.cancel)
    ended, _ = await asyncio.wait([talking, *bot.tasks], return_when=asyncio.FIRST_COMPLETED)
    for task in ended:
        task.result()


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
