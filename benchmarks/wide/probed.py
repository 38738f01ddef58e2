"""`nightbell serve` with three more verbs on its socket: `chat`, `lateness` and `tidied`."""

import asyncio
import json
import secrets
import sys
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from bot import app
from bot.cli import main
from bot.matrix.inbound.file_text import as_text
from bot.matrix.outbound.content import texts
from commands.chat.events import Chat
from commands.core.reply import Heard, Reply
from scheduler.model.message import Delivery, Purpose
from scheduler.notifications.outbox import Outbox
from scheduler.upkeep import loop as upkeep

BEAT = 0.01
running, tidy, addressed = app.running, upkeep.tidy, Outbox._addressed


class Metronome:
    """Wakes the real tick all the time. It is late from when it was to be woken until its step is committed."""

    def __init__(self, scheduler):
        self._scheduler, self._step = scheduler, scheduler.step
        self._stepped, self._began, self._worst = asyncio.Event(), 0.0, 0.0
        self._beaten = asyncio.Event()
        scheduler.step = self._noted_step

    async def _noted_step(self):
        began = time.perf_counter()
        sleep = await self._step()
        self._began = began
        self._stepped.set()
        return sleep

    async def beat(self):
        while True:
            due = time.perf_counter() + BEAT
            await asyncio.sleep(BEAT)
            self._scheduler.store.changed.set()
            while self._began < due:
                self._stepped.clear()
                await self._stepped.wait()
            self._worst = max(self._worst, time.perf_counter() - due)
            self._beaten.set()

    async def worst(self, _):
        """Since it was last asked."""
        self._beaten.clear()
        await self._beaten.wait()
        worst, self._worst = self._worst, 0.0
        return Reply("", {"seconds": worst})


def as_with_matrix(outbox, message, quiet_until):
    """Without it nothing is held, and a draft needs a held reply to take the place of."""
    waits = message.purpose is Purpose.REPLY and message.state is Delivery.HELD
    return message if waits else addressed(outbox, message, quiet_until)


def chat_door(bot):
    """From a decrypted message to the events of its answer: all but the homeserver's share and the cipher's."""
    chat, store = Chat(bot.core), bot.scheduler.store
    bot.stack.push_async_callback(chat.close)

    async def last(purpose):
        return (await store.read.messages.newest(Delivery.KEPT, purpose, 1))[0]

    async def hear(order):
        user, text, file = json.loads(order)
        data = file and await asyncio.to_thread(Path(file).read_bytes)
        reply_to = None
        if text.startswith(("snooze", "done")):
            reminder = await last(Purpose.REMINDER)
            async with store.transaction() as db:
                await db.messages.note_event(reply_to := f"${reminder.id}", reminder.id, 0)
        event, began = f"${secrets.token_hex()}", time.perf_counter()
        attachment = await as_text(Path(file).name, data) if file else None
        heard = partial(Heard, event=event, user=user, room="!dm", sent_at=time.time())
        await chat.hear(heard(text=text, reply_to=reply_to, attachment=attachment))
        await asyncio.gather(*chat.drafter.tasks)
        answer = await last(Purpose.REPLY)
        await asyncio.to_thread(texts, answer.body)
        seconds = time.perf_counter() - began
        done = answer.offer is not None or await store.read.receipts.get(event) == "done"
        size = len(answer.body) + len(answer.attachment.text if answer.attachment else "")
        return Reply("", {"seconds": seconds, "done": done, "size": size, "start": answer.body[:300]})

    return hear


@asynccontextmanager
async def probed(*arguments):
    tidied = asyncio.get_running_loop().create_future()

    async def timed_tidy(scheduler):
        began = time.perf_counter()
        await tidy(scheduler)
        tidied.set_result(Reply("", {"seconds": time.perf_counter() - began}))

    upkeep.tidy = timed_tidy
    async with running(*arguments) as bot:
        metronome = Metronome(bot.scheduler)
        bot.start(metronome.beat())
        bot.actions.update(chat=chat_door(bot), lateness=metronome.worst, tidied=lambda _: tidied)
        yield bot


if __name__ == "__main__":
    app.running, Outbox._addressed = probed, as_with_matrix
    sys.exit(main(["serve"]))
