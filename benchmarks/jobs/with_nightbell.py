"""One fire of a job in a new `nightbell serve`, as its owner sees it."""

import asyncio
import sqlite3
import time
from contextlib import closing

from benchmarks.jobs.job import Outcome
from benchmarks.peers import agents

WORKSPACE = "home"
WHEN = "every 24h"  # so that its own schedule never fires during a run


def started(stage, **more):
    config = {
        "data_dir": str(stage.home / "data"),
        "models": {"local": {"base_url": stage.proxy.url, "model": stage.proxy.model}},
        "workspaces": {WORKSPACE: str(stage.workspace)} if stage.workspace.exists() else {},
        "limits": {"retry_backoff": ["1s"]},
    }
    return agents.nightbell(stage.home, stage.proxy.url, executable=stage.program, **config | more)


async def fire(stage, job):
    options = f" workspace={WORKSPACE}" if job.has_workspace else ""
    async with started(stage) as bot:

        async def start():
            await bot.say(f"schedule {job.name} {WHEN}{options}: {stage.site.fill_in(job.task)}")
            await bot.say(f"run {job.name}")

        return await outcome_of(bot, [job.name], start(), stage.cap)


async def outcome_of(bot, names, start, cap):
    """Awaits `start`, and then the fire that it began, with its retries. `names` are a chain of jobs."""
    began, earlier = time.monotonic(), len(_sent(bot))
    await start
    finished = await comes_to_rest(bot, cap)
    seconds, sent = time.monotonic() - began, _sent(bot)[earlier:]
    status, text = "unfinished", "\n".join(sent)
    if finished:
        run = [run for name in names for run in (await bot.say(f"runs {name}"))["runs"][:1]][-1]
        status = {"ok": "ok", "needs_human": "question"}.get(run["status"], "error")
        if status == "ok":
            full = await bot.say(f"report {run['id']}")
            status, text = "flagged" if full["run"].get("unverified") else "ok", full["report"] or ""
    return Outcome(status, bool(sent), text, seconds)


async def comes_to_rest(bot, cap):
    deadline = time.monotonic() + cap
    while _rows(bot, "SELECT 1 FROM runs WHERE finished_at IS NULL"):
        bot.process.check_running()
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.1)
    return True


def _sent(bot):
    """Without Matrix, the outbox keeps what would have rung, and no command shows it."""
    return [body for (body,) in _rows(bot, "SELECT body FROM messages WHERE purpose != 'reply' ORDER BY seq")]


def _rows(bot, sql):
    with closing(sqlite3.connect(f"{bot.database.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()
