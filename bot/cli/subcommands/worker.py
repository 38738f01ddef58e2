import asyncio
import itertools
import logging
import os
import re
import signal
import socket
from argparse import Namespace
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from bot import lock, logs
from bot.cli.expected import as_problems
from bot.config.reloading import LiveConfig
from bot.config.schema import Config, ConfigError, load_config
from bot.hangup import Hangups
from bot.problem import Problem
from runner.local.executor import LocalExecutor
from runner.temporal import require_extra
from runner.temporal.config import TemporalConfig

log = logging.getLogger(__name__)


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
    from runner.temporal.worker_side.worker import Post, work

    stopping, hangups, live = asyncio.Event(), Hangups(), LiveConfig(config)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    with ExitStack() as stack:
        folder = _free_folder(config.data_dir / "workers", pool, stack)
        name = f"{socket.gethostname()}/{folder.name}"
        post = Post(pool=pool, name=name, slots=slots, shutdown_grace=config.limits.shutdown_grace)

        def apart(config: Config, hidden: tuple[Path, ...]) -> tuple[Config, tuple[Path, ...]]:
            return config.model_copy(update={"data_dir": folder}), (config.data_dir, *hidden)

        executor = LocalExecutor(*apart(config, config.hidden), die_with_parent=True)
        live.followers.append(lambda change: executor.follow(*apart(change.config, change.hidden)))
        reloading = asyncio.create_task(hangups.serve(partial(_reload, live)))
        try:
            await work(temporal, executor, post, stopping)
        finally:
            reloading.cancel()
            await executor.close()


async def _reload(live: LiveConfig) -> None:
    try:
        live.apply(await live.read())
    except ConfigError as error:
        log.error("the reload failed, and the old config goes on: %s", error)


def _free_folder(parent: Path, pool: str, stack: ExitStack) -> Path:
    """A bot and several workers may share one config."""
    numbers = itertools.count(1)
    while True:
        with suppress(lock.AlreadyRunning):
            stack.enter_context(lock.hold(folder := parent / f"{pool}-{next(numbers)}"))
            return folder
