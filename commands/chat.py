"""What a chat adds to commands: each event counts once, and replies, edits and reactions have meaning."""

from dataclasses import replace

from commands.context import Context
from commands.conversation import agreement, answer_question, follow_up, waiting_run
from commands.core import Core, Work
from commands.grammar import Request, parse
from commands.registry import dispatch
from commands.reply import Caller, Heard, Reply
from scheduler.ledger import Ledger
from scheduler.message import Message, Purpose
from scheduler.model import Place
from scheduler.refusal import Refusal

_DONE, _NOT_DONE = "done", "not done"


class Chat:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._read = core.scheduler.store.read

    async def hear(self, heard: Heard) -> None:
        await self._once(heard, lambda context: self._understand(context, heard))

    async def react(self, *, event: str, user: str, room: str, target: str, key: str) -> None:
        """Reactions often come unencrypted, so one can only answer what the bot put to that user."""
        message, agrees = await self._read.messages.sent_as(target), agreement(key)
        if message is None or agrees is None or message.user != user:
            return
        if message.offer is None and message.purpose is not Purpose.QUESTION:
            return

        async def work(context: Context) -> Reply:
            context.about = message
            if message.offer is not None:
                return await _take_offer(context, message, agrees)
            return await dispatch(context, Request("approve" if agrees else "deny"))

        now = self._core.scheduler.clock.now()
        await self._once(Heard(event=event, user=user, room=room, sent_at=now, thread=message.thread), work)

    async def decline(self, *, event: str, user: str, room: str, text: str) -> None:
        async def refuse(_: Context) -> Reply:
            raise Refusal("forbidden", text)

        await self._once(Heard(event=event, user=user, room=room, sent_at=0), refuse)

    async def _once(self, heard: Heard, work: Work) -> None:
        """The event's receipt, its effect and its reply are committed together."""
        if await self._read.receipts.get(heard.event):
            return

        async def record(ledger: Ledger, reply: Reply) -> None:
            done = not reply.refused and reply.offer is None
            await ledger.db.receipts.put(heard.event, ledger.now, _DONE if done else _NOT_DONE)
            if heard.replaces and done:
                await ledger.db.receipts.put(heard.replaces, ledger.now, _DONE)
            await ledger.outbox.post(_as_message(reply, heard))

        await self._core.perform(
            Caller(user=heard.user, room=heard.room, sent_at=heard.sent_at), work, record
        )

    async def _understand(self, context: Context, heard: Heard) -> Reply:
        if heard.replaces and await self._read.receipts.get(heard.replaces) == _DONE:
            raise Refusal(
                "conflict",
                "That message was carried out already, so editing it changes nothing. "
                "To change a job: `edit JOB daily 09:00` or `edit JOB: new task`",
            )
        context.place = Place(heard.user, heard.room, heard.replaces or heard.event, heard.thread)
        context.about = about = await self._replied_to(heard)
        if heard.attachment:
            return await dispatch(context, Request("import", body=heard.attachment.text))
        if (
            about
            and about.offer
            and about.user == heard.user
            and (agrees := agreement(heard.text)) is not None
        ):
            return await _take_offer(context, about, agrees)
        if about and (run := await waiting_run(context, about)):
            return await answer_question(context, run, heard.text)
        try:
            request = parse(heard.text)
        except Refusal:
            if about and about.run_id:
                return await follow_up(context, about.run_id, heard.text)
            raise
        return await dispatch(context, request)

    async def _replied_to(self, heard: Heard) -> Message | None:
        """The bot's message that this one answers. In a thread, its root stands in for one that is about nothing."""
        found = [
            await self._read.messages.sent_as(event) for event in (heard.reply_to, heard.thread) if event
        ]
        return next((message for message in found if message and (message.job_id or message.offer)), None)


async def _take_offer(context: Context, message: Message, agrees: bool) -> Reply:
    reply = Reply("Nothing was changed.")
    if agrees and message.offer:
        context.confirmed = True
        # `in 20m` in a draft means the fire that the draft showed.
        context.caller = replace(context.caller, sent_at=message.created_at)
        reply = await dispatch(context, parse(message.offer))
    await (await context.write()).db.messages.withdraw_offer(message.id)
    return reply


def _as_message(reply: Reply, heard: Heard) -> Message:
    return Message(
        purpose=Purpose.REPLY,
        user=heard.user,
        room=heard.room,
        body=reply.text,
        job_id=reply.job_id,
        run_id=reply.run_id,
        has_more=reply.has_more,
        attachment=reply.attachment,
        thread=heard.thread,
        offer=reply.offer,
        progress=reply.progress,
    )
