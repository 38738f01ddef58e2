"""Going through thousands of things on the event loop, without holding up the tick."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")
# A step of the tick needs some thirty turns of the loop, and waits this long for each.
_TURN_SECONDS = 0.0003


async def paced(things: Iterable[T]) -> AsyncIterator[T]:
    began = time.perf_counter()
    for thing in things:
        yield thing
        if time.perf_counter() - began > _TURN_SECONDS:
            await asyncio.sleep(0)
            began = time.perf_counter()
