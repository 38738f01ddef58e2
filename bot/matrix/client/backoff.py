"""Waiting longer after each failure."""

import asyncio

from scheduler.engine.clock import Clock


class Backoff:
    def __init__(self, longest: float = 30) -> None:
        self._longest = longest
        self._next = 0.25

    async def wait(self, sooner: asyncio.Event | None = None) -> None:
        await Clock().wait(sooner or asyncio.Event(), self._next)
        self._next = min(self._next * 2, self._longest)
