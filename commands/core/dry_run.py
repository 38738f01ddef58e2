"""Finding out what a change would do, by making it and taking it back."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import TypeVar

from commands.core.context import Context

T = TypeVar("T")


class _RollBack(Exception):
    pass


async def dry_run(context: Context, work: Callable[[Context], Awaitable[T]]) -> T:
    """Every real check runs, and nothing is kept. Call it before the command's own transaction begins."""
    with suppress(_RollBack):
        async with AsyncExitStack() as stack:
            result = await work(replace(context, stack=stack, effects=[]))
            raise _RollBack
    return result
