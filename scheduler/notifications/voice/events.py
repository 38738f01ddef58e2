"""What a reminder that follows calendars says. Anyone can send an invitation, so its words stay text."""

from runner.accounts.calendars.event import Event
from runner.accounts.calendars.wording import damage, what
from runner.words import inert
from scheduler.model.job import Job
from scheduler.model.message import Message
from scheduler.notifications.voice.common import sentence, title, to_owner
from scheduler.notifications.words import duration, moment, plural


def reminder(job: Job, events: list[Event], now: float) -> str:
    if len(events) == 1:
        return f"{_line(job, events[0], now)} · {job.task}"
    return "\n".join(
        [f"{plural(len(events), 'event')} · {job.task}", *(f"- {_line(job, each, now)}" for each in events)]
    )


def _line(job: Job, event: Event, now: float) -> str:
    at, minutes = moment(event.start, job.tz, now), round((event.start - now) / 60)
    if event.all_day:
        when = f"All day {at.rpartition(' ')[0]}"
    else:
        when = (
            f"In {duration(60 * minutes)}, {at}"
            if minutes > 0
            else f"Since {at}"
            if minutes
            else f"Now, {at}"
        )
    return f"{when}: {inert(what(event))}"


def outlook(job: Job, coming: tuple[float, Event] | None, now: float) -> str:
    if coming is None:
        return "No event is coming in the next week."
    return f"Next: {moment(coming[0], job.tz, now)}, for {inert(coming[1].title)}"


def readable(
    job: Job, coming: tuple[float, Event] | None, damaged: int, now: float, *, again: bool
) -> Message:
    text = f"✅ {title(job)} can read its calendar{' again' * again}. {outlook(job, coming, now)}\n{damage(damaged)}"
    return to_owner(job, text.strip(), recovery=again)


def unreadable(job: Job, trouble: str) -> Message:
    text = (
        f"❌ {title(job)} cannot read its calendar {sentence(trouble)} "
        "It rings for the events that it knows of, and I will say when it recovers."
    )
    return to_owner(job, text, cause=f"calendar: {trouble}")
