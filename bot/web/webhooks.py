"""The door for signed requests, as GitHub, Gitea and Forgejo send them."""

import hmac
import logging
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote_to_bytes

from aiohttp import web
from pydantic_core import from_json

from bot.web.bodies import Rejected, read_body
from commands.webhooks import SECRET, Event, receive
from scheduler.model import Job
from scheduler.schedule import Webhook
from scheduler.store.database import Database, WriteFailed
from scheduler.tick import Scheduler

log = logging.getLogger(__name__)
MAX_MEGABYTES = 2
_FORGES = ("GitHub", "Forgejo", "Gitea")
_SIGNATURES = ("X-Hub-Signature-256", "X-Forgejo-Signature", "X-Gitea-Signature")
_STATUSES = {
    **dict.fromkeys(["pong", "ignored", "duplicate"], 200),
    "queued": 202,
    "inactive": 409,
    "too_fast": 429,
    "full": 503,
}


def hook_route(scheduler: Scheduler) -> web.RouteDef:
    async def deliver(request: web.Request) -> web.Response:
        job_id = request.match_info["job"]
        try:
            status, answer = await _take(scheduler, job_id, request)
        except Rejected as error:
            status, answer = error.status, {"outcome": "refused", "message": str(error)}
        except WriteFailed:
            status, answer = 503, {"outcome": "full", "message": "The disk is full. Send it again later."}
        log.info("webhook job=%s status=%d outcome=%s", job_id, status, answer["outcome"])
        headers = {"Retry-After": "60"} if status in (429, 503) else None
        return web.json_response(answer, status=status, headers=headers)

    return web.post("/hooks/{job:[a-z0-9]{1,32}}", deliver)


async def _take(scheduler: Scheduler, job_id: str, request: web.Request) -> tuple[int, dict[str, Any]]:
    await _hooked(scheduler.store.read, job_id)
    body = await read_body(request, MAX_MEGABYTES)
    event = _verified(request, body, await scheduler.store.read.facts.get(SECRET, job_id))
    async with scheduler.ledger() as ledger:
        receipt = await receive(ledger, *await _hooked(ledger.db, job_id), event)
    return _STATUSES[receipt.outcome], asdict(receipt)


async def _hooked(db: Database, job_id: str) -> tuple[Job, Webhook]:
    job = await db.jobs.get(job_id)
    if job is None or job.removed_at is not None or not isinstance(job.schedule, Webhook):
        raise Rejected(404, "No job listens at this address.")
    return job, job.schedule


def _verified(request: web.Request, body: bytes, secret: str) -> Event:
    signature = next(filter(None, map(request.headers.get, _SIGNATURES)), "")
    content = _form_payload(body) if request.content_type == "application/x-www-form-urlencoded" else body
    # Of a form, GitHub signs the body as sent; Gitea and Forgejo sign the JSON inside it.
    if not secret or not any(is_signed(signed, secret, signature) for signed in {body, content}):
        raise Rejected(
            401, "X-Hub-Signature-256 must be sha256= and the hex HMAC of the body under the job's secret."
        )
    payload = text = content.decode(errors="replace")
    with suppress(ValueError):
        payload = from_json(text.removeprefix("\ufeff"))
    delivery = _header(request, "Delivery")[:200].encode(errors="replace").decode()
    return Event(kind=_header(request, "Event"), delivery=delivery, text=text, payload=payload)


def is_signed(content: bytes, secret: str, signature: str) -> bool:
    claimed = signature.strip().lower().removeprefix("sha256=").encode(errors="replace")
    return hmac.compare_digest(hmac.digest(secret.encode(), content, "sha256").hex().encode(), claimed)


def _form_payload(body: bytes) -> bytes:
    """curl calls any body a form, so one that is not a forge's is left as it is."""
    if not body.startswith(b"payload=") or b"&" in body:
        return body
    return unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))


def _header(request: web.Request, name: str) -> str:
    return next(filter(None, (request.headers.get(f"X-{forge}-{name}") for forge in _FORGES)), "")
