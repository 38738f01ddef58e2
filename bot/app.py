"""Wires the layers together, and takes them apart again in the right order."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot import lock
from bot.backup.nightly import NightlyBackups
from bot.config.changes import Change
from bot.config.reloading import LiveConfig
from bot.config.schema import Config
from bot.control.server import Action, control_socket
from bot.hangup import Hangups, reload_bot
from bot.heartbeat import beat
from bot.matrix.config import MatrixConfig
from bot.matrix.errors import MatrixError
from bot.problem import Problem
from bot.web.api.tokens import manage_tokens
from bot.web.server import listening
from commands.chat.events import Chat
from commands.core.entry import Core
from runner.local.executor import LocalExecutor
from runner.models.prices import load_prices
from runner.spec import Executor
from scheduler.engine.calendars import CalendarReminders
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
    config: LiveConfig
    tasks: list[asyncio.Task[None]] = field(default_factory=list)
    actions: dict[str, Action] = field(default_factory=dict)

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.tasks.append(task)
        self.stack.push_async_callback(_cancel, task)
        return task


async def serve(config: Config, clock: Clock | None = None) -> None:
    """Runs until a signal comes, or a part gives up."""
    signalled, hangups = asyncio.Event(), Hangups()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    try:
        async with running(config, clock) as bot:
            _favour_the_tick()
            bot.start(hangups.serve(partial(reload_bot, bot.core)))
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
        load_prices(config)
        store = await Store.open(config.data_dir)
        stack.push_async_callback(store.close)
        executor = LocalExecutor(config, config.hidden, die_with_parent=die_with_parent)
        stack.push_async_callback(executor.close)
        live = LiveConfig(config)
        pools = await _pools(live, stack)
        scheduler = await Scheduler.open(config.settings(), store, executor, clock, pools)
        bot = Bot(Core(scheduler), scheduler, stack, live)
        live.followers.append(partial(_follow, scheduler, executor))
        bot.core.read_config = live.for_command
        bot.actions["token"] = partial(manage_tokens, bot.core)
        # Before anything is fired or sent, so that a port in use stops the start with nothing done.
        await stack.enter_async_context(listening(config, bot.core, bot.core.healthy))
        if config.matrix:
            await _open_matrix(bot, config.matrix)
        _start_backups(bot)
        ticking = bot.start(scheduler.serve())
        # Runs get their grace while the doors are still open, so that their last messages can go out.
        stack.push_async_callback(_wind_down, scheduler, ticking)
        bot.start(keep_up(scheduler, bot.core.verdict))
        bot.start(beat(lambda: live.now.heartbeat_url, bot.core.verdict, scheduler.clock))
        bot.start(CalendarReminders(scheduler).serve())
        await stack.enter_async_context(control_socket(config, bot.core, bot.actions))
        yield bot


def _favour_the_tick() -> None:
    # While a thread computes, each query of a step waits this long for the interpreter, several times over.
    sys.setswitchinterval(0.0002)
    # A full collection stops everything. It need not look at what was imported.
    gc.collect()
    gc.freeze()


def _follow(scheduler: Scheduler, executor: LocalExecutor, change: Change) -> None:
    executor.follow(change.config, change.hidden)
    scheduler.follow(change.config.settings())


def _start_backups(bot: Bot) -> None:
    backups = NightlyBackups(bot.scheduler, bot.config.now.backup_folder, bot.config.now.backup.keep)

    def follow(config: Config) -> None:
        backups.aim(config.backup_folder, config.backup.keep)
        bot.core.doors.pop("Backup", None)
        if config.backup.keep:
            bot.core.doors["Backup"] = backups.health

    follow(bot.config.now)
    bot.config.followers.append(lambda change: follow(change.config))
    bot.start(backups.serve())


async def _pools(live: LiveConfig, stack: AsyncExitStack) -> Mapping[str, Executor]:
    if live.now.temporal is None:
        return {}
    from runner.temporal.bot_side.pools import remote_pools  # an extra

    pools = await stack.enter_async_context(remote_pools(live.now.temporal, live.now))
    live.followers.append(lambda change: pools.relist(change.config.settings().pools))
    return pools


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
    bot.config.followers.append(lambda _: door.look_again())


async def _wind_down(scheduler: Scheduler, ticking: asyncio.Task[None]) -> None:
    await scheduler.shut_down()
    await asyncio.wait([ticking])


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
