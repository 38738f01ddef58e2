"""The bot's executors for its pools."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager

from runner.config import RunnerConfig
from runner.spec import Executor
from runner.temporal import require_extra
from runner.temporal.config import TemporalConfig


class Pools(Mapping[str, Executor]):
    """Holds those that the config lists, or every name if it lists none.

    As with a defaultdict, indexing gives others too: a run may outlast its pool's place in the config.
    """

    def __init__(self, listed: Mapping[str, int], make: Callable[[str], Executor]) -> None:
        self._listed, self._make = listed, make
        self.made = {name: make(name) for name in listed}

    def relist(self, listed: Mapping[str, int]) -> None:
        self._listed = listed

    def __getitem__(self, name: str) -> Executor:
        if name not in self.made:
            self.made[name] = self._make(name)
        return self.made[name]

    def __contains__(self, name: object) -> bool:
        return not self._listed or name in self._listed

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed or self.made)

    def __len__(self) -> int:
        return len(self._listed or self.made)


@asynccontextmanager
async def remote_pools(temporal: TemporalConfig, config: RunnerConfig) -> AsyncIterator[Pools]:
    """Does not need the server to be there."""
    require_extra()
    from runner.temporal.bot_side.executor import RemoteExecutor
    from runner.temporal.connection import Connection

    connection = await Connection.open(temporal)
    pools = Pools(temporal.pools, lambda name: RemoteExecutor(connection, name, config.data_dir))
    try:
        yield pools
    finally:
        await asyncio.gather(*(pool.close() for pool in pools.made.values()))
