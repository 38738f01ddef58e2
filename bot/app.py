"""Wires the layers together, and takes them apart again in the right order."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot import lock
from bot.backup.nightly import NightlyBackups
from bot.config.schema import Config
from bot.control.server import Action, control_socket
from bot.heartbeat import beat
from bot.matrix.config import MatrixConfig
from bot.matrix.errors import MatrixError
from bot.problem import Problem
from bot.web.api.tokens import manage_tokens
from bot.web.server import listening
from commands.chat.events import Chat
from commands.core.entry import Core
from runner.local.executor import LocalExecutor
from runner.spec import Executor
from scheduler.engine.clock import Clock
from scheduler.engine.tick import Scheduler
from scheduler.store.database import Store
from scheduler.upkeep.disk import Disk
from scheduler.upkeep.loop import keep_up

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Bot:
    core: Core
    scheduler: Scheduler
    stack: AsyncExitStack
    tasks: list[asyncio.Task[None]] = field(default_factory=list)
    actions: dict[str, Action] = field(default_factory=dict)

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.tasks.append(task)
        self.stack.push_async_callback(_cancel, task)
        return task


async def serve(config: Config, clock: Clock | None = None) -> None:
    """Runs until a signal comes, or a part gives up."""
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    try:
        async with running(config, clock) as bot:
            _favour_the_tick()
            log.info("ready")
            signalling = asyncio.create_task(signalled.wait())
            ended, _ = await asyncio.wait([signalling, *bot.tasks], return_when=asyncio.FIRST_COMPLETED)
            signalling.cancel()
            log.info("stopping")
            for task in ended:
                task.result()
    except MatrixError as error:
        raise Problem(str(error)) from None


@asynccontextmanager
async def running(
    config: Config, clock: Clock | None = None, *, die_with_parent: bool = False
) -> AsyncIterator[Bot]:
    async with AsyncExitStack() as stack:
        stack.enter_context(lock.hold(config.data_dir))
        Disk(config.data_dir).look(0)  # on a full disk, opening the database takes the reserve
        store = await Store.open(config.data_dir)
        stack.push_async_callback(store.close)
        executor = LocalExecutor(config, config.hidden, die_with_parent=die_with_parent)
        stack.push_async_callback(executor.close)
        pools = await stack.enter_async_context(_pools(config))
        scheduler = await Scheduler.open(config.settings(), store, executor, clock, pools)
        bot = Bot(Core(scheduler), scheduler, stack)
        bot.actions["token"] = partial(manage_tokens, bot.core)
        # Before anything is fired or sent, so that a port in use stops the start with nothing done.
        await stack.enter_async_context(listening(config, bot.core, bot.core.healthy))
        if config.matrix:
            await _open_matrix(bot, config.matrix)
        if config.backup.keep:
            backups = NightlyBackups(scheduler, config.backup_folder, config.backup.keep)
            bot.core.doors["Backup"] = backups.health
            bot.start(backups.serve())
        ticking = bot.start(scheduler.serve())
        # Runs get their grace while the doors are still open, so that their last messages can go out.
        stack.push_async_callback(_wind_down, scheduler, ticking)
        bot.start(keep_up(scheduler))
        if config.heartbeat_url:
            bot.start(beat(str(config.heartbeat_url), bot.core.healthy, scheduler.clock))
        await stack.enter_async_context(control_socket(config, bot.core, bot.actions))
        yield bot


def _favour_the_tick() -> None:
    # While a thread computes, each query of a step waits this long for the interpreter, several times over.
    sys.setswitchinterval(0.0002)
    # A full collection stops everything. It need not look at what was imported.
    gc.collect()
    gc.freeze()


def _pools(config: Config) -> AbstractAsyncContextManager[Mapping[str, Executor]]:
    if config.temporal is None:
        return nullcontext({})
    from runner.temporal.pools import remote_pools  # an extra

    return remote_pools(config.temporal, config)


async def _open_matrix(bot: Bot, config: MatrixConfig) -> None:
    from bot.matrix.connection import MatrixDoor  # a second to import, which a bot without Matrix is spared

    chat = Chat(bot.core)
    bot.stack.push_async_callback(chat.close)
    door = MatrixDoor(config, bot.scheduler, chat)
    bot.stack.push_async_callback(door.close)
    await door.start()
    bot.start(door.serve())
    bot.core.doors["Matrix"] = door.health
    bot.actions["trust"] = door.trust


async def _wind_down(scheduler: Scheduler, ticking: asyncio.Task[None]) -> None:
    await scheduler.shut_down()
    await asyncio.wait([ticking])


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
