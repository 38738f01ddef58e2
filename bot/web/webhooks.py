"""The door for events: signed by a forge or as Standard Webhooks has it, or sent with a token."""

import hmac
import logging
from collections import deque
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote_to_bytes

from aiohttp import web

from bot.web.bodies import Rejected, stream_body
from bot.web.signatures import signature_in
from commands.webhooks.intake import MAX_MEGABYTES, Event, receive
from scheduler.engine.tick import Scheduler
from scheduler.model.job import Job
from scheduler.rules.payloads import payload_in
from scheduler.schedules.schedule import Webhook
from scheduler.store.database import Database, WriteFailed

log = logging.getLogger(__name__)
# GitHub sends no more. Up to here a body's signature is checked, so that its owner can be told of its size.
CHECKED_MEGABYTES = 25
REFUSALS_A_MINUTE = 60
_RENUMBERING = ("Forgejo", "Gitea")  # they give a redelivery a new id
_FORGES = ("GitHub", *_RENUMBERING)
_STATUSES = {
    **dict.fromkeys(["pong", "ignored", "duplicate"], 200),
    "queued": 202,
    "inactive": 409,
    "too_large": 413,
    "too_fast": 429,
    "full": 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": 'Basic realm="Nightbell"'},  # some clients send a password only when asked
    **{status: {"Retry-After": "60"} for status in (429, 503)},
}


def hook_routes(scheduler: Scheduler) -> list[web.RouteDef]:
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
        except WriteFailed as error:
            message = f"The event was not stored: {error}. Send it again later."
            status, answer = 503, {"outcome": "full", "message": message}
        log.info("webhook job=%s status=%d outcome=%s", job_id, status, answer["outcome"])
        return _answer(status, answer)

    return [web.route(method, "/hooks/{job:[a-z0-9]{1,32}}", deliver) for method in ("POST", "PUT")]


def _answer(status: int, answer: dict[str, Any]) -> web.Response:
    return web.json_response(answer, status=status, headers=_HEADERS.get(status))


async def _take(
    scheduler: Scheduler, job_id: str, request: web.Request, megabytes: int
) -> tuple[int, dict[str, Any]]:
    job, _ = await _hooked(scheduler.store.read, job_id)
    secret = await scheduler.store.read.webhook_secrets.get(job_id)
    signature = signature_in(request.headers, secret, takes_token=job.options.auth == "token")
    content = await _content(request, signature.mac if signature else None, megabytes)
    if signature:
        signature.check(content, scheduler.clock.now())
    event = _event(request, content, signature.signed_id if signature else "")
    async with scheduler.transaction() as transaction:
        receipt = await receive(transaction, *await _hooked(transaction.db, job_id), event)
    return _STATUSES[receipt.outcome], asdict(receipt)


async def _hooked(db: Database, job_id: str) -> tuple[Job, Webhook]:
    job = await db.jobs.get(job_id)
    if job is None or job.removed_at is not None or not isinstance(job.schedule, Webhook):
        raise Rejected(404, "No job listens at this address.")
    return job, job.schedule


async def _content(request: web.Request, mac: hmac.HMAC | None, megabytes: int) -> bytes | None:
    """None if it is too large to keep. `mac` gets all of it even so."""
    body, limit = bytearray(), MAX_MEGABYTES << 20

    def take(chunk: bytes) -> None:
        if mac:
            mac.update(chunk)
        body.extend(chunk[: limit + 1 - len(body)])

    await stream_body(request, megabytes, take)
    if len(body) > limit:
        return None
    is_form = request.content_type == "application/x-www-form-urlencoded"
    return _form_payload(bytes(body)) if is_form else bytes(body)


def _event(request: web.Request, content: bytes | None, signed_id: str) -> Event:
    text = (content or b"").decode("utf-8-sig", errors="replace")
    delivery = signed_id or _header(request, "Delivery") or request.headers.get("Idempotency-Key", "")
    return Event(
        kind=_header(request, "Event"),
        delivery=delivery[:1000].encode(errors="replace").decode(),
        id_is_signed=bool(signed_id),
        keeps_id=not _header(request, "Delivery", _RENUMBERING),
        text=text,
        payload=payload_in(text),
        too_large=content is None,
    )


def _form_payload(body: bytes) -> bytes:
    """curl calls any body a form, so one that is not a forge's is left as it is."""
    if not body.startswith(b"payload=") or b"&" in body:
        return body
    return unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))


def _header(request: web.Request, name: str, forges: tuple[str, ...] = _FORGES) -> str:
    return next(filter(None, (request.headers.get(f"X-{forge}-{name}") for forge in forges)), "")
