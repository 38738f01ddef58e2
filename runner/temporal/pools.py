"""The bot's executors for its pools."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager

from runner.config import RunnerConfig
from runner.spec import Executor
from runner.temporal import require_extra
from runner.temporal.config import TemporalConfig


class _Pools(Mapping[str, Executor]):
    """Those that the config lists. If it lists none, every name is a pool."""

    def __init__(self, listed: Mapping[str, int], make: Callable[[str], Executor]) -> None:
        self._made = {name: make(name) for name in listed}
        self._make = None if listed else make

    def __getitem__(self, name: str) -> Executor:
        if self._make and name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)


@asynccontextmanager
async def remote_pools(
    temporal: TemporalConfig, config: RunnerConfig
) -> AsyncIterator[Mapping[str, Executor]]:
    """Does not need the server to be there."""
    require_extra()
    from runner.temporal.connection import Connection
    from runner.temporal.executor import RemoteExecutor

    connection = await Connection.open(temporal)
    pools = _Pools(temporal.pools, lambda name: RemoteExecutor(connection, name, config.data_dir))
    try:
        yield pools
    finally:
        await asyncio.gather(*(pool.close() for pool in pools.values()))
