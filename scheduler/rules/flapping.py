"""A monitor that keeps failing and recovering is told of once, and again when it has settled. Pure."""

from dataclasses import replace

from scheduler.model.job import Flaps, Job
from scheduler.model.message import Message
from scheduler.model.run import Run, Trigger
from scheduler.notifications.voice import alerts

CHANGES = 3
# It is steady after so many equal results over so long, or after half a day whatever its schedule.
STEADY_RESULTS, STEADY_SECONDS = 5, 30 * 60
ALWAYS_STEADY_SECONDS = 12 * 3600


def damped(before: Job, job: Job, run: Run, news: list[Message], now: float) -> tuple[Job, list[Message]]:
    """`news` is what this run would tell of failing or recovering. Returns what is to be told in its place."""
    # Only the clock is sure to bring the later results that show it to have settled.
    if run.trigger is not Trigger.SCHEDULE or job.once:
        return job, news
    flaps = job.flaps
    if _health(before) != _health(job):
        if flaps is None or _steady(flaps, now):
            return replace(job, flaps=Flaps(1, now)), news
        changes = flaps.changes + 1
        job = replace(job, flaps=Flaps(changes, now, told=changes >= CHANGES))
        return job, news if changes < CHANGES else [] if flaps.told else [alerts.flapping(job, run, before)]
    if flaps is None:
        return job, news
    flaps = replace(flaps, same=flaps.same + 1)
    if not _steady(flaps, now):
        return replace(job, flaps=flaps), news
    return replace(job, flaps=None), [alerts.settled(job, run, now - flaps.last_at)] if flaps.told else news


def _health(job: Job) -> tuple[bool, bool]:
    failing = job.alerted_at is not None
    return failing, failing and job.alerted_of_task


def _steady(flaps: Flaps, now: float) -> bool:
    return abs(now - flaps.last_at) >= (
        STEADY_SECONDS if flaps.same >= STEADY_RESULTS else ALWAYS_STEADY_SECONDS
    )
