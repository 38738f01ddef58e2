"""`expect`: what it accepts, its address, and what becomes of a ping to that."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace

from commands.kinds.handling import Address, Handling
from runner.masking import masker
from runner.spec import Outcome, RunResult
from runner.words import code_block, one_line
from runner.workspace.paths import JobFiles
from scheduler.engine import actions
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Definition, Job
from scheduler.model.reasons import Why
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run, Trigger
from scheduler.model.states import JobState
from scheduler.notifications.words import block, duration, moment
from scheduler.rules import pings
from scheduler.rules.decision import Decision
from scheduler.schedules.schedule import After, Webhook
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


def _check(definition: Definition) -> None:
    if definition.once or isinstance(definition.schedule, After | Webhook):
        raise Refusal(
            "invalid", "Pings are expected on a schedule that repeats, such as `daily 03:00` or `every 1h`"
        )
    if definition.task:
        raise Refusal("invalid", "A job that waits for pings has no task. To describe it, use `note=`")


def _outlook(job: Job, now: float) -> str:
    due = job.last_due if job.next_notice and job.last_due else job.next_fire
    return (
        f"Next ping: {moment(due, job.tz, now)}, or up to {duration(job.options.grace)} later" if due else ""
    )


def _new_address(job: Job, hook: str) -> Address:
    secret = secrets.token_hex(16)
    url = f"{hook}/{secret}"
    # In a block, since a client's preview of a link would be a ping.
    line = block(f"curl -fsS -m 10 --retry 8 --retry-connrefused {url}/$?")
    return Address(
        url,
        secret,
        f"You will hear when a ping is {duration(job.options.grace)} late, and when it is back. "
        f"End your job with:\n{line}\n\nIts address is shown only now. For a new one: `rekey {job.name}`",
    )


HANDLING = Handling(
    check=_check,
    outlook=_outlook,
    cannot_fire="waits for pings, and has nothing to run",
    new_address=_new_address,
)
