import asyncio
import itertools
import os
import re
import signal
import socket
from argparse import Namespace
from contextlib import ExitStack, suppress
from pathlib import Path

from bot import lock, logs
from bot.cli.expected import as_problems
from bot.config.schema import Config, load_config
from bot.problem import Problem
from runner.temporal import require_extra
from runner.temporal.config import TemporalConfig


def run(args: Namespace) -> int:
    config = load_config(args.config)
    if not config.temporal:
        raise Problem(f"{config.path} has no [temporal] table. Give it the bot's address and payload key.")
    if not re.fullmatch(r"[\w.-]+", args.pool):
        raise Problem("--pool takes a name of letters, digits, dots and dashes, such as gpu.")
    if args.slots < 1:
        raise Problem("--slots must be 1 or more.")
    os.umask(0o077)
    logs.to_stderr()
    with as_problems():
        require_extra()
        asyncio.run(_work(config, config.temporal, args.pool, args.slots))
    return 0


async def _work(config: Config, temporal: TemporalConfig, pool: str, slots: int) -> None:
    from runner.temporal.worker import Post, work

    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    with ExitStack() as stack:
        folder = _free_folder(config.data_dir / "workers", pool, stack)
        name = f"{socket.gethostname()}/{folder.name}"
        post = Post(pool=pool, name=name, slots=slots, shutdown_grace=config.limits.shutdown_grace)
        apart = config.model_copy(update={"data_dir": folder})
        await work(temporal, apart, (config.data_dir, *config.hidden), post, stopping)


def _free_folder(parent: Path, pool: str, stack: ExitStack) -> Path:
    """A bot and several workers may share one config."""
    numbers = itertools.count(1)
    while True:
        with suppress(lock.AlreadyRunning):
            stack.enter_context(lock.hold(folder := parent / f"{pool}-{next(numbers)}"))
            return folder
