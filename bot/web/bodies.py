"""Reading a request's body within limits of size and time."""

import asyncio
from collections.abc import Callable

from aiohttp import web
from aiohttp.http import HttpProcessingError

READ_SECONDS = 30


class Rejected(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


async def read_body(request: web.Request, megabytes: int) -> bytes:
    body = bytearray()
    await stream_body(request, megabytes, body.extend)
    return bytes(body)


async def stream_body(request: web.Request, megabytes: int, take: Callable[[bytes], None]) -> None:
    left = megabytes << 20
    too_large = Rejected(413, f"The body is over the limit of {megabytes} MB.")
    if (request.content_length or 0) > left:
        raise too_large
    try:
        async with asyncio.timeout(READ_SECONDS):
            async for chunk in request.content.iter_any():
                if (left := left - len(chunk)) < 0:
                    raise too_large
                take(chunk)
    except (TimeoutError, ConnectionError, web.RequestPayloadError, HttpProcessingError):
        raise Rejected(400, "The body did not arrive whole. Send it again.") from None
