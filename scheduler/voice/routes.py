"""Alerts about a model endpoint, each for all the jobs that it affects."""

from collections.abc import Sequence

from runner.spec import Pin
from scheduler.message import Message, Purpose
from scheduler.model import Job
from scheduler.voice.common import sentence, some_names, title, to_owner
from scheduler.words import duration, escape, plural


def change(old: Pin, new: Pin) -> str:
    """`local now serves B, not A`, as plain text."""
    if not new.address:
        return f"the config no longer has the route {new.route}"
    if new.route != old.route or new.address != old.address:
        return f"{new.route} is now {new.name} at {new.address}, not {old.name} at {old.address}"
    if not new.listed:
        return f"{new.route} no longer lists {new.model}"
    if new.name == old.name:
        return f"{new.route} now serves another build of {new.name}"
    return f"{new.route} now serves {new.name}, not {old.name}"


def drifted(jobs: Sequence[Job], old: Pin, new: Pin) -> Message:
    first = jobs[0].name
    count = f"{plural(len(jobs), 'job')} {'is' if len(jobs) == 1 else 'are'} skipped"
    steps = f"`try {first}` · `repin {first if len(jobs) == 1 else 'all'}`"
    if not new.address or not new.listed:
        steps = f"Bring it back, or choose another: `edit {first} model=ROUTE`"
    return _to_all(
        jobs, f"⚠️ {sentence(change(old, new))} {count}: {some_names([job.name for job in jobs])}. {steps}"
    )


def followed(jobs: Sequence[Job], old: Pin, new: Pin) -> Message:
    names = some_names([job.name for job in jobs])
    return _to_all(jobs, f"ℹ️ {sentence(change(old, new))} As the config says, these jobs follow it: {names}.")


def pinned_late(job: Job, served: Pin) -> Message:
    text = f"ℹ️ {title(job)} is now pinned to {escape(served.name)}, the first model that {escape(served.route)} named."
    return to_owner(job, text, cause=f"pinned to {served.name}")


def down(user: str, name: str, reason: str) -> Message:
    text = f"⚠️ {escape(name)} is not working: {sentence(reason)} Its jobs wait, and go on when it is back. `status`"
    return Message(purpose=Purpose.ALERT, user=user, body=text)


def back(user: str, name: str, seconds: float) -> Message:
    text = f"✅ {escape(name)} is back after {duration(seconds)}. The fires that waited go on."
    return Message(purpose=Purpose.ALERT, user=user, body=text)


def _to_all(jobs: Sequence[Job], text: str) -> Message:
    about = jobs[0].id if len(jobs) == 1 else None
    return to_owner(jobs[0], text, urgent=any(job.options.urgent for job in jobs), job_id=about)
