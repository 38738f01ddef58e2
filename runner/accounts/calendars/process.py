"""Reads calendars for the bot itself, in a process of its own: parsing one can take seconds of pure Python."""

import asyncio
import os
import pickle
import signal
import sys

from runner.accounts.calendars.event import Events
from runner.config import CalendarAccount
from runner.local.apart import run_apart
from runner.run import Failure

TIME_LIMIT = 130  # to fetch and to parse, each of which has a limit of its own


async def read_apart(account: CalendarAccount, start: float, end: float, tz: str) -> Events:
    process = await run_apart(__name__, given=pickle.dumps((account, start, end, tz)))
    answer: Events | str = "Its reader was ended before it had an answer."
    if process.returncode == 0:
        answer = pickle.loads(process.stdout)
    if isinstance(answer, str):
        raise Failure(answer)
    return answer


async def _answer() -> None:
    from runner.accounts.calendars.reading import read_events
    from runner.reports import explain

    answer: Events | str
    try:
        answer = await read_events(*pickle.load(sys.stdin.buffer))
    except Exception as error:
        answer = explain(error)
    sys.stdout.buffer.write(pickle.dumps(answer))
    sys.stdout.buffer.flush()
    os._exit(0)  # a thread may still be parsing


if __name__ == "__main__":
    signal.alarm(TIME_LIMIT)
    asyncio.run(_answer())
