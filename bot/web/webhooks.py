"""The door for signed requests, as GitHub, Gitea and Forgejo send them."""

import hmac
import logging
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote_to_bytes

from aiohttp import web
from pydantic_core import from_json

from bot.web.bodies import Rejected, stream_body
from commands.webhooks.intake import MAX_MEGABYTES, Event, receive
from scheduler.engine.tick import Scheduler
from scheduler.model.job import Job
from scheduler.schedules.schedule import Webhook
from scheduler.store.database import Database, WriteFailed

log = logging.getLogger(__name__)
# GitHub sends no more. Up to here a body's signature is checked, so that its owner can be told of its size.
CHECKED_MEGABYTES = 25
REFUSALS_A_MINUTE = 60
_RENUMBERING = ("Forgejo", "Gitea")  # they give a redelivery a new id
_FORGES = ("GitHub", *_RENUMBERING)
_SIGNATURES = ("X-Hub-Signature-256", "X-Forgejo-Signature", "X-Gitea-Signature")
_STATUSES = {
    **dict.fromkeys(["pong", "ignored", "duplicate"], 200),
    "queued": 202,
    "inactive": 409,
    "too_large": 413,
    "too_fast": 429,
    "full": 503,
}


def hook_route(scheduler: Scheduler) -> web.RouteDef:
    refused_at: deque[float] = deque(maxlen=REFUSALS_A_MINUTE)

    async def deliver(request: web.Request) -> web.Response:
        job_id, now = request.match_info["job"], scheduler.clock.now()
        # A flood loses its log lines and its large bodies, but is still read: it must keep no signed event out.
        flooded = len(refused_at) == REFUSALS_A_MINUTE and 0 <= now - refused_at[0] < 60
        try:
            megabytes = MAX_MEGABYTES if flooded else CHECKED_MEGABYTES
            status, answer = await _take(scheduler, job_id, request, megabytes)
        except Rejected as error:
            status, answer = error.status, {"outcome": "refused", "message": str(error)}
            if flooded:
                return _answer(429, answer)
            refused_at.append(now)
        except WriteFailed:
            status, answer = 503, {"outcome": "full", "message": "The disk is full. Send it again later."}
        log.info("webhook job=%s status=%d outcome=%s", job_id, status, answer["outcome"])
        return _answer(status, answer)

    return web.post("/hooks/{job:[a-z0-9]{1,32}}", deliver)


def _answer(status: int, answer: dict[str, Any]) -> web.Response:
    headers = {"Retry-After": "60"} if status in (429, 503) else None
    return web.json_response(answer, status=status, headers=headers)


async def _take(
    scheduler: Scheduler, job_id: str, request: web.Request, megabytes: int
) -> tuple[int, dict[str, Any]]:
    await _hooked(scheduler.store.read, job_id)
    content = await _signed_content(
        request, await scheduler.store.read.webhook_secrets.get(job_id), megabytes
    )
    event = _event(request, content)
    async with scheduler.transaction() as transaction:
        receipt = await receive(transaction, *await _hooked(transaction.db, job_id), event)
    return _STATUSES[receipt.outcome], asdict(receipt)


async def _hooked(db: Database, job_id: str) -> tuple[Job, Webhook]:
    job = await db.jobs.get(job_id)
    if job is None or job.removed_at is not None or not isinstance(job.schedule, Webhook):
        raise Rejected(404, "No job listens at this address.")
    return job, job.schedule


async def _signed_content(request: web.Request, secret: str, megabytes: int) -> bytes | None:
    """None if it is rightly signed, but too large to keep."""
    body, mac, limit = bytearray(), hmac.new(secret.encode(), digestmod="sha256"), MAX_MEGABYTES << 20

    def take(chunk: bytes) -> None:
        mac.update(chunk)
        body.extend(chunk[: limit + 1 - len(body)])

    await stream_body(request, megabytes, take)
    content = bytes(body) if len(body) <= limit else None
    digests = [mac.digest()]
    if content and request.content_type == "application/x-www-form-urlencoded":
        # Of a form, GitHub signs the body as sent; Gitea and Forgejo sign the JSON inside it.
        content = _form_payload(content)
        digests.append(hmac.digest(secret.encode(), content, "sha256"))
    signature = next(filter(None, map(request.headers.get, _SIGNATURES)), "")
    claimed = signature.strip().lower().removeprefix("sha256=").encode(errors="replace")
    if not secret or not any(hmac.compare_digest(digest.hex().encode(), claimed) for digest in digests):
        raise Rejected(
            401, "X-Hub-Signature-256 must be sha256= and the hex HMAC of the body under the job's secret."
        )
    return content


def _event(request: web.Request, content: bytes | None) -> Event:
    payload = text = (content or b"").decode("utf-8-sig", errors="replace")
    with suppress(ValueError):
        payload = from_json(text)
    delivery = _header(request, "Delivery") or request.headers.get("Idempotency-Key", "")
    return Event(
        kind=_header(request, "Event"),
        delivery=delivery[:200].encode(errors="replace").decode(),
        keeps_id=not _header(request, "Delivery", _RENUMBERING),
        text=text,
        payload=payload,
        too_large=content is None,
    )


def _form_payload(body: bytes) -> bytes:
    """curl calls any body a form, so one that is not a forge's is left as it is."""
    if not body.startswith(b"payload=") or b"&" in body:
        return body
    return unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))


def _header(request: web.Request, name: str, forges: tuple[str, ...] = _FORGES) -> str:
    return next(filter(None, (request.headers.get(f"X-{forge}-{name}") for forge in forges)), "")
