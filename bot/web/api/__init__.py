"""Everything on the listener that is for programs: the API, webhooks, and what a monitor reads."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from importlib import import_module

from aiohttp import web

import bot.web.api.handlers  # noqa: F401 (registers them)
from bot.web.api.door import Door, error
from bot.web.api.openapi import document
from bot.web.api.operation import OPERATIONS, Operation
from bot.web.pings import ping_routes
from bot.web.webhooks import hook_routes
from commands.core.entry import Core


def routes(core: Core, healthy: Callable[[], bool]) -> list[web.RouteDef]:
    door, scheduler = Door(core), core.scheduler

    async def openapi(_: web.Request) -> web.Response:
        return await door.if_off() or web.json_response(document(scheduler.settings.public_url))

    async def unknown(_: web.Request) -> web.Response:
        return await door.if_off() or error("not_found", "There is no such path. See `/api/openapi.json`")

    async def metrics(request: web.Request) -> web.Response:
        if refusal := await door.if_stranger(request):
            return refusal
        # Most bots are never scraped, and are spared the import. On the loop it would hold up the tick.
        monitoring = await asyncio.to_thread(import_module, "bot.web.monitoring")
        response: web.Response = await monitoring.metrics(scheduler.store.browse, healthy)
        return response

    async def health(_: web.Request) -> web.Response:
        well = healthy()
        return web.json_response({"status": "ok" if well else "unhealthy"}, status=200 if well else 503)

    paths: dict[str, dict[str, Operation]] = defaultdict(dict)
    for operation in OPERATIONS:
        paths[operation.path][operation.method] = operation
    return [
        *(web.route("*", path, partial(door.serve, methods)) for path, methods in paths.items()),
        web.get("/api/openapi.json", openapi),
        web.route("*", "/api", unknown),
        web.route("*", r"/api/{rest:[\s\S]*}", unknown),
        web.get("/metrics", metrics),
        web.get("/healthz", health),
        *hook_routes(scheduler),
        *ping_routes(scheduler),
    ]
