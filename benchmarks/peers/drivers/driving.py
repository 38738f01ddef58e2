"""What every driver shares. A driver runs in its contender's environment, and obeys lines of JSON."""

import asyncio
import json
import os
import sys
import time

DAY = 86_400
SHORTEST_LEAD = 0.1
REST = 0.02


def take_standard_output():
    """Whatever the contender prints goes to its log from now on."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    return answers


async def obey(driver, answers):
    try:
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, *arguments = json.loads(line)
            print(json.dumps(await getattr(driver, method)(*arguments)), file=answers, flush=True)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(0)


class Alone:
    """A scheduler whose daily jobs do nothing. A subclass has `fill`, `add`, `aim` and `at_rest`."""

    def __init__(self):
        self.starts = []
        self._lead = SHORTEST_LEAD

    def job_started(self):
        self.starts.append(time.time())

    async def wake(self, due):
        """For a scheduler that does not wake by itself."""

    async def time_adding(self, *arguments):
        began = time.perf_counter()
        await self.add(*arguments)
        took = time.perf_counter() - began
        await asyncio.sleep(REST)
        return took

    async def time_firing(self, count):
        """Seconds from the instant when that many jobs are due until the last of them starts."""
        while True:
            self.starts.clear()
            began = time.time()
            self.due = due = round(began + self._lead, 3)
            await self.aim(count, due)
            aimed = time.time()
            self._lead = SHORTEST_LEAD + 1.5 * (aimed - began)
            await self.wake(due)
            await asyncio.sleep(due - time.time() + REST)
            while len(self.starts) < count or not await self.at_rest():
                await asyncio.sleep(REST)
            await asyncio.sleep(REST)
            if aimed < due - REST:  # or the setting up was in the way
                return max(self.starts) - due
