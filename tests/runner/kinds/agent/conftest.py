import itertools
from dataclasses import replace
from datetime import datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from runner.config import RunnerConfig
from runner.kinds.agent import run_agent
from runner.kinds.traits import Kind
from runner.masking import masker
from runner.run import Run
from runner.spec import Continuation, RunOptions, RunSpec
from runner.workspace.paths import JobFiles
from tests.support.scripted_model import ScriptedModel


class Job:
    """An agent job in this process, against the scripted model."""

    def __init__(self, model, folder):
        self.model = model
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        self.route = {}
        self.settings = {"data_dir": folder / "data"}
        self.options = {}
        self.slept = []
        self.while_waiting = None  # an async function, called in place of each sleep
        self.tokens, self.costs = [], []
        self._run_ids = (f"run{n}" for n in itertools.count(1))

    @property
    def config(self):
        models = {"local": self.model.route(**self.route), **self.settings.get("models", {})}
        return RunnerConfig(**{**self.settings, "models": models})

    @property
    def journal(self):
        return JobFiles(self.settings["data_dir"], "job1").journal("fire1")

    def spec(self, **fields):
        spec = RunSpec(
            run_id=next(self._run_ids),
            fire_id="fire1",
            job_id="job1",
            job_name="digest",
            kind=Kind.AGENT,
            task="Say hi.",
            tz="Europe/Berlin",
            due_at=0,
            options=RunOptions(**self.options),
        )
        return replace(spec, **fields)

    def prepared(self, **fields):
        config = self.config
        return Run(
            spec=self.spec(**fields),
            config=config,
            workspace=self.workspace,
            hidden=(),
            served=None,
            mask=masker(config),
            progress=self._progress,
        )

    async def run(self, **fields):
        return await run_agent(self.prepared(**fields), self._sleep)

    async def go_on(self, kind, text="", **fields):
        return await self.run(continuation=Continuation(kind, text), **fields)

    @property
    def last(self):
        return self.model.requests[-1]

    def _progress(self, tokens_in, tokens_out, cost=None):
        self.tokens.append((tokens_in, tokens_out))
        if tokens_in:
            self.costs.append(cost)

    async def _sleep(self, seconds):
        self.slept.append(seconds)
        if self.while_waiting:
            await self.while_waiting()


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
def job(model, tmp_path):
    return Job(model, tmp_path)


@pytest.fixture(params=["openai-compatible", "anthropic"])
def either_wire(request, job):
    job.route["provider"] = request.param


@pytest.fixture
async def site():
    """Serves the texts in `pages`, and notes each path that is asked for."""

    async def page(request):
        server.visits.append(request.path)
        return web.Response(
            text=server.pages.get(request.path), status=200 if request.path in server.pages else 404
        )

    app = web.Application()
    app.router.add_get("/{path:.*}", page)
    async with TestServer(app, host="127.0.0.1") as server:
        server.pages, server.visits, server.url = {}, [], lambda path: str(server.make_url(path))
        yield server


@pytest.fixture
def at_night(monkeypatch):
    """A report may give the time of day, so a test's invented time must not be that."""

    class Night(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz).replace(hour=3, minute=7)

    monkeypatch.setattr("runner.kinds.agent.prompt.datetime", Night)
