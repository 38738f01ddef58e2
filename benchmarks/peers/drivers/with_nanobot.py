"""nanobot: its cron service alone, or its whole gateway. `with_nanobot.py alone|gateway`"""

import asyncio
import sys
import time
from copy import deepcopy
from pathlib import Path
from uuid import uuid4

from driving import DAY, Alone, obey, take_standard_output
from loguru import logger
from nanobot.cron.service import CronService
from nanobot.cron.types import CronSchedule
from nanobot.utils import token_encoding

DAILY = CronSchedule(kind="every", every_ms=DAY * 1000)


def add_job(cron, schedule, task, **more):
    """Each in a chat of its own, so that no history lengthens its prompt."""
    chat = uuid4().hex
    return cron.add_job(
        "job", schedule, task, session_key=f"cli:{chat}", origin_channel="cli", origin_chat_id=chat, **more
    )


class NanobotAlone(Alone):
    async def fill(self, count):
        from nanobot.cron.bound_runner import run_bound_cron_job

        self._cron = cron = CronService(
            Path("cron/jobs.json").resolve(), lambda job: run_bound_cron_job(job, agent=self, cron=cron)
        )
        await cron.start()
        first = add_job(cron, DAILY, "nothing")
        for number in range(1, count):
            cron._store.jobs.append(deepcopy(first))
            cron._store.jobs[-1].id = f"{number:08}"
        cron._save_store()

    async def submit_automation_turn(self, _):
        self.job_started()

    async def add(self):
        add_job(self._cron, DAILY, "nothing")

    async def aim(self, count, due):
        for job in self._cron._store.jobs[:count]:
            job.state.next_run_at_ms = round(due * 1000)
        self._cron._save_store()
        self._cron._arm_timer()

    async def at_rest(self):
        return not self._cron._active_executions


class Gateway:
    def __init__(self, cron):
        self._cron, self._ended = cron, asyncio.Queue()
        run = cron.on_job

        async def run_and_tell(job):
            result = await run(job)
            self._ended.put_nowait((time.time(), result))
            return result

        cron.on_job = run_and_tell

    async def fill(self, count, task):
        for _ in range(count):
            add_job(self._cron, DAILY, task)

    async def fire(self, task, lead):
        due, ready, result = await self._run_once(task, lead)
        assert not result.error, result.error
        return due, ready

    async def deliver(self, task, _workspace):
        """Fires a new job. Gives whether it succeeded, and the messages that its owner would get."""
        from nanobot.agent.tools.message import MessageTool

        messages, send = [], MessageTool.execute

        async def note_and_send(tool, content, **more):
            messages.append(content)
            return await send(tool, content, **more)

        MessageTool.execute = note_and_send
        *_, result = await self._run_once(task, 1)
        return not result.error, [*messages, result.error or result.response]

    async def _run_once(self, task, lead):
        due = round(time.time() + lead, 3)
        add_job(self._cron, CronSchedule(kind="at", at_ms=round(due * 1000)), task, delete_after_run=True)
        return due, *await self._ended.get()


def bytes_as_tokens():
    """In place of the vocabulary that it would download, which takes more time and memory."""
    from tiktoken import Encoding

    ranks = {bytes([byte]): byte for byte in range(256)}
    return Encoding("bytes", pat_str=r"[\s\S]{1,16}", mergeable_ranks=ranks, special_tokens={})


def run_gateway(answers):
    from nanobot.cli.entry import main

    start, tasks = CronService.start, []

    async def start_and_obey(cron):
        await start(cron)
        tasks.append(asyncio.create_task(obey(Gateway(cron), answers)))

    CronService.start, token_encoding._build_encoding = start_and_obey, bytes_as_tokens
    sys.argv = ["nanobot", "gateway", "--foreground", "--config", "config.json"]
    main()


if sys.argv[1] == "gateway":
    run_gateway(take_standard_output())
else:
    logger.remove()
    asyncio.run(obey(NanobotAlone(), take_standard_output()))
