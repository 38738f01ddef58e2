"""Sets up the demo's accounts, its bot and its prompt."""

import asyncio
import secrets
import shutil
import subprocess
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import tomli_w

from bot.app import running
from bot.config.schema import Config, load_config
from bot.demo.chat import Prompt
from bot.demo.homeserver import Homeserver, free_port
from bot.demo.user import UserClient
from runner.workspace.paths import write_durably

NOTES = "The boiler inspection is on 14 March at 10:00.\n"
FIRST_JOB = "schedule boiler in 5s workspace=home: When is the boiler inspection? It is in notes.txt"
PAGE_JOB = "schedule page in 5s: What is https://example.com for?"
REPOSITORY_JOB = "schedule commits in 5s workspace=repo: Summarise the last three commits"
_WELCOME = """
This is an encrypted Matrix chat with the bot. Give it a first job:

  {jobs}

Then try `runs`, `script clock every 1m: date` or `help`. `quit` ends the demo and removes its data.

The model runs on your CPU, so a first fire can take a minute. For a server of your own, run the demo again with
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
    jobs = [FIRST_JOB, PAGE_JOB, *[REPOSITORY_JOB] * ("repo" in config.workspaces)]
    print(
        _WELCOME.format(
            jobs="\n  ".join(jobs),
            url=server.url,
            user=app_user,
            password=password,
            bot=bot_user,
            config=config.path,
        )
    )
    talking = asyncio.create_task(Prompt(client, bot.scheduler).converse())
    stack.callback(talking.cancel)
    ended, _ = await asyncio.wait([talking, *bot.tasks], return_when=asyncio.FIRST_COMPLETED)
    for task in ended:
        task.result()


def _configure(folder: Path, matrix: dict[str, Any], route: dict[str, Any]) -> Config:
    keys = {
        "data_dir": "data",
        "matrix": matrix,
        "models": {"local": route},
        "workspaces": {"home": "home"} | ({"repo": "repo"} if _cloned(folder / "repo") else {}),
        "http": {"listen": f"127.0.0.1:{free_port()}"},
        "limits": {"retry_backoff": ["5s"], "shutdown_grace": 0},
    }
    write_durably(folder / "home" / "notes.txt", NOTES.encode())
    write_durably(folder / "bot.toml", tomli_w.dumps(keys).encode())
    return load_config(folder / "bot.toml")


def _cloned(target: Path) -> bool:
    """A copy of the repository in which the demo was started, so that no job can harm the real one."""
    git = shutil.which("git")
    if not (git and Path(".git").exists()):
        return False
    clone = [git, "clone", "--quiet", "--depth", "50", Path.cwd().as_uri(), str(target)]
    return subprocess.run(clone, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
