"""A reverse proxy between the bot and Synapse, which tells when a request is at its most delicate."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from yarl import URL


class Tap:
    def __init__(self, homeserver_url):
        self._target = homeserver_url
        self._trap = None

    async def __aenter__(self):
        self._http = aiohttp.ClientSession()
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._forward)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        await self._http.close()

    @asynccontextmanager
    async def watching(self, in_path, in_answer=b"", *, withhold=False):
        """Gives an event that is set once Synapse has answered such a request.

        With `withhold` the bot never gets that answer: when the block ends, it gets a 502.
        """
        sprung, released = asyncio.Event(), asyncio.Event()
        self._trap = (in_path, in_answer, sprung, released if withhold else None)
        try:
            yield sprung
        finally:
            self._trap = None
            released.set()

    async def _forward(self, request):
        url = URL(self._target + request.raw_path, encoded=True)
        headers = {name: request.headers[name] for name in ("Authorization",) if name in request.headers}
        try:
            body = await request.read()
            async with self._http.request(request.method, url, data=body, headers=headers) as response:
                answer = await response.read()
        except (aiohttp.ClientError, ConnectionError):
            return web.Response(status=502)
        if self._trap and response.ok:
            in_path, in_answer, sprung, released = self._trap
            if in_path in request.path and in_answer in answer:
                sprung.set()
                if released:
                    await released.wait()
                    return web.Response(status=502)
        return web.Response(status=response.status, body=answer, content_type="application/json")
