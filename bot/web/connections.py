"""Closing slow and surplus connections. Fires need file descriptors too."""

import asyncio
import resource
import socket
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler

MAX_CONNECTIONS = 256
HEADER_SECONDS = 30.0  # until a request's headers are whole
ANSWER_SECONDS = 300.0  # for the client to read an answer


class Connections:
    def __init__(self) -> None:
        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self.most = min(MAX_CONNECTIONS, descriptors // 4) if descriptors > 0 else MAX_CONNECTIONS
        self._deadlines: dict[asyncio.BaseTransport, asyncio.TimerHandle] = {}  # the longest waiting first
        self._requests: dict[asyncio.BaseTransport, web.Request] = {}  # those that a handler has

    async def listen(self, server: web.Server, host: str, port: int) -> asyncio.Server:
        # A whole backlog is accepted at once, and takes a few turns of the loop to be closed.
        return await asyncio.get_running_loop().create_server(
            lambda: _Watched(self, server()), host, port, backlog=max(1, self.most // 4)
        )

    @web.middleware
    async def handling(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if (transport := request.transport) is None or transport not in self._deadlines:
            return await handler(request)
        self._deadlines[transport].cancel()  # a body has a time limit of its own
        self._requests[transport] = request
        try:
            return await handler(request)
        finally:
            del self._requests[transport]
            if transport in self._deadlines:
                self._allow(transport, ANSWER_SECONDS)

    def opened(self, transport: asyncio.BaseTransport) -> None:
        """The one that has kept us waiting longest makes room, so that idlers cannot lock others out."""
        self._allow(transport, HEADER_SECONDS)
        if len(self._deadlines) > self.most:
            self._hang_up(next(filter(self._waits_for_client, self._deadlines)))

    def forget(self, transport: asyncio.BaseTransport) -> None:
        if deadline := self._deadlines.pop(transport, None):
            deadline.cancel()

    def _waits_for_client(self, transport: asyncio.BaseTransport) -> bool:
        return transport not in self._requests or not self._requests[transport].content.is_eof()

    def _allow(self, transport: asyncio.BaseTransport, seconds: float) -> None:
        self.forget(transport)
        self._deadlines[transport] = asyncio.get_running_loop().call_later(seconds, self._hang_up, transport)

    def _hang_up(self, transport: asyncio.BaseTransport) -> None:
        self.forget(transport)
        # Unlike closing, this also ends a `sendfile` that is under way.
        with suppress(OSError):
            transport.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


class _Watched(asyncio.Protocol):
    """aiohttp's protocol has no hook for a connection's beginning and end."""

    def __init__(self, connections: Connections, http: asyncio.Protocol) -> None:
        self._connections, self._http = connections, http

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport
        self._http.connection_made(transport)
        self._connections.opened(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.forget(self._transport)
        self._http.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._http.data_received(data)

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()
