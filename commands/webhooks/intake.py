"""What becomes of an event once its sender has been checked."""

import hashlib
from dataclasses import dataclass
from typing import Any, Literal

from scheduler.engine import actions
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.reasons import Why, reason_for
from scheduler.model.run import Run, Trigger
from scheduler.model.states import FINISHED, JobState
from scheduler.rules.payloads import carry_of
from scheduler.schedules.schedule import Webhook

EVENTS_A_MINUTE = 120
MAX_MEGABYTES = 2
_GITHUBS_WORD = {"synchronized": "synchronize"}  # for an action of Gitea's and Forgejo's


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    kind: str  # such as `issues`; empty from a sender that names none
    delivery: str  # the sender's id for it, if any
    id_is_signed: bool
    keeps_id: bool  # its sender repeats that id in a redelivery
    text: str
    payload: Any  # `text` as JSON, or else itself
    too_large: bool  # and so without its text

    def is_for(self, trigger: Webhook) -> bool:
        if self.too_large:  # it may have had any action
            return trigger.event is None or trigger.event.partition(".")[0] == self.kind
        action = str(self.payload.get("action")) if isinstance(self.payload, dict) else ""
        actions = (action, _GITHUBS_WORD.get(action, action))
        return trigger.event in (None, self.kind, *(f"{self.kind}.{word}" for word in actions))

    def identity(self, trigger: Webhook) -> str | None:
        """What a redelivery has in common with it. None if nothing can tell one from a new event."""
        if self.id_is_signed:
            return f"id:{self.delivery}"
        body = hashlib.sha256(self.text.encode()).hexdigest()
        # A forge's payloads hold ids and times, but for a dispatch. The body is signed, and the id is not.
        if not self.keeps_id or (trigger.event and not self.kind.endswith("_dispatch")):
            return body
        return f"{body}:{self.delivery}" if self.delivery else None


@dataclass(frozen=True, slots=True)
class Receipt:
    outcome: Literal["pong", "ignored", "duplicate", "queued", "inactive", "too_large", "too_fast", "full"]
    message: str
    run: str | None = None


async def receive(transaction: Transaction, job: Job, trigger: Webhook, event: Event) -> Receipt:
    if event.kind == "ping":
        return Receipt("pong", "The signature is right.")
    if not event.is_for(trigger):
        return Receipt("ignored", f"This job fires only on {trigger.event}.")
    if event.too_large:
        await actions.skip_event(
            transaction, job, Trigger.WEBHOOK, Why.EVENT_TOO_LARGE, MAX_MEGABYTES, alert=True
        )
        return Receipt("too_large", f"The body is over the limit of {MAX_MEGABYTES} MB. Send less.")
    identity = event.identity(trigger)
    key = f"webhook:{job.id}:{identity}"
    if identity and (earlier := await transaction.db.receipts.get(key)):
        run_id, _, delivery = earlier.partition(" ")
        if not delivery or delivery != event.delivery:
            await actions.skip_event(transaction, job, Trigger.WEBHOOK, Why.EVENT_REPEATED)
        return Receipt("duplicate", f"Nothing was done: {reason_for(Why.EVENT_REPEATED)}.", run_id)
    if (
        await transaction.db.runs.taken_since(job.id, transaction.now - 60, transaction.now, EVENTS_A_MINUTE)
        >= EVENTS_A_MINUTE
    ):
        run = await actions.skip_event(
            transaction, job, Trigger.WEBHOOK, Why.EVENTS_TOO_FAST, EVENTS_A_MINUTE, alert=True
        )
        return _skipped("too_fast", run)
    run = await actions.submit_event(
        transaction, job, Trigger.WEBHOOK, carry_of(job, event.text, event.payload)
    )
    if not run.live:
        return _skipped("inactive" if job.state in (JobState.PAUSED, *FINISHED) else "full", run)
    if job.kind.traits.task_is_template:
        await transaction.db.payloads.put(run.fire, event.text)
    if identity:
        await transaction.db.receipts.put(key, transaction.now, f"{run.id} {event.delivery}")
    return Receipt("queued", "The event is stored.", run.id)


def _skipped(outcome: Literal["inactive", "too_fast", "full"], run: Run) -> Receipt:
    return Receipt(outcome, f"The event was not taken: {run.reason}. Send it again later.")
