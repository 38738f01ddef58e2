"""Asking for what no option gave."""

import os
import signal
import sys
from collections.abc import Awaitable, Callable
from getpass import getpass
from typing import TypeVar

from bot.problem import Problem

T = TypeVar("T")


class NoAnswer(Problem):
    pass


def ask(question: str, option: str, *, secret: bool = False) -> str:
    """`option` is the one that would have given the answer."""
    # While it waits here the event loop cannot act on Ctrl-C.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if secret and sys.stdin.isatty():
            return getpass(f"{question}: ")
        answer = input(f"{question}: ")
        return answer if secret else answer.strip()
    except EOFError:
        print()
        raise NoAnswer(f"That needs an answer. Give it with {option}.") from None
    finally:
        signal.signal(signal.SIGINT, handler)


def require_variable(variable: str, option: str) -> None:
    if not os.environ.get(variable):
        raise Problem(f"{option} takes the name of a variable that is set, and this is not one.")


async def insist(step: Callable[[], Awaitable[T]], *, given: bool) -> T:
    """Repeats a step after a typed answer that was wrong. An option that is wrong would stay so."""
    while True:
        try:
            return await step()
        except Problem as problem:
            if given or isinstance(problem, NoAnswer) or not sys.stdin.isatty():
                raise
            print(problem, file=sys.stderr)
