"""A `World` whose agent jobs really run, in this process and on its virtual clock."""

from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from unittest.mock import patch

from runner.config import RunnerConfig
from runner.kinds.agent import run_agent
from runner.kinds.traits import Kind
from runner.local.child import Order
from runner.models.endpoints import Endpoints
from runner.reports import conclude
from runner.workspace import snapshot
from tests.support.world import PlannedExecutor, World


class AgentExecutor(PlannedExecutor):
    def __init__(self, clock, config):
        super().__init__(clock, config)
        self._endpoints = Endpoints(config)

    async def run(self, spec):
        if spec.kind is not Kind.AGENT or self.plans[spec.job_name]:
            return await super().run(spec)
        self.started.append(spec)
        spent, served = Counter(), await self.resolve(spec.options.model)
        order = Order(spec, (), served, die_with_parent=False)
        run = order.as_run(
            self.config, lambda read, written, cost=None: spent.update(tokens_in=read, tokens_out=written)
        )
        ending = await run_agent(run, self.clock.sleep)
        appendix = snapshot.finish(spec, self.config.data_dir).listing
        result = conclude(ending, run.files.report(spec.run_id), run.mask, appendix)
        return replace(result, served=result.served or served, **spent)

    async def resolve(self, model):
        return await self._endpoints.resolve(model)

    async def trouble(self, model, pin):
        return await self._endpoints.trouble(model, pin)

    async def close(self):
        await self._endpoints.close()


@asynccontextmanager
async def agent_world(folder, route, start="2027-01-04T08:00:00Z", **config):
    """Its workspace `home` is the folder of that name."""
    world = World(folder, start)
    (folder / "home").mkdir(exist_ok=True)
    config = RunnerConfig(
        **{"data_dir": folder / "data", "models": {"local": route}, "workspaces": {"home": folder / "home"}}
        | config
    )
    world.executor = AgentExecutor(world.clock, config)

    class Virtual(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(world.clock.now(), tz)

    with patch("runner.kinds.agent.prompt.datetime", Virtual):
        await world.start(runner=config)
        try:
            yield world
        finally:
            await world.crash()
            await world.executor.close()
