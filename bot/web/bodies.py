"""Reading a request's body within limits of size and time."""

import asyncio

from aiohttp import web
from aiohttp.http import HttpProcessingError

READ_SECONDS = 30


class Rejected(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


async def read_body(request: web.Request, megabytes: int) -> bytes:
    limit = megabytes << 20
    too_large = Rejected(413, f"The body is over the limit of {megabytes} MB.")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        async with asyncio.timeout(READ_SECONDS):
            await request.content.readexactly(limit + 1)
    except asyncio.IncompleteReadError as whole:
        return whole.partial
    except (TimeoutError, ConnectionError, web.RequestPayloadError, HttpProcessingError):
        raise Rejected(400, "The body did not arrive whole. Send it again.") from None
    raise too_large
