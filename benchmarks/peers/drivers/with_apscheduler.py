"""APScheduler, with its jobs in SQLite. `with_apscheduler.py threads|asyncio`

With threads a job starts before its claim is stored, and on asyncio after that.
"""

import asyncio
import sys
import time
from datetime import UTC, datetime

from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.schedulers.background import BackgroundScheduler
from driving import DAY, Alone, obey, take_standard_output
from sqlalchemy import create_engine, event


def nothing():
    driver.job_started()


async def nothing_async():
    nothing()


SCHEDULER, JOB = {"threads": (BackgroundScheduler, nothing), "asyncio": (AsyncIOScheduler, nothing_async)}[
    sys.argv[1]
]


class APScheduler(Alone):
    def __init__(self):
        super().__init__()
        engine = create_engine("sqlite:///jobs.db")
        self._durability = "FULL"
        event.listen(engine, "checkout", self._set_pragmas)
        self._store = SQLAlchemyJobStore(engine=engine)
        self._scheduler = SCHEDULER(
            jobstores={"default": self._store}, timezone=UTC, job_defaults={"misfire_grace_time": None}
        )
        self._jobs = []

    def _set_pragmas(self, connection, record, _):
        if record.info.get("durability") != self._durability:
            record.info["durability"] = self._durability
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA synchronous = {self._durability}")

    async def fill(self, count):
        self._durability = "OFF"  # only to be done sooner
        self._scheduler.start(paused=True)
        for _ in range(count):
            await self.add()
        self._scheduler.resume()
        self._durability = "FULL"

    async def add(self):
        self._jobs.append(self._scheduler.add_job(JOB, "interval", seconds=DAY))

    async def aim(self, count, due):
        self._scheduler.pause()
        for job in self._jobs[:count]:
            job.modify(next_run_time=datetime.fromtimestamp(due, UTC))
        self._scheduler.resume()

    async def at_rest(self):
        return self._store.get_next_run_time().timestamp() > time.time()


driver = APScheduler()
asyncio.run(obey(driver, take_standard_output()))
