"""What the pages call things. A tone is a class of the style sheet: a colour and a shape."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from commands.jobs.health import Trouble, health
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.model.states import FINISHED, JobState, Status
from scheduler.notifications.voice.doubts import brief_doubts
from scheduler.notifications.words import duration


class Label(NamedTuple):
    text: str
    tone: str


STATUSES = {
    Status.QUEUED: Label("Queued", "idle"),
    Status.RUNNING: Label("Running", "busy"),
    Status.OK: Label("OK", "good"),
    Status.ERROR: Label("Error", "bad"),
    Status.TIMEOUT: Label("Timed out", "bad"),
    Status.NEEDS_HUMAN: Label("Asked you", "warn"),
    Status.CANCELLED: Label("Cancelled", "idle"),
    Status.KILLED: Label("Killed", "warn"),
    Status.LOST: Label("Lost", "warn"),
    Status.SKIPPED: Label("Skipped", "idle"),
    Status.SKIPPED_DRIFT: Label("Skipped: model changed", "warn"),
    Status.MISSED: Label("Missed", "warn"),
}
STATES = {
    JobState.ACTIVE: Label("Active", "good"),
    JobState.PAUSED: Label("Paused", "idle"),
    JobState.DEAD_LETTER: Label("Disabled", "bad"),
    JobState.BROKEN: Label("Broken", "bad"),
    JobState.EXPIRED: Label("Expired", "idle"),
    JobState.DONE: Label("Done", "idle"),
}
ANSWERS = {"approve": "approved", "deny": "denied", "answer": "answered"}
VERDICTS = {
    "well": Label("All is well", "good"),
    "attention": Label("Needs a look", "warn"),
    "stopped": Label("Stopped", "bad"),
}
TRIGGERS = {
    Trigger.SCHEDULE: "Its schedule",
    Trigger.NOTICE: "An advance notice",
    Trigger.AFTER: "Another job’s run",
    Trigger.WEBHOOK: "A webhook",
    Trigger.API: "The API",
    Trigger.MANUAL: "A command",
    Trigger.TRY: "A rehearsal",
    Trigger.REPLY: "A follow-up question",
    Trigger.ASK: "A question",
    Trigger.FIRST_LOOK: "The watch’s first look",
}


def outcome(run: Run) -> Label:
    return Label("Unconfirmed", "warn") if run.unconfirmed else STATUSES[run.status]


def status(run: Run, following: Run | None = None) -> Label:
    """`following` is the next attempt at its fire, which carries the answer to its question."""
    said = following and following.carry.continuation
    if run.question and said and said.kind in ANSWERS:
        return Label(ANSWERS[said.kind].capitalize(), "idle")
    return Label("Needs you", "warn") if run.asking else outcome(run)


def state(job: Job) -> Label:
    if job.removed_at is not None:
        return Label("Removed", "idle")
    if Trouble.MODEL_CHANGED in health(job):
        return Label("Model changed", "warn")
    if Trouble.FAILING in health(job):
        return Label("Failing", "bad")
    if Trouble.STARVED in health(job):
        return Label("Gets no turn", "warn")
    return STATES[job.state]


def standing(job: Job, last: Run | None) -> Label:
    """For a list: its state if that says anything, else how its latest run stands."""
    if (label := state(job)) != STATES[JobState.ACTIVE] and not (last and job.state in FINISHED):
        return label
    return status(last) if last else Label("Not run yet", "idle")


def trouble(job: Job) -> tuple[str, str]:
    """What is wrong with it, if anything, and the command to send."""
    troubles = health(job)
    if Trouble.DISABLED in troubles:
        return job.reason or "It is not fired.", "enable"
    if job.drift and Trouble.MODEL_CHANGED in troubles:
        return f"Its route now serves {job.drift.name}, so its fires are skipped.", "repin"
    if Trouble.FAILING in troubles:
        return job.reason or "Its last run failed.", "why"
    if Trouble.STARVED in troubles:
        return "Its fires wait, or are skipped.", "why"
    return "", ""


def note(run: Run) -> str:
    if run.unconfirmed:
        return brief_doubts(run.unverified, str)
    if run.question and not run.reason:
        return run.question.text[:200]
    return run.reason or ("Nothing to report" if run.silent else run.summary)


def began(run: Run) -> float:
    return run.started_at or run.due_at


def span(seconds: float) -> str:
    return duration(seconds) if seconds >= 10 else f"{round(seconds, 1 if seconds >= 1 else 2):g}s"


def exact(instant: float, tz: str) -> str:
    local = datetime.fromtimestamp(instant, ZoneInfo(tz))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M:%S}"


def figure(number: float) -> str:
    return f"{number:,.12g}"
