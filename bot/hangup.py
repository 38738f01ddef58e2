"""SIGHUP asks for a reload."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot.markdown import to_plain
from commands.core.entry import Core
from commands.core.reply import Caller
from scheduler.model.message import Message, Purpose
from scheduler.store.database import WriteFailed

log = logging.getLogger(__name__)


class Hangups:
    """Make it first: until then the signal ends the process."""

    def __init__(self) -> None:
        self._came = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._came.set)

    async def serve(self, reload: Callable[[], Awaitable[None]]) -> None:
        while await self._came.wait():
            self._came.clear()
            await reload()


async def reload_bot(core: Core) -> None:
    """A signal has nobody to answer to, so an operator is told of what needs them."""
    reply = await core.say("reload", Caller(user=core.scheduler.settings.first_operator))
    if reply.refused:
        log.error("the reload failed: %s", to_plain(reply.text))
    elif not (reply.data["reload"]["need_restart"] or reply.data["reload"]["stranded"]):
        return
    with suppress(WriteFailed):
        async with core.scheduler.transaction() as transaction:
            body = f"⚠️ The config could not be reloaded. {reply.text}" if reply.refused else reply.text
            user = transaction.settings.first_operator
            await transaction.outbox.post(Message(purpose=Purpose.ALERT, user=user, body=body))
