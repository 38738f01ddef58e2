"""Hermes's cron, with jobs that do nothing or with its agent. `with_hermes.py alone|agent`

Its gateway ticks once a minute. Here the tick comes at the very instant when a job is due.
"""

import asyncio
import sys
import time
from datetime import UTC, datetime

from cron import jobs, scheduler
from driving import Alone, obey, take_standard_output

DAILY = "every 24h"


def fill(count, task):
    first = jobs.create_job(task, DAILY)
    jobs.save_jobs([first, *(first | {"id": f"{number:012}"} for number in range(1, count))])


def timestamp(due):
    return datetime.fromtimestamp(due, UTC).isoformat()


async def tick_at(due, *, sync):
    await asyncio.sleep(due - time.time())
    return scheduler.tick(verbose=False, sync=sync)


class HermesAlone(Alone):
    def __init__(self):
        super().__init__()
        scheduler.run_job = self._run_nothing

    def _run_nothing(self, *_, **__):
        self.job_started()
        return True, "", "[SILENT]", None

    async def fill(self, count):
        fill(count, "nothing")

    async def add(self):
        jobs.create_job("nothing", DAILY)

    async def aim(self, count, due):
        stored = jobs.load_jobs()
        for job in stored[:count]:
            job["next_run_at"] = timestamp(due)
        jobs.save_jobs(stored)

    async def wake(self, due):
        await tick_at(due, sync=False)

    async def at_rest(self):
        return not scheduler._running_job_ids


class Agent:
    def __init__(self):
        self._jobs, self._ready = {}, 0
        save = scheduler.save_job_output

        def save_and_tell(*arguments):
            path = save(*arguments)
            self._ready = time.time()
            return path

        scheduler.save_job_output = save_and_tell

    async def fill(self, count, task):
        fill(count, task)

    async def trigger(self):
        """For the gateway's next tick."""
        jobs.trigger_job(jobs.load_jobs()[0]["id"])

    async def fire(self, task, lead, script=None):
        if task not in self._jobs:
            self._jobs[task] = jobs.create_job(task, DAILY, script=script)["id"]
        due = time.time() + lead
        jobs.update_job(self._jobs[task], {"next_run_at": timestamp(due)})
        await tick_at(due, sync=True)
        job = jobs.get_job(self._jobs[task])
        assert self._ready > due and job["last_status"] == "ok", job
        return due, self._ready

    async def deliver(self, task, workspace):
        """Fires a new job. Gives whether it succeeded, and the messages that its owner would get."""
        messages = []
        scheduler._deliver_result = lambda _, content, **__: messages.append(content)
        job_id, due = jobs.create_job(task, DAILY, workdir=workspace)["id"], time.time()
        jobs.update_job(job_id, {"next_run_at": timestamp(due)})
        await tick_at(due, sync=True)
        return jobs.get_job(job_id)["last_status"] == "ok", messages


asyncio.run(obey(Agent() if sys.argv[1] == "agent" else HermesAlone(), take_standard_output()))
