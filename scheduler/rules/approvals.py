"""An answer holds only for the job as it was when it asked. Pure."""

from dataclasses import fields, replace

from scheduler.model.job import Definition, Job
from scheduler.model.options import Options
from scheduler.model.reasons import Why
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.voice import alerts
from scheduler.notifications.words import series
from scheduler.rules.decision import Decision
from scheduler.rules.fires import done_if_spent, is_last_claim
from scheduler.settings import Settings

# These cannot change what a call does. Any other option may, and so may one that is added later.
_HARMLESS = frozenset(
    {"notify", "to", "urgent", "note", "priority", "catchup", "overload", "expires"}
    | {"retries", "timeout", "idle", "steps", "budget", "learn", "fallback"}
)


def awaits_or_carries_answer(run: Run) -> bool:
    going_on = run.carry.continuation
    answered = going_on is not None and going_on.kind in ("approve", "answer")
    # One that has spent tokens has acted on its answer already.
    return run.asking or (answered and run.status is Status.QUEUED and not run.tokens_in)


def folder_of(job: Job, settings: Settings) -> str | None:
    workspace = None if job.options.worker else settings.runner.workspaces.get(job.options.workspace or "")
    return str(workspace.path) if workspace else None


def changes_that_matter(run: Run, shown: Definition | None, job: Job, settings: Settings) -> str:
    """In words, or empty. `shown` is the version that asked, if it can still be read."""
    if shown is None:
        return "definition"
    changed = [
        option.name
        for option in fields(Options)
        if option.name not in _HARMLESS
        and getattr(shown.options, option.name) != getattr(job.options, option.name)
    ]
    if "workspace" not in changed and run.carry.folder not in (None, folder_of(job, settings)):
        changed.append("workspace's folder")
    going_on = run.carry.continuation
    approves = run.asked_for_approval if run.asking else going_on and going_on.kind == "approve"
    return series(["task", *changed] if approves and shown.briefing() != job.briefing() else changed)


def withdraw(job: Job, run: Run, changes: str, now: float) -> Decision:
    message = alerts.withdrawn(job, run, changes)
    if run.asking:
        return Decision(job, changed=[replace(run, asking=False)], messages=[message])
    ended = run.end(Status.CANCELLED, now, Why.WITHDRAWN, changes)
    return Decision(
        done_if_spent(job) if is_last_claim(job, run) else job, changed=[ended], messages=[message]
    )
