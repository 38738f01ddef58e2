"""The address of an `expect` job, and what becomes of a ping to it."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace

from commands.core.context import Context
from commands.core.reply import Reply
from runner.masking import masker
from runner.spec import Outcome, RunResult
from runner.words import code_block, one_line
from runner.workspace.paths import JobFiles
from scheduler.engine import actions
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.reasons import Why
from scheduler.model.run import Run, Trigger
from scheduler.model.states import JobState
from scheduler.notifications.links import is_loopback
from scheduler.notifications.words import block, duration
from scheduler.rules import pings
from scheduler.rules.decision import Decision
from scheduler.settings import Settings

LOG_CHARS = 100_000
PINGS_A_MINUTE = 20
_LAST_WORDS_CHARS = 200


async def receive(transaction: Transaction, job: Job, signal: str, log: str) -> bool:
    """`signal` is empty, `start`, `fail`, `log` or an exit code. False if pings come too fast."""
    settings, now = transaction.settings, transaction.now
    job = await actions.bring_up_to_now(transaction, job)
    if signal == "log" or (signal == "start" and job.state is not JobState.ACTIVE):
        return True
    if job.state is not JobState.ACTIVE:
        await actions.skip_event(transaction, job, Trigger.WEBHOOK, Why.JOB_INACTIVE, job.state)
        return True
    if signal == "start":
        await transaction.apply(Decision(pings.started(job, now)))
        return True
    if await transaction.db.runs.taken_since(job.id, now - 60, now, PINGS_A_MINUTE) >= PINGS_A_MINUTE:
        return False
    log = masker(settings.runner)(log)[-LOG_CHARS:].strip() if log else ""
    decision = pings.finished(job, _result(signal, log), settings, now)
    await transaction.apply(decision)
    if log:
        await asyncio.to_thread(_keep_log, settings, decision.added[0], log)
    return True


def _result(signal: str, log: str) -> RunResult:
    last_words = one_line(log.rpartition("\n")[2], _LAST_WORDS_CHARS)
    result = RunResult(outcome=Outcome.OK, silent=True, summary=last_words or "It pinged")
    if signal != "fail" and not int(signal or 0):
        return result
    cause = "it pinged /fail" if signal == "fail" else f"exit {int(signal)}"
    return replace(
        result, outcome=Outcome.ERROR, silent=False, reason=": ".join(filter(None, (cause, last_words)))
    )


def _keep_log(settings: Settings, run: Run, log: str) -> None:
    path = JobFiles(settings.runner.data_dir, run.job_id).report(run.id)
    with suppress(OSError):  # on a full disk, the ping still counts
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text(code_block(log), encoding="utf-8")


async def with_new_address(context: Context, job: Job, reply: Reply) -> Reply:
    secret = secrets.token_hex(16)
    await (await context.write()).db.webhook_secrets.put(job.id, secret)
    url = f"{context.settings.public_url}/hooks/{job.id}/{secret}"
    # In a block, since a client's preview of a link would be a ping.
    parts = [
        reply.text,
        f"You will hear when a ping is {duration(job.options.grace)} late, and when it is back. End your job with:\n"
        + block(f"curl -fsS -m 10 --retry 8 --retry-connrefused {url}/$?"),
        f"Its address is shown only now. For a new one: `rekey {job.name}`",
        reach_note(url),
    ]
    return replace(
        reply,
        text="\n\n".join(filter(None, parts)),
        data=reply.data | {"webhook": {"url": url, "secret": secret}},
    )


def reach_note(url: str) -> str:
    local = is_loopback(url)
    return "Only this machine can reach that address. For others, set `public_url` under `[http]`." * local
