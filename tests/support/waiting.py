"""Waiting for a condition, in place of sleeping for a guessed time."""

import asyncio
import inspect


async def until(condition, timeout=60):
    """Polls `condition`, plain or async, and returns its first true value."""
    async with asyncio.timeout(timeout):
        while True:
            value = condition()
            if inspect.isawaitable(value):
                value = await value
            if value:
                return value
            await asyncio.sleep(0.02)
