"""The whole of Nightbell, with an executor that does nothing in place of a process."""

import asyncio
import sys
import time
from dataclasses import replace
from itertools import count as counting
from pathlib import Path

from driving import DAY, Alone, obey, take_standard_output

from bot import app, logs
from bot.config.schema import Config
from commands.core.reply import Caller
from runner.local.executor import LocalExecutor
from runner.spec import Outcome, RunResult
from scheduler.schedules.schedule import Every
from scheduler.settings import LOCAL_USER


class DoingNothing(LocalExecutor):
    def prepare(self, kind, model=None):
        pass

    async def run(self, spec):
        driver.job_started()
        return RunResult(outcome=Outcome.OK, silent=True)


class Nightbell(Alone):
    async def _open(self, model_url, port):
        config = Config(
            data_dir=Path.cwd(),
            timezone="UTC",
            models={"local": {"base_url": model_url}},
            http={"listen": f"127.0.0.1:{port}"},
            limits={"max_jobs": 100_000},
        )
        self._running = app.running(config)
        bot = await self._running.__aenter__()
        app._favour_the_tick()
        self._core, self._scheduler, self._store = bot.core, bot.scheduler, bot.scheduler.store
        self._numbers = counting()
        await self._say("governor max_concurrent=1000 scheduled.max_concurrent=1000")

    async def fill(self, count):
        await self._open(*sys.argv[1:])
        await self.add()
        [first] = await self._store.read.jobs.listed()
        self._ids = [first.id, *(f"{n:06}" for n in range(1, count))]
        async with self._store.transaction() as db:
            await db.jobs.save(*(replace(first, id=each, name=f"filler-{each}") for each in self._ids[1:]))

    async def add(self, command="script"):
        await self._say(f"{command} job-{next(self._numbers)} every 1d: true")

    async def aim(self, count, due):
        schedule = Every(DAY, due - DAY)
        async with self._store.transaction() as db:
            jobs = await db.jobs.by_ids(self._ids[:count])
            await db.jobs.save(*(replace(job, schedule=schedule, next_fire=due) for job in jobs.values()))

    async def time_claiming(self, count):
        """Until the transaction that claims them all is committed, which is when the first is launched."""
        launches, launch = [], self._scheduler.launches.launch

        def timed_launch(*arguments, **options):
            launches.append(time.time())
            launch(*arguments, **options)

        self._scheduler.launches.launch = timed_launch
        await self.time_firing(count)
        self._scheduler.launches.launch = launch
        return launches[-count] - self.due

    async def at_rest(self):
        return not self._scheduler.launches.by_run

    async def _say(self, text):
        reply = await self._core.say(text, Caller(user=LOCAL_USER))
        assert "error" not in reply.data, reply.text


logs.to_stderr()
app.LocalExecutor = DoingNothing
driver = Nightbell()
asyncio.run(obey(driver, take_standard_output()))
