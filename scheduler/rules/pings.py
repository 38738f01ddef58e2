"""Jobs that wait for someone else's ping: what a ping does, and what the lack of one does. Pure.

`next_fire` is when the next ping is due. While one is overdue, `last_due` is when its grace began, and
`next_notice` is the next look at the clock. A look that comes late shows that the bot was not listening.
"""

from collections.abc import Sequence
from dataclasses import replace

from runner.spec import Outcome, RunResult
from scheduler.model.job import Job
from scheduler.model.reasons import Why
from scheduler.model.run import Run, Trigger
from scheduler.model.states import JobState, Status
from scheduler.notifications.words import duration, time_of_day
from scheduler.rules.decision import Decision
from scheduler.rules.due import come_due
from scheduler.rules.fires import new_fire
from scheduler.rules.policy import after_run
from scheduler.schedules.schedule import Every, next_fire
from scheduler.settings import Settings

LOOK_EVERY = 60
DOWN_AFTER = 30  # a look that is later than this
EARLY_AT_MOST = 60  # by which another machine's clock may be ahead


def ping_due(
    job: Job, live: Sequence[Run], settings: Settings, now: float, quiet_until: float | None
) -> Decision:
    # Trust, expiry and the end of a pause are as for any job.
    untimed = replace(job, next_fire=None, next_notice=None)
    if (common := come_due(untimed, live, settings, now, quiet_until)).job is not untimed:
        return common
    if job.state is not JobState.ACTIVE or job.wake_at is None or job.wake_at > now:
        return Decision(job)
    due = job.last_due if job.next_notice is not None and job.last_due is not None else job.wake_at
    if now - job.wake_at > DOWN_AFTER:
        run = new_fire(job, Trigger.SCHEDULE, settings, now, due_at=due, recurring=True)
        job = replace(job, last_due=due, next_fire=_after(job, now), next_notice=None)
        return Decision(job, added=[run.end(Status.SKIPPED, now, Why.NOT_LISTENING)])
    if job.next_fire is not None and job.next_fire <= now:
        job = replace(job, next_fire=_after(job, now))
    if now < due + job.options.grace:
        return Decision(_waiting(job, due, now))
    # It is stored, so it cannot say "today".
    reason = f"it did not report its end within {duration(job.options.grace)} of {time_of_day(due, job.tz)}"
    job = replace(job, last_due=due, next_notice=None)
    return _ended(job, Trigger.SCHEDULE, RunResult(outcome=Outcome.ERROR, reason=reason), settings, now)


def started(job: Job, now: float) -> Job:
    """From a start, the end is due within the grace."""
    return job if job.next_notice is not None else _waiting(job, now, now)


def finished(job: Job, result: RunResult, settings: Settings, now: float) -> Decision:
    following = _after(job, now)
    if following and not isinstance(job.schedule, Every) and (later := _after(job, following)):
        early = following - now <= min(EARLY_AT_MOST, (later - following) / 4)
        following = later if early else following
    return _ended(replace(job, next_fire=following, next_notice=None), Trigger.WEBHOOK, result, settings, now)


def _waiting(job: Job, since: float, now: float) -> Job:
    return replace(job, last_due=since, next_notice=min(since + job.options.grace, now + LOOK_EVERY))


def _after(job: Job, instant: float) -> float | None:
    """An interval counts from the last ping, since nothing ties the other job to this one's start."""
    schedule = replace(job.schedule, anchor=instant) if isinstance(job.schedule, Every) else job.schedule
    return next_fire(schedule, job.tz, instant)


def _ended(job: Job, trigger: Trigger, result: RunResult, settings: Settings, now: float) -> Decision:
    """It is over as it is made, so it skips the queue, where a later ping could overtake it."""
    run = new_fire(job, trigger, settings, now).become(Status.RUNNING, started_at=now)
    decision = after_run(job, run, result, settings, now, baseline=False)
    return replace(decision, changed=[], added=decision.changed)
