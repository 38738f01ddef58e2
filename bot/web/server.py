"""Opens the listener, and mounts each door on it."""

import logging
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError
from yarl import URL

from bot.config.schema import Config, Http
from bot.problem import Problem
from bot.web import api
from bot.web.connections import Connections
from bot.web.pages.routes import Pages
from commands.core.entry import Core

SHUTDOWN_WAIT = 2
IDLE_SECONDS = 130  # between two requests; longer than proxies keep an idle connection
# On every answer. A page replaces the policy with one that also allows its own style and script.
GUARDS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow, noarchive",
}

log = logging.getLogger(__name__)
# A malformed request is its sender's fault, and aiohttp's error quotes it, link or token and all.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


@asynccontextmanager
async def listening(config: Config, core: Core, healthy: Callable[[], bool]) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        pages = Pages(core)
        stack.push_async_callback(pages.close)
        app = _application(config.http, [*api.routes(core, healthy), *pages.routes()])
        connections = Connections()
        app.middlewares.append(connections.handling)
        runner = web.AppRunner(
            app, access_log=None, logger=log, shutdown_timeout=SHUTDOWN_WAIT, keepalive_timeout=IDLE_SECONDS
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        assert runner.server
        try:
            server = await connections.listen(runner.server, config.http.host, config.http.port)
        except OSError as error:
            cause = (
                os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or str(error)
            )
            raise Problem(
                f"Nightbell cannot listen on {config.http.listen}: {cause.lower()}. "
                "Set another `listen` under [http] in the config."
            ) from None
        stack.callback(server.close)
        yield


def _application(http: Http, routes: list[web.RouteDef]) -> web.Application:
    app = web.Application()
    app.on_response_prepare.append(_guard)
    # A proxy may strip the public address's path, or pass it on.
    for prefix in dict.fromkeys([URL(http.url).path.rstrip("/"), ""]):
        app.add_routes(
            web.route(each.method, prefix + each.path, each.handler, **each.kwargs) for each in routes
        )
    return app


async def _guard(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in GUARDS.items():
        response.headers.setdefault(name, value)
    response.headers["Server"] = "Nightbell"
