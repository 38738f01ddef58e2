"""All that the local executor makes of one config. A run keeps the one that it began with."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from runner.config import RunnerConfig
from runner.kinds.traits import Kind
from runner.local.launcher import Launcher
from runner.masking import key_files
from runner.models.endpoints import Endpoints
from runner.workspace.folder import real


class Setup:
    def __init__(self, config: RunnerConfig, hidden: Sequence[Path]) -> None:
        # A subclass holds the bot's own secrets, which are none of a run's business.
        self.config = RunnerConfig.model_construct(
            **{name: getattr(config, name) for name in RunnerConfig.model_fields}
        )
        self.hidden = tuple(real(path) for path in (config.data_dir, *key_files(config), *hidden))
        self.endpoints = Endpoints(self.config)
        self.launchers = {kind: Launcher(kind, self.config) for kind in Kind}
        self._users = 0
        self._unused = asyncio.Event()

    @contextmanager
    def in_use(self) -> Iterator[Self]:
        self._users += 1
        self._unused.clear()
        try:
            yield self
        finally:
            self._users -= 1
            if not self._users:
                self._unused.set()

    async def close_when_unused(self) -> None:
        if self._users:
            await self._unused.wait()
        await self.close()

    async def close(self) -> None:
        await asyncio.gather(self.endpoints.close(), *(each.close() for each in self.launchers.values()))
