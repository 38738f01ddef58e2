"""A reminder that insists: when it is said again, and when it stops. Pure."""

from dataclasses import replace

from scheduler.model.job import Job, Nag
from scheduler.model.run import Run, Trigger
from scheduler.model.states import JobState
from scheduler.notifications.voice import reports
from scheduler.rules.decision import Decision
from scheduler.settings import Settings

MOST_REPEATS = 12


def can_nag(job: Job) -> bool:
    return bool(job.options.nag) and job.state in (JobState.ACTIVE, JobState.DONE) and job.removed_at is None


def after_ringing(job: Job, run: Run, text: str, now: float) -> Nag | None:
    """A new fire takes the place of one that is still being repeated. An advance notice changes nothing."""
    if run.trigger is Trigger.NOTICE:
        return job.nag
    return Nag(now + (job.options.nag or 0), MOST_REPEATS, run.id, text) if can_nag(job) else None


def repeat(decision: Decision, settings: Settings, now: float, quiet_until: float | None) -> None:
    """Repeats that were due while the bot was away, or in quiet hours, are not made up."""
    job, nag = decision.job, decision.job.nag
    if nag is None or nag.at > now:
        return
    superseded = any(run.live and run.trigger is not Trigger.NOTICE for run in decision.added)
    expired = job.options.expires is not None and job.options.expires <= now
    if superseded or expired or not can_nag(job) or not settings.is_listed(job.owner):
        decision.update(nag=None)
    elif quiet_until and not (job.options.urgent or nag.snoozed):
        decision.update(nag=replace(nag, at=quiet_until))
    else:
        following = replace(nag, at=now + (job.options.nag or 0), left=nag.left - 1, snoozed=False)
        decision.messages.append(reports.repeated(job, following))
        decision.update(nag=following if following.left else None)
