"""The one web site of a run. It serves the current job's sources, and notes what is requested."""

import socket
from contextlib import asynccontextmanager, contextmanager

from aiohttp import web

from benchmarks.jobs.sources import failing, plain

# The same from run to run where they are free, since an address is part of a task's words.
PORT, DEAD_PORT = 8640, 8641


class Site:
    def __init__(self, address, dead_address):
        self._addresses = {"{site}": address, "{dead}": dead_address}
        self._served = {}
        self.requested = []

    def fill_in(self, text):
        for placeholder, address in self._addresses.items():
            text = text.replace(placeholder, address)
        return text

    def show(self, served, effects=()):
        self._served, self.requested = dict.fromkeys(effects, plain("OK")) | dict(served), []

    async def answer(self, request):
        self.requested.append(request.path)
        source = self._served.get(request.path) or failing(404, "Not Found")
        return web.Response(text=source.body, content_type=source.content_type, status=source.status)


@contextmanager
def _bound(port, *, reuse):
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
        try:
            held.bind(("127.0.0.1", port))
        except OSError:
            held.bind(("127.0.0.1", 0))
        yield held


def _address(held):
    return f"http://127.0.0.1:{held.getsockname()[1]}"


@asynccontextmanager
async def open_site(port=PORT, dead_port=DEAD_PORT):
    # The dead port is held and never listened on, so that nothing else can answer there.
    with _bound(port, reuse=True) as live, _bound(dead_port, reuse=False) as dead:
        site, app = Site(_address(live), _address(dead)), web.Application()
        app.router.add_route("*", "/{path:.*}", site.answer)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.SockSite(runner, live).start()
            yield site
        finally:
            await runner.cleanup()
