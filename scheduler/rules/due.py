"""What the passing of time does to a job: fires, catch-up, expiry and the end of a pause. Pure."""

from collections.abc import Sequence
from dataclasses import replace

from scheduler.model.job import Job, Standby
from scheduler.model.reasons import Why
from scheduler.model.refusal import Refusal
from scheduler.model.run import Carry, Run, Trigger
from scheduler.model.states import DISABLED, FINISHED, IN_SERVICE, JobState, Status
from scheduler.notifications.voice import alerts
from scheduler.notifications.words import duration, moment
from scheduler.rules import nagging
from scheduler.rules.decision import Decision
from scheduler.rules.fires import activated, clock_trigger, new_fire, next_notice
from scheduler.rules.governor import OVERLOAD
from scheduler.schedules.schedule import count_fires, last_fire, next_fire
from scheduler.settings import Settings


def come_due(
    job: Job, live: Sequence[Run], settings: Settings, now: float, quiet_until: float | None = None
) -> Decision:
    """Claims whatever is due. `live` is the job's queued and running runs, and `quiet_until` its owner's."""
    if fault := unfit(job, settings):
        return broken(job, fault, settings)
    if job.wake_at is None or job.wake_at > now:
        return Decision(job)
    decision = Decision(job)
    try:
        if job.paused_until is not None and job.paused_until <= now:
            decision.job = activated(job, job.paused_until - 0.001)  # a fire at its very end is kept
        if job.state in FINISHED:
            pass  # it wakes only to repeat itself
        elif job.options.expires is not None and job.options.expires <= now:
            _expire(decision, job.options.expires, settings, now)
        elif not _claim_fire(decision, live, settings, now):
            _claim_notice(decision, settings, now)
    except (ValueError, ArithmeticError, Refusal):
        return broken(job, "its schedule no longer gives a next fire", settings)
    nagging.repeat(decision, settings, now, quiet_until)
    return decision


def unfit(job: Job, settings: Settings) -> str | None:
    """Why this job must become broken. Trust is checked again at each fire."""
    if job.unreadable:
        return "it cannot be read from the database"
    if job.state in DISABLED or job.state in FINISHED or job.removed_at is not None:
        return None
    return _distrusted(job, settings)


def _distrusted(job: Job, settings: Settings) -> str | None:
    if not settings.is_listed(job.owner):
        return f"its owner, {job.owner}, is no longer listed in the config"
    if job.runs_commands and not settings.is_operator(job.owner):
        return "it runs commands, and its owner is no longer an operator"
    if (job.options.calendar or job.options.mail) and not settings.is_operator(job.owner):
        return "it reads a calendar or mail, and its owner is no longer an operator"
    return None


def broken(job: Job, reason: str, settings: Settings) -> Decision:
    standby = None
    if job.state in IN_SERVICE and _distrusted(job, settings):
        standby = Standby(job.state, job.next_fire, job.paused_until, job.paused_by_all)
    job = job.become(JobState.BROKEN, reason=reason, standby=standby)
    alert = alerts.broken(job)
    if not settings.is_listed(job.owner):
        alert = replace(alert, user=settings.first_operator, room=None)
    return Decision(job, messages=[alert])


def mended(job: Job, settings: Settings, now: float) -> Decision | None:
    """Ends a standby whose cause is gone. The fires in between become one, as if the bot had been down."""
    if (was := job.standby) is None or _distrusted(job, settings):
        return None
    job = activated(job, min(now, (was.next_fire or now) - 0.001), reason="")
    job = replace(job, next_notice=next_notice(job, now))
    if was.state is JobState.PAUSED:
        job = job.become(JobState.PAUSED, paused_until=was.paused_until, paused_by_all=was.paused_by_all)
    return Decision(job, messages=[alerts.mended(job)])


def overdue(job: Job, until: float, settings: Settings, now: float) -> Run | None:
    """One run for all the fires up to `until`."""
    if job.next_fire is None or job.next_fire > until:
        return None
    due_at = last_fire(job.schedule, job.tz, job.next_fire, until) or job.next_fire
    count = 1 if due_at == job.next_fire else 1 + count_fires(job.schedule, job.tz, job.next_fire, until)
    catchup = None if job.once else job.options.catchup
    return new_fire(
        job,
        clock_trigger(job),
        settings,
        now,
        due_at=due_at,
        count=count,
        recurring=not job.once,
        impatient=not job.once and job.options.overload == "skip",
        give_up_at=catchup and due_at + catchup,
    )


def _expire(decision: Decision, expires: float, settings: Settings, now: float) -> None:
    job = decision.job
    if run := overdue(job, expires - 0.001, settings, now):
        _miss(decision, run, now, Why.EXPIRED_MEANWHILE)
    decision.job = job.become(JobState.EXPIRED, last_due=run.due_at if run else job.last_due)


def _miss(decision: Decision, run: Run, now: float, why: Why, detail: str = "") -> None:
    missed = run.end(Status.MISSED, now, why, detail)
    decision.added.append(missed)
    decision.messages.append(alerts.missed(decision.job, missed, now))


def _claim_fire(decision: Decision, live: Sequence[Run], settings: Settings, now: float) -> bool:
    job = decision.job
    if (run := overdue(job, now, settings, now)) is None:
        return False
    following = next_fire(job.schedule, job.tz, now)
    if following is None and not job.once:
        raise ValueError("the schedule has ended")
    decision.update(next_fire=following, last_due=run.due_at, next_notice=next_notice(job, now))
    recurring = [] if job.once else [other for other in live if other.recurring]
    unbegun = [other for other in recurring if other.status is Status.QUEUED and other.attempt == 1]
    begun = next((other for other in recurring if other not in unbegun), None)
    if run.give_up_at is not None and run.give_up_at < now:
        _miss(decision, run, now, Why.TOO_LATE, duration(job.options.catchup or 0))
    elif begun and not run.late:  # a late one came due while nothing could run, so it waits its turn
        why = Why.OUTAGE if begun.why is Why.OUTAGE else Why.OWN_RUN
        decision.added.append(run.end(Status.SKIPPED, now, why))
    else:
        for other in unbegun:
            give_up(decision, other, now)
        decision.added.append(run)
    return True


def give_up(decision: Decision, run: Run, now: float) -> None:
    """Skips a recurring fire that never got its turn. Its owner is told once, until the job runs again."""
    decision.changed.append(run.end(Status.SKIPPED, now, run.why or Why.OVERTAKEN, run.detail))
    if run.why in OVERLOAD and not decision.job.starved:
        decision.update(starved=True)
        decision.messages.append(alerts.starved(decision.job, run.reason, skipped=True))


def _claim_notice(decision: Decision, settings: Settings, now: float) -> None:
    job = decision.job
    if job.next_notice is None or job.next_notice > now or job.next_fire is None:
        return
    # The notice is for the first fire that was far enough off: `before=1d` on a daily reminder skips one.
    aimed = (job.next_notice + lead for lead in sorted(job.options.before))
    fire = next(
        (at for at in aimed if at > now and count_fires(job.schedule, job.tz, at - 0.001, at + 0.001)), None
    )
    fire = fire or job.next_fire
    text = (
        f"In {duration(round((fire - now) / 60) * 60 or fire - now)}, {moment(fire, job.tz, now)}: {job.task}"
    )
    decision.added.append(
        new_fire(job, Trigger.NOTICE, settings, now, due_at=job.next_notice, carry=Carry(task=text))
    )
    decision.update(next_notice=next_notice(job, now), last_due=job.next_notice)
