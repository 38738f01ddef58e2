import asyncio
import logging
import os
import shlex
from argparse import Namespace
from pathlib import Path
from typing import Any

import tomli_w

from bot.app import running
from bot.cli.expected import as_problems
from bot.config import config_file
from bot.config.schema import Config, config_from
from bot.problem import Problem
from bot.setup.account import matrix_table
from bot.setup.model import models_table
from runner.workspace.paths import write_durably
from scheduler.model.message import Delivery
from scheduler.store.database import DATABASE_FILE

GREETING_SECONDS = 60
_HEADER = "# bot.example.toml, in the source, has every key. After a change: nightbell say reload\n\n"


def run(args: Namespace) -> int:
    path = config_file.find(args.config) or config_file.user_config()
    option = f" --config {shlex.quote(str(path))}" if args.config else ""
    os.umask(0o077)
    logging.disable()
    with as_problems():
        if path.exists():
            raise Problem(f"{path} exists, and was left as it is. To check it: nightbell doctor{option}")
        asyncio.run(_set_up(args, path))
    print(f"\nCheck every part: nightbell doctor{option}\nStart the bot:    nightbell serve{option}")
    return 0


async def _set_up(args: Namespace, path: Path) -> None:
    keys: dict[str, Any] = {
        "timezone": args.timezone or config_file.machine_zone(),
        "data_dir": str((args.data_dir or config_file.default_data_dir()).expanduser().absolute()),
    }
    if args.listen:
        keys["http"] = {"listen": args.listen}
    config = config_from(path, _text(keys))  # a wrong option is refused before any question
    keys["timezone"] = config.timezone
    if not args.no_matrix:
        keys["matrix"] = await matrix_table(args, config.data_dir)
    if models := await models_table(args):
        keys["models"] = models
    config = config_from(path, _text(keys))
    try:
        write_durably(path, _text(keys).encode())
    except OSError as error:
        raise Problem(f"{path} cannot be written: {error.strerror}. Choose another with --config.") from None
    print(f"Wrote {path}. Times are in {config.timezone}.", flush=True)
    # With jobs stored already, a start would fire them.
    if config.matrix and not (config.data_dir / DATABASE_FILE).exists():
        await _greet(config, config.matrix.operators[0])


def _text(keys: dict[str, Any]) -> str:
    return _HEADER + tomli_w.dumps(keys)


async def _greet(config: Config, operator: str) -> None:
    """The bot greets its operator when it first starts, so this runs it until then."""
    async with running(config) as bot:
        messages = bot.scheduler.store.read.messages
        for _tenth in range(GREETING_SECONDS * 10):
            if not await messages.in_state(Delivery.PENDING, 1):
                break
            ended, _ = await asyncio.wait(bot.tasks, timeout=0.1)
            for task in ended:
                task.result()
        refused = await messages.in_state(Delivery.REFUSED, 1)
        if refused:
            raise Problem(
                f"{operator} could not be greeted: {refused[0].error}. Check operators in the config."
            )
        if await messages.in_state(Delivery.PENDING, 1):
            print(f"The greeting waits for the bot's next start. Is {operator} signed in to a Matrix app?")
        else:
            print(f"Greeted {operator}. Accept the invitation in your Matrix app.")
