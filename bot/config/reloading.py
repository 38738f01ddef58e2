"""The config of a process that runs, and all that is to hear when it changes."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from bot.config.changes import Change, read_change
from bot.config.config_file import ConfigError
from bot.config.schema import Config
from commands.core.doors import Reload
from runner.models.prices import load_prices
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import block

log = logging.getLogger(__name__)


class LiveConfig:
    def __init__(self, config: Config) -> None:
        self.now = config
        # None of them waits or fails, so nothing ever sees half of a change.
        self.followers: list[Callable[[Change], None]] = []

    async def read(self) -> Change:
        """Changes nothing yet. Raises `ConfigError`."""
        change = await asyncio.to_thread(read_change, self.now)
        await asyncio.to_thread(load_prices, change.config)
        return change

    def apply(self, change: Change) -> None:
        self.now = change.config
        for follow in self.followers:
            follow(change)
        log.info("reloaded: %s", ", ".join(change.applied) or "no key has changed")
        if change.need_restart:
            log.warning("these keys need a restart: %s", ", ".join(change.need_restart))

    async def for_command(self) -> Reload:
        try:
            change = await self.read()
        except ConfigError as error:
            raise Refusal(
                "invalid",
                f"Nothing was changed, and the old config goes on. Mend this, then `reload`:\n{block(str(error))}",
            ) from None
        settings = change.config.settings()
        return Reload(settings, change.applied, change.need_restart, partial(self.apply, change))
