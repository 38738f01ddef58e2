"""From an HTTP request to an operation, and from its reply back."""

import asyncio
import hashlib
import json
import re
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from aiohttp import web
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from bot.web.api.models import Jobs
from bot.web.api.operation import Operation
from bot.web.bodies import Rejected, read_body
from commands.access.tokens import caller_with, token_hash
from commands.core.context import Context
from commands.core.entry import Core, Work
from commands.core.reply import Reply
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code
from scheduler.pacing import paced

MAX_MEGABYTES = 1
KEY_PATTERN = "^[ -~]{0,200}$"
RETRY_SECONDS = 30
STATUSES = {
    "invalid": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "limit": 409,
    "failed": 500,
    "overloaded": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}


async def _as_json(model: type[BaseModel], data: dict[str, Any]) -> str:
    if model is not Jobs:
        return model.model_validate(data).model_dump_json()
    # In one call, thousands of them would hold up the tick.
    jobs = [to_json(job).decode() async for job in paced(data["jobs"])]
    return f'{{"jobs":[{",".join(jobs)}]}}'


def error(kind: str, message: str, status: int | None = None) -> web.Response:
    status = status or STATUSES[kind]
    body = {"error": {"code": kind, "message": message}}
    return web.json_response(body, status=status, headers=_HEADERS.get(status))


def bearer(request: web.Request) -> str:
    """The hash of the request's token."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return token_hash(secret.strip() if scheme.lower() == "bearer" else "")


class Door:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._tokens = core.scheduler.store.read.tokens
        self._keys_in_use: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def if_off(self) -> web.Response | None:
        if await self._tokens.all():
            return None
        return error("not_found", "The API is off until it has a token. See `nightbell token --help`")

    async def if_stranger(self, request: web.Request) -> web.Response | None:
        return None if await self._tokens.get(bearer(request)) else await self._turn_away()

    async def _turn_away(self) -> web.Response:
        advice = "Send `Authorization: Bearer TOKEN`, with a token that `nightbell token list` still names."
        return await self.if_off() or error("unauthorized", advice)

    async def serve(self, methods: dict[str, Operation], request: web.Request) -> web.Response:
        if (token := await self._tokens.get(bearer(request))) is None:
            return await self._turn_away()
        if (operation := methods.get(request.method)) is None:
            response = error("invalid", f"This path takes {', '.join(methods)}.", 405)
            response.headers["Allow"] = ", ".join(methods)
            return response
        try:
            body = await read_body(request, MAX_MEGABYTES)
            work = partial(_work, operation, _arguments(operation, request, body))
        except Rejected as rejected:
            return error("invalid", str(rejected), rejected.status)
        caller = caller_with(token, self._core.scheduler.settings)
        if operation.keyed and (key := request.headers.get("Idempotency-Key")):
            if not re.fullmatch(KEY_PATTERN, key):
                return error("invalid", "`Idempotency-Key` is at most 200 printable ASCII characters.")
            key, call = f"api:{bearer(request)}:{key}", request.path.encode(errors="replace") + b"\0" + body
            async with self._keys_in_use.setdefault(key, asyncio.Lock()):
                reply = await self._core.answer(
                    caller, partial(_once, key, hashlib.sha256(call).hexdigest(), work)
                )
        else:
            reply = await self._core.answer(caller, work)
        if reply.refused:
            return error(reply.data["error"]["code"], reply.text)
        answer = await _as_json(operation.answer, reply.data)
        return web.json_response(text=answer, status=operation.status, headers={"Cache-Control": "no-store"})


async def _work(operation: Operation, arguments: dict[str, Any], context: Context) -> Reply:
    reply = await operation.handler(context, **arguments)
    # A program is not kept waiting for a watch's first look, but it is for the end of a run that it stops.
    return reply if operation.path.endswith("/cancel") else replace(reply, completed=None)


async def _once(key: str, call: str, work: Work, context: Context) -> Reply:
    """The first answer to a key is committed with its effect, and given again. A refusal is not kept."""
    if stored := await context.db.receipts.get(key):
        first_call, data = json.loads(stored)
        if first_call != call:
            raise Refusal("conflict", "That `Idempotency-Key` was used for another request. Send a new key.")
        return Reply("", data)
    reply = await work(context)
    transaction = await context.write()
    await transaction.db.receipts.put(
        key, transaction.now, json.dumps([call, reply.data | {"webhook": None}])
    )
    return reply


def _arguments(operation: Operation, request: web.Request, body: bytes) -> dict[str, Any]:
    arguments: dict[str, str | BaseModel] = dict(request.match_info)
    if operation.takes_payload:
        arguments["payload"] = body.decode("utf-8-sig", errors="replace")
    try:
        if operation.body:
            arguments["body"] = operation.body.model_validate_json(
                body.removeprefix(b"\xef\xbb\xbf") or b"{}"
            )
        if operation.query:
            arguments["query"] = operation.query.model_validate(dict(request.query))
    except ValidationError as invalid:
        faults = invalid.errors()[:3]
        places = [code(".".join(map(str, fault["loc"][:2]))[:100] or "body") for fault in faults]
        told = " ".join(f"{place}: {fault['msg']}." for place, fault in zip(places, faults, strict=True))
        raise Rejected(400, f"{told} See `/api/openapi.json`") from None
    return arguments
