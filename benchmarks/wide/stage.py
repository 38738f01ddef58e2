"""A real bot in its own process, each of its doors, and the figures taken at them."""

import asyncio
import io
import json
import os
import sqlite3
import sys
import time
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

from benchmarks.wide import inputs
from benchmarks.wide.history import GUEST
from scheduler.settings import LOCAL_USER
from scheduler.store.database import DATABASE_FILE
from tests.support.bot_process import BotProcess
from tests.support.waiting import until

FREE = {"input": 0, "output": 0}


class Sample(NamedTuple):
    seconds: float
    late: float
    size: int


class Stage(BotProcess):
    command = (sys.executable, "-m", "benchmarks.wide.probed")

    def __init__(self, folder, http, model, guided, site):
        super().__init__(folder)
        self.folder, self.http, self.model, self.site = folder, http, model, site
        self.samples = defaultdict(list)  # by door and what was done
        self.token = None
        self.configure(
            models={
                "local": model.route(price={"input": 1, "output": 4}),
                "guided": guided.route(price=FREE),
            },
            limits={"max_jobs": 100_000},
            workspaces={name: folder / name for name in ("app", "tree")},
            fetch={"allow_private": ["127.0.0.1"]},
        )
        (folder / "tree").mkdir()

    async def input(self, kind, size):
        """The name of such a file, in the workspace `app` and on the site."""
        if not (path := self.folder / "app" / f"{size}.{kind}").exists():
            path.write_bytes((await asyncio.to_thread(inputs.text, kind, size)).encode())
        return path.name

    async def read(self, kind, size):
        return (self.folder / "app" / await self.input(kind, size)).read_bytes()

    async def behind_its_back(self, sql, *parameters):
        """For a state that would take too long to reach."""

        def write():
            with closing(sqlite3.connect(self.data_dir / DATABASE_FILE, isolation_level=None)) as db:
                assert db.execute(sql, parameters).rowcount

        await asyncio.to_thread(write)

    async def start(self):
        self.launch()
        await until(lambda: asyncio.to_thread(self._answers), timeout=300)

    def _environment(self):
        return {name: value for name, value in super()._environment().items() if "BYTECODE" not in name}

    async def lateness(self):
        return (await self.ask("", "lateness"))["seconds"]

    async def timed(self, door, label, work):
        """`work` gives the size of its answer, and its time if it knows better."""
        await self.lateness()
        began = time.perf_counter()
        size, seconds = await work
        seconds = seconds or time.perf_counter() - began
        self.samples[door, label].append(Sample(seconds, await self.lateness(), size))

    async def in_chat(self, text, refused=False, guest=False, file=""):
        answer = await self.ask(json.dumps([GUEST if guest else LOCAL_USER, text, str(file)]), "chat")
        assert answer["done"] != refused, (text[:100], answer)
        return answer["size"], answer["seconds"]

    async def at_shell(self, *arguments, refused=False):
        done = await self.cli(*arguments)
        assert done.returncode == refused, (arguments, done.stderr)
        return len(done.stdout), None

    async def over_http(self, method, path, body=None, headers=None):
        url = path if "://" in path else f"{self.url}{path}"
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            **(headers or {}),
        }
        async with self.http.request(
            method, url, data=body and io.BytesIO(body), headers=headers
        ) as response:
            answer = await response.read()
        assert response.ok, (method, path, answer)
        return len(answer), None

    async def at_rest(self):
        async def idle():
            found = [(await self.ask(f"runs status={status}"))["runs"] for status in ("queued", "running")]
            return not any(found)

        await until(idle, 120)
        return 0, None

    async def to_its_end(self, job, status="ok"):
        await self.ask(f"run {job}")
        run = await self.finished_run(job)
        assert run["status"] == status, run
        return 0, None


def load():
    return f"{os.getloadavg()[0]:.1f}"
