"""Where a job listens, and its secret."""

import secrets
from dataclasses import replace

from commands.core.context import Context
from commands.core.reply import Reply
from commands.kinds.handling import Address
from commands.kinds.table import handling_of
from commands.webhooks.senders import SECRET_PREFIX, set_up_steps
from scheduler.model.job import Job
from scheduler.notifications.links import is_loopback
from scheduler.notifications.words import block, code
from scheduler.schedules.schedule import Webhook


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
