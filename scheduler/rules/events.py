"""A reminder that follows calendars: when they are read, and when an event is rung for. Pure.

An event is known by its start, with its UID or its title. So one that moves is owed again, and one that is
renamed, or gets a new UID at each export, is not.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import inf

from runner.accounts.calendars.event import Event, Events
from scheduler.model.job import Job
from scheduler.model.job_records import Agenda, Told
from scheduler.model.reasons import Why
from scheduler.model.run import Carry, Trigger
from scheduler.model.states import JobState, Status
from scheduler.notifications.voice import alerts, events
from scheduler.notifications.words import duration
from scheduler.rules.decision import Decision
from scheduler.rules.fires import new_fire
from scheduler.settings import DAY, Settings

READ_EVERY = 300
READ_AHEAD = 60  # of a reminder, so that it follows a change at the last minute
FRESH = 2 * READ_AHEAD  # nothing rings on an older try, as after a restart
PATIENCE = 900  # for a calendar that is down, and for an event that is over
KEPT_AHEAD = 7 * DAY  # so long it rings while a calendar is down
MOST_APART = 3  # more events at once come in one message


def is_on(job: Job, now: float) -> bool:
    return job.state is JobState.ACTIVE and job.removed_at is None and now < (job.options.expires or inf)


def read_for(job: Job) -> str:
    return repr((job.options.calendar, job.tz, job.options.before))


def span(job: Job, agenda: Agenda, now: float) -> tuple[float, float]:
    return min(agenda.since or now, now), now + max(job.options.before, default=0) + KEPT_AHEAD


def next_reminder(job: Job, agenda: Agenda) -> tuple[float, Event] | None:
    return min(_owed(job, agenda), default=None)


def next_reading(job: Job, agenda: Agenda, now: float) -> float:
    if not _is_current(job, agenda, now):
        return now
    ring, _ = next_reminder(job, agenda) or (inf, None)
    return min(agenda.tried_at + READ_EVERY, max(ring - READ_AHEAD, agenda.tried_at + READ_AHEAD))


def next_ring(job: Job, agenda: Agenda, now: float) -> float:
    """Never, while it has to wait for a reading."""
    fresh = _is_current(job, agenda, now) and now - agenda.tried_at <= FRESH
    return reminder[0] if fresh and (reminder := next_reminder(job, agenda)) else inf


def after_reading(
    job: Job, agenda: Agenda, read: Mapping[str, Events | str], began: float, settings: Settings, now: float
) -> tuple[Decision, Agenda]:
    """`read` has each calendar's events, or why it could not be read."""
    good = {name: each for name, each in read.items() if isinstance(each, Events)}
    trouble = " ".join(f"{name}: {why}" for name, why in read.items() if name not in good)
    is_new = agenda.events.keys() != read.keys()
    kept = {name: agenda.events.get(name, ()) for name in read}
    agenda = replace(
        agenda,
        read_for=read_for(job),
        events=kept | {name: tuple(replace(each, notes="") for each in good[name].found) for name in good},
        tried_at=now,
        failing_since=(agenda.failing_since or now) if trouble else None,
        since=began if agenda.since is None else agenda.since,
    )
    owed = next_reminder(job, agenda)
    decision, agenda = ring(job, agenda, settings, now)
    if not trouble:
        agenda = replace(agenda, since=began)
    if trouble and job.alerted_at is None and (is_new or now - (agenda.failing_since or now) >= PATIENCE):
        decision.update(alerted_at=now, reason=trouble)
        decision.messages.append(events.unreadable(job, trouble))
    elif not trouble and (is_new or job.alerted_at is not None):
        decision.update(alerted_at=None, reason="")
        damaged = sum(each.damaged for each in good.values())
        # One that rings just now is still to come.
        coming = next_reminder(job, agenda) or ((now, owed[1]) if owed and owed[1].start > now else None)
        decision.messages.append(events.readable(job, coming, damaged, now, again=not is_new))
    return decision, agenda


def ring(job: Job, agenda: Agenda, settings: Settings, now: float) -> tuple[Decision, Agenda]:
    """Claims all that is due. Several reminders of one event become one."""
    decision, since = Decision(job), agenda.since or now
    # One that was due before its event was known is not late.
    due = {event: at if at >= since else now for at, event in sorted(_owed(job, agenda)) if at <= now}
    over = [event for event in due if max(event.end, event.start + PATIENCE) < now]
    late = [
        event for event, at in due.items() if now - at > (job.options.catchup or inf) and event not in over
    ]
    for missed, why in ((over, Why.EVENT_OVER), (late, Why.TOO_LATE)):
        if missed:
            run = new_fire(job, Trigger.SCHEDULE, settings, now, due_at=due[missed[-1]], count=len(missed))
            decision.added.append(run.end(Status.MISSED, now, why, duration(job.options.catchup or 0)))
            decision.messages.append(alerts.missed(job, decision.added[-1], now))
    ringing = sorted(due.keys() - {*over, *late})
    for group in [ringing] if len(ringing) > MOST_APART else [[event] for event in ringing]:
        carry = Carry(task=events.reminder(job, group, now))
        decision.added.append(
            new_fire(job, Trigger.SCHEDULE, settings, now, due_at=due[group[0]], carry=carry)
        )
    told = [each for each in agenda.told if each.start > min(since, now) - 2 * DAY]
    told += [Told(event.start, event.uid, event.title, now) for event in due]
    return decision, replace(agenda, told=tuple(told))


def _is_current(job: Job, agenda: Agenda, now: float) -> bool:
    return agenda.since is not None and agenda.read_for == read_for(job) and agenda.tried_at <= now


def _owed(job: Job, agenda: Agenda) -> Iterator[tuple[float, Event]]:
    """Each reminder that is yet to be given, with its time."""
    told = {(each.start, name): each.at for each in agenda.told for name in (each.uid, each.title) if name}
    distinct = {(each.start, each.title): each for found in agenda.events.values() for each in found}
    for event in distinct.values():
        if event.reminder_at(0, job.tz) >= (inf if agenda.since is None else agenda.since):
            last = max(told.get((event.start, name), -inf) for name in (event.uid, event.title))
            times = (event.reminder_at(lead, job.tz) for lead in job.options.before or (0,))
            yield from ((at, event) for at in times if at > last)
