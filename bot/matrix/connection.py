"""The Matrix door: one connection, kept up, with an inbox and a sender on it."""

import asyncio
import logging
from contextlib import suppress

from bot.matrix.client.api import path
from bot.matrix.client.backoff import Backoff
from bot.matrix.client.login import log_in, secret_of
from bot.matrix.client.session import Client
from bot.matrix.config import MatrixConfig
from bot.matrix.crypto import files
from bot.matrix.crypto.trust import Trust
from bot.matrix.errors import Away, LoggedOut, MatrixError, Refused
from bot.matrix.inbound.inbox import Inbox
from bot.matrix.inbound.listener import Listener
from bot.matrix.outbound.addresses import Addresses
from bot.matrix.outbound.delivery import Courier
from bot.matrix.outbound.progress import Progress
from bot.matrix.outbound.sender import Sender
from commands.chat.events import Chat
from commands.core.doors import DoorHealth
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Message, Purpose
from scheduler.store.database import WriteFailed

log = logging.getLogger(__name__)

GREETING = (
    "Nightbell is ready. Reports and alerts will come here.\n"
    "Try: `remind in 1m: It works`\n"
    "For everything else: `help`"
)
_UNSIGNED = "its device is not cross-signed, so some apps will not talk to it"
_NEEDS_PASSWORD = "The account has an identity already: give the bot a password to replace it"
_APPROVAL_SECONDS = 30  # between tries. An approval lapses after some minutes.
_START_SECONDS = 5


class MatrixDoor:
    def __init__(self, config: MatrixConfig, scheduler: Scheduler, chat: Chat) -> None:
        self._config, self._scheduler = config, scheduler
        folder = scheduler.settings.runner.data_dir / files.FOLDER
        client = self._client = Client(config.homeserver, config.user, folder)
        trust = self._trust = Trust(client, scheduler)
        self._inbox = Inbox(client, scheduler, Listener(client, trust, scheduler, chat))
        self._addresses = Addresses(client, trust, scheduler)
        courier = Courier(client, trust, self._addresses, scheduler)
        self._progress = Progress(client, courier, scheduler)
        self._sender = Sender(client, self._addresses, courier, self._progress, scheduler)
        self._trouble = "connecting"

    @property
    def healthy(self) -> bool:
        return self._client.online

    def health(self) -> DoorHealth:
        if not self.healthy:
            return DoorHealth(f"not connected: {self._trouble}", connected=False, troubled=True)
        if changed := min(self._trust.changed, default=None):
            text = f"the identity of {changed} has changed. If that is right: `nightbell trust {changed}`"
            return DoorHealth(text, troubled=True)
        if trouble := self._sender.trouble or ("" if self._client.cross_signed else self._unsigned()):
            return DoorHealth(trouble, troubled=True)
        return DoorHealth(f"connected as {self._config.user}")

    def look_again(self) -> None:
        """The config's users may have changed."""
        self._client.announce_change()

    async def trust(self, user: str) -> str:
        return await self._trust.accept(user.strip())

    async def start(self) -> None:
        """Raises MatrixError if the login is refused, but not if the homeserver is away."""
        try:
            with suppress(Away, TimeoutError):
                async with asyncio.timeout(_START_SECONDS):
                    await log_in(self._client.api, self._config, self._client.folder)
            await self._trust.load()
            await self._addresses.load()
            async with self._scheduler.store.transaction(wake=False) as db:
                if await self._inbox.open(db):
                    user, now = self._scheduler.settings.first_operator, self._scheduler.clock.now()
                    await db.messages.save(
                        Message(purpose=Purpose.REPLY, user=user, body=GREETING, created_at=now)
                    )
        except BaseException:
            await self.close()
            raise

    async def serve(self) -> None:
        """Until it is cancelled, or raises MatrixError because the bot can no longer log in."""
        loops = (
            self._stay_connected,
            self._await_approval,
            self._keep_house,
            self._inbox.serve,
            self._sender.serve,
            self._progress.serve,
        )
        try:
            async with asyncio.TaskGroup() as tasks:
                for loop in loops:
                    tasks.create_task(loop())
        except ExceptionGroup as errors:
            if not isinstance(first := errors.exceptions[0], MatrixError):
                raise
            self._trouble = str(first)
            raise first from None

    async def close(self) -> None:
        await self._client.close()

    async def _stay_connected(self) -> None:
        client, backoff, logged_in = self._client, Backoff(), False
        while True:
            try:
                if not logged_in:
                    device = await log_in(client.api, self._config, client.folder)
                    await client.set_up(device, secret_of(self._config, "password"))
                    logged_in = True
                    if not client.cross_signed:
                        log.warning("Matrix: %s", self._unsigned())
                self._inbox.put(await client.sync())
                if self._trouble:
                    log.info("Connected to %s as %s", self._config.homeserver, self._config.user)
                    self._trouble, backoff = "", Backoff()
            except (Away, Refused, OSError) as error:
                logged_in &= not isinstance(error, LoggedOut | Refused)
                if self._trouble != str(error):
                    log.warning("Not connected: %s", error)
                self._trouble = str(error)
                await backoff.wait()

    def _unsigned(self) -> str:
        approval = self._client.approval
        return f"{_UNSIGNED}. {approval.advice(self._config.user) if approval else _NEEDS_PASSWORD}"

    async def _await_approval(self) -> None:
        client = self._client
        while True:
            await client.until(lambda: client.online and client.approval)
            await asyncio.sleep(_APPROVAL_SECONDS)
            with suppress(Away, Refused, OSError):
                await client.sign_device(None)

    async def _keep_house(self) -> None:
        """Answers invitations, pins identities as they appear, and looks at who has entered a DM."""
        client, backoff = self._client, Backoff(longest=300)
        while True:
            await client.until(lambda: client.online)
            change = client.change
            chores = [self._answer(room, inviter) for room, inviter in client.invites.items()]
            chores.append(self._addresses.review())
            outcomes = await asyncio.gather(
                *chores,
                *map(self._trust.standing, self._scheduler.settings.chat_users),
                return_exceptions=True,
            )
            failures = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
            for failure in failures:
                if not isinstance(failure, MatrixError | WriteFailed):
                    raise failure
            if failures:
                await backoff.wait(change)
            else:
                backoff = Backoff(longest=300)
                await change.wait()

    async def _answer(self, room: str, inviter: str) -> None:
        client = self._client
        try:
            if inviter in self._scheduler.settings.chat_users:
                await client.join(room)
                log.info("Joined %s at the invitation of %s", room, inviter)
                return  # the sync that shows the room ends the invitation
            await client.api.post(path("rooms", room, "leave"), {})
            log.info("Declined an invitation from %s", inviter)
        except Refused as refusal:
            log.warning("Cannot answer the invitation from %s: %s", inviter, refusal)
        client.invites.pop(room, None)
        client.announce_change()
