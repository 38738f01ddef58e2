"""The phrases and addresses that messages share."""

from collections.abc import Callable, Sequence
from typing import Any

from runner.spec import UNCONFIRMED
from runner.words import inert
from scheduler.model.job import Job
from scheduler.model.message import Message, Purpose
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.voice.doubts import brief_doubts
from scheduler.notifications.words import duration, escape, moment, plural, price, tokens

NAMES_SHOWN = 10

_SYMBOLS = {
    Status.QUEUED: "⏳",
    Status.RUNNING: "⏳",
    Status.OK: "✅",
    Status.ERROR: "❌",
    Status.TIMEOUT: "❌",
    Status.NEEDS_HUMAN: "✋",
    Status.CANCELLED: "⏹️",
    Status.KILLED: "⚠️",
    Status.LOST: "⚠️",
    Status.SKIPPED: "⏭️",
    Status.SKIPPED_DRIFT: "⚠️",
    Status.MISSED: "⚠️",
}


def symbol(run: Run) -> str:
    return "⚠️" if run.unconfirmed else _SYMBOLS[run.status]


def title(job: Job) -> str:
    return "**Your question**" if job.unlisted else f"**{escape(job.name)}**"


def sentence(reason: str, written: Callable[[str], str] = escape) -> str:
    """A reason, as inert text that ends in a full stop."""
    text = written(reason)
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."


def with_doubts(said: str, run: Run) -> str:
    """A line of a run's report as inert text, and then what could not be confirmed, if anything."""
    if not run.unverified:
        return escape(said)
    return f"{said and sentence(said, inert)} {brief_doubts(run.unverified)}".lstrip()


def some_names(names: Sequence[str]) -> str:
    shown = ", ".join(map(escape, names[:NAMES_SHOWN]))
    return f"{shown} and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else shown


def lateness(run: Run) -> str:
    if not run.late:
        return ""
    late = f"{duration(run.created_at - run.due_at)} late"
    return f"{late}, in place of {plural(run.count, 'fire')}" if run.count > 1 else late


def detour(run: Run) -> str:
    """As plain text, and empty for a fire that has kept to its job's route."""
    if own := run.carry.stands_in_for:
        return f"on {run.route}, as {own} was down"
    others = [route for route in run.carry.worked_on if route != run.route]
    return f"partly on {others[-1]}" if others else ""


def facts(run: Run) -> str:
    """A run's status line: `ok · 12s · 1.2k tokens`."""
    parts = (
        UNCONFIRMED if run.unconfirmed else "unchanged" if run.unchanged else run.status,
        run.took is not None and (duration(run.took) if run.took >= 1 else f"{max(run.took, 0.1):.1f}s"),
        run.fire_tokens and f"{tokens(run.fire_tokens)} tokens{' in all' if run.carry.spent else ''}",
        run.fire_cost.priced_tokens and price(run.fire_cost),
        escape(detour(run)),
        run.failures and f"try {run.failures + 1}",
        run.started_at is not None and lateness(run),
    )
    return " · ".join(part for part in parts if part)


def progress(job: Job, run: Run, now: float, *, told: bool = False) -> str:
    """One line on how a run that was started by hand is getting on. `told`: another message has its outcome."""
    if told:
        return f"▶️ {title(job)} · started {moment(run.due_at, job.tz, now)}"
    if run.status is Status.RUNNING:
        state = f"running · {duration(now - (run.started_at or now))}"
    elif run.status is Status.QUEUED and run.not_before and run.failures:
        state = f"failed, and tries again in {duration(run.not_before - now)}"
    else:
        note = "nothing to report" if run.status is Status.OK and run.silent else run.reason
        state = " · ".join(filter(None, [facts(run), with_doubts(note, run)]))
    return f"{symbol(run)} {title(job)} · {state}"


def to_owner(job: Job, body: str, purpose: Purpose = Purpose.ALERT, **fields: Any) -> Message:
    fields = {"user": job.owner, "room": job.room, "job_id": job.id, "urgent": job.options.urgent} | fields
    return Message(purpose=purpose, body=body, **fields)


def answering(run: Run) -> dict[str, Any]:
    """Addresses a message to whoever asked for this run, where they asked. They are awake."""
    if (asked := run.carry.asked) is None:
        return {}
    return {
        "user": asked.user,
        "room": asked.room,
        "named_room": False,  # `to=` vouches for its own room, not for this one
        "reply_to": asked.event,
        "thread": asked.thread,
        "urgent": True,
    }
