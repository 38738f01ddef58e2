"""One command's view of the world: who asks, what they may see, and its one transaction."""

import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import dataclass, field
from itertools import islice

from commands.core.doors import DoorHealth, Reload
from commands.core.reply import Caller
from scheduler.engine.tick import Scheduler
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.message import Message
from scheduler.model.run import Place
from scheduler.pacing import paced
from scheduler.settings import Settings
from scheduler.store.database import Database
from scheduler.store.queries.staged import Row, Staged

STAGED_AT_ONCE = 200


@dataclass(slots=True, kw_only=True)
class Context:
    scheduler: Scheduler
    caller: Caller
    doors: Mapping[str, Callable[[], DoorHealth]]
    stack: AsyncExitStack
    place: Place
    read_config: Callable[[], Awaitable[Reload]] | None = None
    about: Message | None = None  # the message that this command replies to
    confirmed: bool = False  # its user has agreed to it as an offer
    effects: list[Callable[[], None]] = field(default_factory=list)
    _transaction: Transaction | None = None

    async def write(self, *, wake: bool = True) -> Transaction:
        """Begins the transaction, which commits with the reply. Do what is slow, such as the network, first."""
        if self._transaction is None:
            self._transaction = await self.stack.enter_async_context(self.scheduler.transaction(wake=wake))
        return self._transaction

    async def stage(self, rows: Iterable[Row]) -> str:
        """Hands the writer rows that the transaction will need, and returns the name of their batch."""
        batch = secrets.token_hex(4)

        async def drop() -> None:
            async with staging() as staged:
                await staged.drop(batch)

        def staging() -> AbstractAsyncContextManager[Staged]:
            return nullcontext(begun.db.staged) if begun else self.scheduler.store.staging()

        begun = self._transaction
        left, any_added = iter(rows), False
        while some := [row async for row in paced(islice(left, STAGED_AT_ONCE))]:
            if not any_added:
                self.stack.push_async_callback(drop)
                any_added = True
            async with staging() as staged:
                await staged.add(batch, some)
        return batch

    def after_commit(self, effect: Callable[[], None]) -> None:
        """For an effect outside the store. It is had only if the command is neither refused nor rolled back."""
        self.effects.append(effect)

    @property
    def db(self) -> Database:
        return self._transaction.db if self._transaction else self.scheduler.store.browse

    @property
    def now(self) -> float:
        return self._transaction.now if self._transaction else self.scheduler.clock.now()

    @property
    def typed_at(self) -> float:
        """What `in 20m` counts from. A homeserver's clock may be ahead of ours."""
        return min(self.caller.sent_at or self.now, self.now)

    @property
    def settings(self) -> Settings:
        return self.scheduler.settings

    @property
    def operator(self) -> bool:
        return self.settings.is_operator(self.caller.user)

    @property
    def only_owner(self) -> str | None:
        """Whose jobs the caller sees; None is everyone's."""
        return None if self.operator else self.caller.user

    def may_see(self, job: Job) -> bool:
        if (workspaces := self.caller.workspaces) is not None:
            return job.options.workspace in workspaces
        return self.operator or job.owner == self.caller.user

    async def zone(self) -> str:
        return (await self.db.preferences.get(self.caller.user)).tz or self.settings.timezone
