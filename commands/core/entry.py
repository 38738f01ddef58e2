"""The one entry for every door. A command has its whole effect, or none."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import replace

import commands.handlers  # noqa: F401 (registers them)
from commands.core.context import Context
from commands.core.doors import DoorHealth, Reload
from commands.core.registry import dispatch
from commands.core.reply import Caller, Reply
from commands.core.verdict import halt, judge
from commands.grammar import parse
from scheduler.engine.tick import Scheduler
from scheduler.engine.transaction import Transaction
from scheduler.model.refusal import Refusal
from scheduler.model.run import Place
from scheduler.model.verdict import Verdict
from scheduler.store.database import WriteFailed

log = logging.getLogger(__name__)
Work = Callable[[Context], Awaitable[Reply]]
Record = Callable[[Transaction, Reply], Awaitable[None]]


class Core:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.doors: dict[str, Callable[[], DoorHealth]] = {}
        self.read_config: Callable[[], Awaitable[Reload]] | None = None

    def healthy(self) -> bool:
        """What `/healthz` and the metrics report: that the verdict is not `stopped`."""
        return not halt(self.scheduler, self.doors)

    async def verdict(self, user: str | None = None) -> Verdict:
        """As that user is told it, or else the first operator."""
        return await judge(self.scheduler, self.doors, user or self.scheduler.settings.first_operator)

    async def say(self, text: str, caller: Caller) -> Reply:
        return await self.answer(caller, lambda context: dispatch(context, parse(text)))

    async def answer(self, caller: Caller, work: Work) -> Reply:
        """For a door whose caller waits for the reply."""
        try:
            reply = await self.perform(caller, work)
        except WriteFailed as error:
            problem = f"Nothing was changed: {error}. {error.step}"
            return Reply.refusing(Refusal("overloaded", problem))
        return await reply.completed() if reply.completed else reply

    async def perform(self, caller: Caller, work: Work, record: Record | None = None) -> Reply:
        """Does the work in one transaction, of which `record` is a part whether it is done or refused."""
        try:
            async with AsyncExitStack() as stack:
                place = Place(caller.user, caller.room)
                context = Context(
                    scheduler=self.scheduler,
                    caller=caller,
                    doors=self.doors,
                    stack=stack,
                    place=place,
                    read_config=self.read_config,
                )
                reply = await work(context)
                if record:
                    await record(await context.write(wake=False), reply)
            for effect in context.effects:
                effect()
            return reply
        except WriteFailed:
            raise
        except Refusal as refusal:
            reply = Reply.refusing(refusal)
        except Exception:
            log.exception("a command failed")
            reply = Reply.refusing(
                Refusal("failed", "Nothing was changed: Nightbell hit a fault. Its log has more.")
            )
        # What a refusal quotes may not even be valid Unicode.
        reply = replace(reply, text=reply.text.encode(errors="replace").decode())
        if record:
            async with self.scheduler.transaction(wake=False) as transaction:
                await record(transaction, reply)
        return reply
