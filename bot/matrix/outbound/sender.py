"""Emptying the outbox: the pressing messages first, and no room waiting for another."""

import asyncio
import logging
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass

from bot.matrix.client.backoff import Backoff
from bot.matrix.client.session import Client
from bot.matrix.crypto.trust import Standing
from bot.matrix.errors import Away, Refused
from bot.matrix.outbound.addresses import Addresses
from bot.matrix.outbound.delivery import Courier, NoReader
from bot.matrix.outbound.progress import Progress
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Delivery, Message, Purpose
from scheduler.notifications.backlog import BACKLOG_SECONDS, in_sending_order, to_bundle
from scheduler.notifications.words import code, duration, escape
from scheduler.store.database import WriteFailed
from scheduler.store.queries.facts import Fact

log = logging.getLogger(__name__)

ADVISED = Fact[str]("matrix_advised", str, "")  # the identity for which the user was told that messages wait
ADVICE_AFTER_SECONDS = 5.0  # an app that is being set up signs its device within this
STUCK_AFTER_SECONDS = 300


@dataclass(slots=True)
class _Turn:
    """A lane's messages, in the order in which they are being sent."""

    messages: list[Message]
    ends_at: float  # then what is left is put in order again
    stuck_at: float | None = None
    stuck_on: str = ""  # markdown


class Sender:
    def __init__(
        self, client: Client, addresses: Addresses, courier: Courier, progress: Progress, scheduler: Scheduler
    ) -> None:
        self._client, self._addresses, self._courier, self._progress = client, addresses, courier, progress
        self._scheduler, self._store = scheduler, scheduler.store
        self._lanes: dict[asyncio.Task[None], _Turn] = {}

    @property
    def trouble(self) -> str:
        """Why messages have waited for long, although the homeserver answers."""
        now = self._scheduler.clock.now()
        for task, turn in self._lanes.items():
            if not task.done() and (waited := now - (turn.stuck_at or now)) >= STUCK_AFTER_SECONDS:
                return f"messages have waited for {duration(waited)}: {turn.stuck_on}"
        return ""

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                await self._client.until(lambda: self._client.online)
                self._store.posted.clear()
                for messages in await self._bundled(await self._unclaimed()):
                    turn = _Turn(in_sending_order(messages), self._scheduler.clock.now() + BACKLOG_SECONDS)
                    task = tasks.create_task(self._send_in_order(turn))
                    task.add_done_callback(lambda _: self._store.posted.set())
                    self._lanes[task] = turn
                await self._store.posted.wait()

    async def _unclaimed(self) -> list[list[Message]]:
        """The pending messages of each lane that is not at work. One that is, and has more, ends its turn."""
        # Lanes are let go before the reading, so that nothing they sent can be read as pending.
        self._lanes = {task: turn for task, turn in self._lanes.items() if not task.done()}
        claimed = {message.id: turn for turn in self._lanes.values() for message in turn.messages}
        lanes: dict[tuple[str, bool], list[Message]] = defaultdict(list)
        for message in await self._store.read.messages.in_state(Delivery.PENDING):
            # A refusal must pass the messages that wait for the very thing that it asks for.
            lanes[self._addresses.lane(message), message.in_the_clear].append(message)
        free = []
        for messages in lanes.values():
            turns = [claimed[one.id] for one in messages if one.id in claimed]
            if not turns:
                free.append(messages)
            elif len(turns) < len(messages):
                for turn in turns:
                    turn.ends_at = 0
        return free

    async def _bundled(self, lanes: list[list[Message]]) -> list[list[Message]]:
        now = self._scheduler.clock.now()
        if groups := [group for messages in lanes for group in to_bundle(messages, now)]:
            with suppress(WriteFailed):
                async with self._scheduler.transaction(wake=False) as transaction:
                    for group in groups:
                        await transaction.outbox.bundle_backlog(group)
            return await self._unclaimed()
        return lanes

    async def _send_in_order(self, turn: _Turn) -> None:
        messages, backoff, stuck_since = deque(turn.messages), Backoff(), None
        while messages and self._client.online:
            change, now = self._client.change, asyncio.get_running_loop().time()
            try:
                await self._send(messages[0], advise=now - (stuck_since or now) >= ADVICE_AFTER_SECONDS)
            except (Away, WriteFailed) as error:
                if stuck_since is None:
                    log.warning("Message %s waits: %s", messages[0].id, error)
                    turn.stuck_at = self._scheduler.clock.now()
                stuck_since, turn.stuck_on = stuck_since or now, escape(str(error))
                await backoff.wait(change)
            else:
                messages.popleft()
                backoff, stuck_since, turn.stuck_at = Backoff(), None, None
                self._progress.wake()
                if self._scheduler.clock.now() >= turn.ends_at:
                    return

    async def _send(self, listed: Message, *, advise: bool) -> None:
        message = listed if listed.damaged else await self._store.read.messages.get(listed.id)
        if not message or message.state is not Delivery.PENDING:
            return
        if message.damaged:
            async with self._scheduler.transaction() as transaction:
                await transaction.outbox.set_aside(message)
            return
        if not message.named_room and not self._scheduler.settings.is_listed(message.user):
            await self._give_up(message, "its user is no longer an operator or a guest")
            return
        try:
            await self._courier.deliver(message)
        except NoReader as wait:
            if advise and wait.standing.pinned:
                await self._advise(wait.standing)
            raise
        except Refused as refusal:
            await self._give_up(message, str(refusal))
        except (Away, WriteFailed):
            raise
        except Exception as error:
            log.exception("Failed on message %s", message.id)
            await self._give_up(message, f"an internal error ({type(error).__name__})")

    async def _advise(self, standing: Standing) -> None:
        user, about = standing.user, f"{standing.pinned} {standing.published.identity}"
        async with self._scheduler.transaction() as transaction:
            if await transaction.db.facts.get(ADVISED, user) != about:
                await transaction.db.facts.set(ADVISED, about, user)
                # As a reply, since quiet hours would bundle it, and a bundle is encrypted.
                await transaction.outbox.post(
                    Message(purpose=Purpose.REPLY, user=user, body=standing.advice.text, in_the_clear=True)
                )

    async def _give_up(self, message: Message, reason: str) -> None:
        log.warning("Message %s was refused: %s", message.id, reason)
        operator, user = self._scheduler.settings.first_operator, self._addresses.user_of(message)
        place = message.room if message.room and message.named_room else user
        step = f"Read it with: `report {message.run_id}`" if message.run_id else "See: `status`"
        kind = f"{'An' if message.purpose is Purpose.ALERT else 'A'} {message.purpose}"
        body = f"⚠️ {kind} for {code(place)} was not delivered: {code(reason)}. {step}"
        async with self._scheduler.transaction() as transaction:
            await transaction.db.messages.refuse(message.id, reason)
            if (user, message.room) != (operator, None):  # else the alert would be refused in its turn
                await transaction.outbox.post(Message(purpose=Purpose.ALERT, user=operator, body=body))
