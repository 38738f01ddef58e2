from contextlib import AsyncExitStack

import pytest

from runner.config import RunnerConfig
from runner.temporal.bot_side.pools import remote_pools
from runner.temporal.config import TemporalConfig
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
async def model():
    async with ScriptedModel(default="Done.") as model:
        yield model


@pytest.fixture
def app(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


@pytest.fixture
def machine(app, model):
    """The config of the machine that executes. A bot with remote workers has none of it."""
    return {
        "workspaces": {"app": app},
        "models": {"local": {"base_url": model.url, "price": {"input": 1000, "output": 0}}},
        "secrets": {"TOKEN": "hunter2-on-the-worker"},
        "agent": {"outage_waits": [0]},
    }


@pytest.fixture
async def connect(tmp_path):
    """Gives a pool's executor, as a bot that has just started would have it."""
    async with AsyncExitStack() as stack:

        async def connect(pool, **keys):
            temporal = TemporalConfig(**pool.server.table(**keys))
            pools = await stack.enter_async_context(
                remote_pools(temporal, RunnerConfig(data_dir=tmp_path / "data"))
            )
            return pools[pool.name]

        yield connect
