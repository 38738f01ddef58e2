"""One fire of a job in a new nanobot or Hermes, as its owner sees it."""

import asyncio
import re
import time

from benchmarks.jobs.job import Outcome
from benchmarks.peers import agents

# nanobot's cron would deliver these as they are. They count as silence all the same.
_SILENCE = re.compile(
    r"\W*(?:SILENT|NO[_ ]REPLY|HEARTBEAT_OK)?\W*|\s*\[SILENT\].*", re.IGNORECASE | re.DOTALL
)
_STARTERS = {"nanobot": agents.nanobot, "Hermes": agents.hermes}


async def fire(stage, job):
    task = stage.site.fill_in(job.task)
    async with _STARTERS[stage.contender](stage.home, stage.proxy.url, with_tools=True) as peer:
        began = time.monotonic()
        try:
            async with asyncio.timeout(stage.cap):
                succeeded, messages = await peer.process.ask("deliver", task, str(stage.workspace))
        except TimeoutError:
            return Outcome("unfinished", False, "", stage.cap)
    told = [message for message in messages if not _SILENCE.fullmatch(message)]
    return Outcome("ok" if succeeded else "error", bool(told), "\n".join(told), time.monotonic() - began)
