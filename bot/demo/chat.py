"""The demo's prompt: a Matrix client for one encrypted room."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

from bot.cli.output import printable
from bot.demo.user import Received, UserClient
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Delivery, Purpose

PROMPT = "you> "
FAREWELLS = ("quit", "exit")
# When piped commands end, a first fire that is due within this time is waited for.
PATIENCE = 300
LONGEST_WAIT = 900
_POLL_SECONDS = 0.2


async def _lines() -> AsyncIterator[str]:
    """Standard input, read by a thread that does not hold up the end of the program."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[str | None] = asyncio.Queue()

    def read() -> None:
        # Not sys.stdin, whose lock Python wants when it shuts down.
        with suppress(RuntimeError), os.fdopen(os.dup(0), encoding="utf-8-sig", errors="replace") as stream:
            for line in stream:
                loop.call_soon_threadsafe(queue.put_nowait, line.strip())
            loop.call_soon_threadsafe(queue.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    while (line := await queue.get()) is not None and line.casefold() not in FAREWELLS:
        yield line


class Prompt:
    def __init__(self, client: UserClient, scheduler: Scheduler) -> None:
        self._client, self._scheduler = client, scheduler
        self._room = ""
        self._shown: set[str] = set()
        self._interactive = sys.stdin.isatty()

    async def converse(self) -> None:
        greeting = await self._client.receive()
        self._room = greeting.room
        self._show(greeting)
        async with asyncio.TaskGroup() as tasks:
            showing = tasks.create_task(self._show_messages())
            async for line in _lines():
                if line:
                    await self._send(line)
                self._ask()
            if not self._interactive:
                await self._wait_for_reports()
            showing.cancel()

    async def _send(self, line: str) -> None:
        if not self._interactive:
            print(f"{PROMPT}{printable(line)}", flush=True)
        event = await self._client.send(self._room, line)
        while not self._interactive and not await self._answered(event):
            await asyncio.sleep(_POLL_SECONDS)

    async def _wait_for_reports(self) -> None:
        try:
            async with asyncio.timeout(LONGEST_WAIT):
                while await self._more_to_come():
                    await asyncio.sleep(_POLL_SECONDS)
        except TimeoutError:
            print(
                f"Jobs are still busy after {LONGEST_WAIT // 60} minutes. The demo ends here.",
                file=sys.stderr,
            )

    def _ask(self) -> None:
        if self._interactive:
            print(f"\r{PROMPT}", end="", flush=True)

    async def _show_messages(self) -> None:
        while True:
            self._show(await self._client.receive())

    def _show(self, message: Received) -> None:
        self._shown.add(message.event)
        if not message.replaces:  # edits only count the seconds of a run
            text = printable(message.body).replace("\n", "\n     ")
            print("\r" * self._interactive + f"bot> {text}\n", flush=True)
            self._ask()

    async def _answered(self, event: str) -> bool:
        return await self._scheduler.store.read.receipts.get(event) is not None and await self._all_shown()

    async def _more_to_come(self) -> bool:
        """Looks in the order in which a fire moves: from its job to a run, and then to a message."""
        db, now = self._scheduler.store.read, self._scheduler.clock.now()
        if any(
            job.last_due is None and job.next_fire and job.next_fire < now + PATIENCE
            for job in await db.jobs.listed()
        ):
            return True
        if await db.runs.tickets():
            return True
        return not await self._all_shown()

    async def _all_shown(self) -> bool:
        messages = self._scheduler.store.read.messages
        _, gathering = await messages.first_release()
        if gathering or await messages.in_state(Delivery.PENDING, 1):
            return False
        for purpose in Purpose:
            for message in await messages.newest(Delivery.SENT, purpose, 1):
                if await messages.first_event(message.id) not in self._shown:
                    return False
        return True
