"""Alerts about a model endpoint, each for all the jobs that it affects."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from runner.spec import Outcome, Pin, RunResult
from scheduler.model.job import Job
from scheduler.model.message import Message, Purpose
from scheduler.notifications.voice.common import sentence, some_names, title, to_owner
from scheduler.notifications.words import code, duration, escape, plural
from scheduler.store.queries.bulk import Alike, names_in

OUTAGE_FOR_GUESTS = "the model server takes no requests just now"


def reason_for_guest(job: Job, result: RunResult) -> str:
    """Where a model server is, and what ails it, are its operators' business."""
    if result.outcome is Outcome.OUTAGE:
        return OUTAGE_FOR_GUESTS
    reason = result.reason
    for address in (pin.address for pin in (result.served, job.pin) if pin):
        if host := urlsplit(address).hostname:  # a server's own error may name it in any form
            named = rf"(?:https?://)?(?<![\w.-])\[?{re.escape(host)}\]?(?![\w-])(?::\d+)?(?:/[\w/.~%-]*)?"
            reason = re.sub(named, "the model server", reason, flags=re.I)
    return reason


def change(old: Pin, new: Pin, *, addresses: bool) -> str:
    """`local now serves B, not A`, as plain text."""
    if not new.address:
        return f"the config no longer has the route {new.route}"
    if new.route != old.route or new.address != old.address:
        if not addresses:
            return f"{new.route} is now {new.name} on another server, not {old.name}"
        return f"{new.route} is now {new.name} at {new.address}, not {old.name} at {old.address}"
    if not new.listed:
        return f"{new.route} no longer lists {new.model}"
    if new.name == old.name:
        return f"{new.route} now serves another build of {new.name}"
    return f"{new.route} now serves {new.name}, not {old.name}"


def drifted(groups: Sequence[Alike], what: str, new: Pin) -> Message:
    first, *others = names = names_in(groups)
    count = f"{plural(len(names), 'job')} {'are' if others else 'is'} skipped"
    steps = f"`try {first}` · `repin {'all' if others else first}`"
    if not new.address or not new.listed:
        steps = f"Bring it back, or choose another: `edit {first} model=ROUTE`"
    return _to_all(groups, f"⚠️ {sentence(what)} {count}: {some_names(names)}. {steps}")


def followed(groups: Sequence[Alike], what: str) -> Message:
    names = some_names(names_in(groups))
    return _to_all(groups, f"ℹ️ {sentence(what)} As the config says, these jobs follow it: {names}.")


def not_fallen_back_to(old: Pin, new: Pin) -> str:
    step = "To accept it: `repin all`" if new.listed else "Bring it back, or name another in the config."
    return f"{sentence(change(old, new, addresses=True))} No job falls back to it. {step}"


def fallback_changed(user: str, old: Pin, new: Pin, *, followed: bool) -> Message:
    goes_on = f"ℹ️ {sentence(change(old, new, addresses=True))} As the config says, it goes on as a fallback."
    return Message(
        purpose=Purpose.ALERT, user=user, body=goes_on if followed else f"⚠️ {not_fallen_back_to(old, new)}"
    )


def passes_on(own: str, other: str) -> str:
    return (
        f"{escape(other)} passes its requests on to a hosted model, "
        f"so the jobs of {escape(own)} do not fall back to it. "
        f"To allow that, add to {code(f'[models.{own}]')}: `data_may_leave_this_machine = true`"
    )


def fallback_passes_on(user: str, own: str, other: str) -> Message:
    return Message(purpose=Purpose.ALERT, user=user, body=f"⚠️ {passes_on(own, other)}")


def pinned_late(job: Job, served: Pin) -> Message:
    text = f"ℹ️ {title(job)} is now pinned to {escape(served.name)}, the first model that {escape(served.route)} named."
    return to_owner(job, text, cause=f"pinned to {served.name}")


def down(user: str, name: str, reason: str, fallback: str | None) -> Message:
    meanwhile = "Its jobs wait, and go on when it is back."
    if fallback:
        meanwhile = f"Until it is back its jobs run on {escape(fallback)}, or wait if they may not."
    text = f"⚠️ {escape(name)} is not working: {sentence(reason)} {meanwhile} `status`"
    return Message(purpose=Purpose.ALERT, user=user, body=text)


def back(user: str, name: str, seconds: float) -> Message:
    text = f"✅ {escape(name)} is back after {duration(seconds)}. The fires that waited go on."
    return Message(purpose=Purpose.ALERT, user=user, body=text, recovery=True)


def unneeded(user: str, name: str) -> Message:
    text = f"ℹ️ No job waits for {escape(name)} any more."
    return Message(purpose=Purpose.ALERT, user=user, body=text, recovery=True)


def own_doing(reason: str) -> str:
    return f"each time that the model server was back, this job's request failed again: {reason}"


def _to_all(groups: Sequence[Alike], text: str) -> Message:
    first, urgent = groups[0].first, any(group.first.options.urgent for group in groups)
    alone = sum(len(group.ids) for group in groups) == 1
    return to_owner(first, text, urgent=urgent, job_id=first.id if alone else None)
