"""The one source of time, so that tests can put another in its place."""

import asyncio
import time
from contextlib import suppress


class Clock:
    def now(self) -> float:
        return time.time()

    def timer(self) -> float:
        """The seconds that `wait` counts. They stand still while the machine sleeps, and are never set."""
        return time.monotonic()

    async def wait(self, event: asyncio.Event, seconds: float) -> None:
        """Returns when the event is set or the time has passed, whichever is first."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()

    async def sleep(self, seconds: float) -> None:
        await self.wait(asyncio.Event(), seconds)
