"""What each row is measured on."""

import tempfile
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from benchmarks.peers.agents import AGENTS
from benchmarks.peers.model import ModelServer, RealModel

TASK = "Say hi."


@dataclass
class Stage:
    folder: Path
    quick: bool
    model: ModelServer
    real: RealModel
    stack: AsyncExitStack  # closed when the row is done

    def home(self, name):
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))

    async def enter(self, context):
        return await self.stack.enter_async_context(context)

    async def agent(self, name, **more):
        return await self.enter(AGENTS[name](self.home(name), self.model.url(name), **more))

    async def agents(self):
        return {name: await self.agent(name) for name in AGENTS}
