"""Waiting longer after each failure."""

import asyncio
from contextlib import suppress


class Backoff:
    def __init__(self, longest: float = 30) -> None:
        self._longest = longest
        self._next = 0.25

    async def wait(self, sooner: asyncio.Event | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._next):
                await (sooner or asyncio.Event()).wait()
        self._next = min(self._next * 2, self._longest)
