"""A webhook job's secret, and what becomes of an event once its sender has been checked."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from typing import Any, Literal

from commands.core.context import Context
from commands.core.reply import Reply
from commands.kinds.handling import Address
from commands.kinds.table import handling_of
from commands.webhooks.senders import SECRET_PREFIX, set_up_steps
from scheduler.engine import actions
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.reasons import Why, reason_for
from scheduler.model.run import Run, Trigger
from scheduler.model.states import FINISHED, JobState
from scheduler.notifications.links import is_loopback
from scheduler.notifications.words import block, code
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


def listens(job: Job) -> bool:
    return isinstance(job.schedule, Webhook) or bool(handling_of(job.kind).new_address)


async def with_first_secret(context: Context, job: Job, reply: Reply) -> Reply:
    """A job has a secret for as long as it listens."""
    has_one = await context.db.webhook_secrets.get(job.id)
    if listens(job):
        return reply if has_one else await with_new_secret(context, job, reply)
    if has_one:
        await (await context.write()).db.webhook_secrets.delete(job.id)
    return reply


async def with_new_secret(context: Context, job: Job, reply: Reply) -> Reply:
    address = (handling_of(job.kind).new_address or _new_address)(job, _url(context, job))
    await (await context.write()).db.webhook_secrets.put(job.id, address.secret)
    local = is_loopback(address.url)
    parts = [
        reply.text,
        address.instructions,
        "Only this machine can reach that address. For others, set `public_url` under `[http]`." * local,
    ]
    data = reply.data | {"webhook": {"url": address.url, "secret": address.secret}}
    return replace(reply, text="\n\n".join(filter(None, parts)), data=data)


def _new_address(job: Job, url: str) -> Address:
    # Standard Webhooks reads what follows the prefix as base64, which 64 hex digits are.
    secret = SECRET_PREFIX + secrets.token_hex(32)
    shown = f"Its secret, shown only now. For a new one: `rekey {job.name}`\n{block(secret)}"
    return Address(url, secret, f"{shown}\n\n{set_up_steps(job, url, secret)}")


def with_changed_steps(context: Context, before: Job, job: Job, reply: Reply) -> Reply:
    """After an edit of `auth`. The secret stays, and is not shown again."""
    if (
        before.options.auth == job.options.auth
        or "webhook" in reply.data
        or not isinstance(job.schedule, Webhook)
    ):
        return reply
    steps = set_up_steps(job, _url(context, job))
    return replace(
        reply, text=f"{reply.text}\n\n{steps}\n\nIts secret is as it was. For a new one: `rekey {job.name}`"
    )


async def hook_line(context: Context, job: Job) -> str:
    if not listens(job):
        return ""
    if await context.db.webhook_secrets.get(job.id):
        rest = "/SECRET" if handling_of(job.kind).new_address else ""
        return f"It listens at {code(_url(context, job) + rest)}"
    return f"It has no secret yet, so nothing can fire it. To make one: `rekey {job.name}`"


def _url(context: Context, job: Job) -> str:
    return f"{context.settings.public_url}/hooks/{job.id}"
