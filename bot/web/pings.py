"""The door for pings, which takes the requests that scripts send to healthchecks."""

import hmac
from collections.abc import Callable

from aiohttp import web

from bot.web.bodies import Rejected, stream_body
from commands.kinds.expect import LOG_CHARS, PINGS_A_MINUTE, receive
from runner.sandbox.command import as_text
from scheduler.engine.tick import Scheduler
from scheduler.model.job import Job
from scheduler.store.database import Database, WriteFailed

READ_MEGABYTES = 25
MAX_EXIT_CODE = 255
_PATH = r"/hooks/{job:[a-z0-9]{1,32}}/{secret:[0-9a-f]{32}}{signal:(/(start|fail|log|[0-9]{1,9})?)?}"


def ping_routes(scheduler: Scheduler) -> list[web.RouteDef]:
    async def ping(request: web.Request) -> web.Response:
        try:
            await _take(scheduler, request)
        except Rejected as error:
            return web.Response(status=error.status, text=str(error))
        except WriteFailed as error:
            return web.Response(status=503, text=f"The ping was not stored: {error}. Send it again.")
        return web.Response(text="OK", headers={"Cache-Control": "no-store"})

    return [web.get(_PATH, ping), web.post(_PATH, ping), web.put(_PATH, ping)]


async def _take(scheduler: Scheduler, request: web.Request) -> None:
    await _pinged(scheduler.store.read, request)
    signal = request.match_info["signal"].strip("/")
    if signal.isdigit() and int(signal) > MAX_EXIT_CODE:
        raise Rejected(400, f"An exit code is from 0 to {MAX_EXIT_CODE}.")
    log = bytearray()
    await stream_body(request, READ_MEGABYTES, _keeping_the_end(log))
    async with scheduler.transaction() as transaction:
        taken = await receive(transaction, await _pinged(transaction.db, request), signal, as_text(log))
    if not taken:
        raise Rejected(429, f"Over {PINGS_A_MINUTE} pings came in a minute. Send fewer.")


def _keeping_the_end(log: bytearray) -> Callable[[bytes], None]:
    def take(chunk: bytes) -> None:
        log.extend(chunk)
        del log[: -4 * LOG_CHARS]

    return take


async def _pinged(db: Database, request: web.Request) -> Job:
    job = await db.jobs.get(request.match_info["job"])
    if job and job.removed_at is None and job.kind.traits.awaits_pings:
        secret = await db.webhook_secrets.get(job.id)
        if hmac.compare_digest(secret, request.match_info["secret"]):
            return job
    raise Rejected(404, "No job listens at this address.")
