"""What a chat adds to commands: each event counts once, and replies, edits and reactions have meaning."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from commands.chat.attachments import take_file
from commands.chat.choices import answers, saying, take_choice
from commands.chat.conversation import (
    SNOOZE_HINT,
    answer_question,
    follow_up,
    is_nagging,
    names_what_exists,
    picked_number,
    reported_run,
    waiting_run,
)
from commands.chat.drafting import Drafter, Order, mended, order_if_plain
from commands.chat.drafting.cues import only_a_time
from commands.chat.offers import just_said, offer_just_made, take_offer
from commands.chat.reminder_replies import answer_reminder
from commands.chat.short_answers import agreement, says_done
from commands.core.context import Context
from commands.core.entry import Core
from commands.core.lookup import no_such_job
from commands.core.registry import dispatch
from commands.core.reply import Caller, Heard, Reply
from commands.grammar import Request, parse
from commands.grammar.mistake import Unclear
from scheduler.engine.transaction import Transaction
from scheduler.model.message import Message, Purpose
from scheduler.model.refusal import Refusal
from scheduler.model.run import Place

_DONE, _NOT_DONE = "done", "not done"
_SHORT_ANSWER = 16
_PRONOUNS = ("it", "this", "that")
_NO_NAMES = (*_PRONOUNS, "the", "my", "me", "not", "now", "again", "more", "everything", "jobs", "reminders")


class Chat:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._read = core.scheduler.store.read
        self.drafter = Drafter(core)

    async def hear(self, heard: Heard) -> None:
        await self._once(heard, lambda context: self._understand(context, heard))

    async def react(self, *, event: str, user: str, room: str, target: str, key: str) -> None:
        """Reactions often come unencrypted, so one can only answer what the bot put to that user or room."""
        message, agrees = await self._read.messages.sent_as(target), agreement(key)
        if message is None:
            return
        may_end = (
            message.named_room or message.user == user or self._core.scheduler.settings.is_operator(user)
        )
        finishes = may_end and says_done(key) and await is_nagging(self._read, message)
        asked = agrees is not None and (message.offer is not None or message.purpose is Purpose.QUESTION)
        answered = message.user == user and (answers(message, key) if message.choices else asked)
        if not (answered or finishes):
            return

        async def work(context: Context) -> Reply:
            context.about = message
            context.place = Place(user, room, target, message.thread)
            if finishes:
                return await dispatch(context, Request("done"))
            if message.choices:
                return await take_choice(context, message, key)
            if message.offer is not None:
                return await take_offer(context, message, agrees=bool(agrees))
            return await dispatch(context, Request("approve" if agrees else "deny"))

        now = self._core.scheduler.clock.now()
        await self._once(Heard(event=event, user=user, room=room, sent_at=now, thread=message.thread), work)

    async def decline(
        self, *, event: str, user: str, room: str, text: str, in_the_clear: bool = False
    ) -> None:
        async def refuse(_: Context) -> Reply:
            raise Refusal("forbidden", text)

        await self._once(
            Heard(event=event, user=user, room=room, sent_at=0), refuse, in_the_clear=in_the_clear
        )

    async def close(self) -> None:
        await self.drafter.close()

    async def _once(
        self,
        heard: Heard,
        understand: Callable[[Context], Awaitable[Reply | Order]],
        *,
        in_the_clear: bool = False,
    ) -> None:
        """The event's receipt, its effect and its reply are committed together."""
        if await self._read.receipts.get(heard.event):
            return
        order: Order | None = None
        about: Message | None = None
        answer = Message(
            purpose=Purpose.REPLY,
            user=heard.user,
            room=heard.room,
            thread=heard.thread,
            body="",
            in_the_clear=in_the_clear,
        )

        async def work(context: Context) -> Reply:
            nonlocal order, about
            try:
                understood = await understand(context)
            finally:
                about = context.about
            if isinstance(understood, Reply):
                return understood
            await context.write()  # wakes the tick, which must know when to let the held reply go
            order = understood
            return order.too_slow

        async def record(transaction: Transaction, reply: Reply) -> None:
            done = not reply.refused and reply.offer is None
            await transaction.db.receipts.put(heard.event, transaction.now, _DONE if done else _NOT_DONE)
            if heard.replaces and done:
                await transaction.db.receipts.put(heard.replaces, transaction.now, _DONE)
            message = saying(answer, reply, about)
            await transaction.outbox.post(order.hold(message, transaction.now) if order else message)

        caller = Caller(user=heard.user, room=heard.room, sent_at=heard.sent_at, reads_data=False)
        await self._core.perform(caller, work, record)
        if order:
            self.drafter.start(order, answer)

    async def _understand(self, context: Context, heard: Heard) -> Reply | Order:
        if heard.replaces and await self._read.receipts.get(heard.replaces) == _DONE:
            raise Refusal(
                "conflict",
                "That message was carried out already, so editing it changes nothing. "
                "To change a job: `edit JOB daily 09:00` or `edit JOB: new task`",
            )
        context.place = Place(heard.user, heard.room, heard.replaces or heard.event, heard.thread)
        context.about = about = await self._replied_to(heard)
        if heard.attachment:
            return await take_file(context, heard.attachment, heard.text)
        if about and (run := await waiting_run(context, about)):
            return await answer_question(context, run, heard.text)
        if reply := await answer_reminder(context, heard.text, is_reply=bool(heard.reply_to or heard.thread)):
            return reply
        asked = about if heard.reply_to or heard.thread else await _question_before(context, heard.text)
        if asked and asked.choices and answers(asked, heard.text):
            return await take_choice(context, asked, heard.text)
        agrees = agreement(heard.text)
        if agrees and asked and asked.choices:
            return await take_choice(context, asked, heard.text)  # says how to choose
        if agrees is not None and about and about.purpose is Purpose.QUESTION:
            return await dispatch(context, Request("approve" if agrees else "deny"))  # says that it is closed
        if agrees is not None and not (about and about.run_id):
            offer = about if heard.reply_to or heard.thread else await offer_just_made(context)
            if not (offer and (offer.offer or (offer.draft and not agrees))):
                raise await _unplaced(context, agrees=agrees)
            return await take_offer(context, offer, agrees=agrees)
        try:
            request = await _command_in(context, heard.text)
        except Refusal as refusal:
            context.about = about or await _draft_before(context, heard)
            return await self._no_command(context, heard.text, refusal)
        if request.command == "done" and about and about.run_id and not await _is_reminder(context, about):
            return await follow_up(context, about.run_id, heard.text)  # to an agent, it is just a word
        return await dispatch(context, request)

    async def _no_command(self, context: Context, text: str, refusal: Refusal) -> Reply | Order:
        about, unknown = context.about, refusal.code == "unknown_command"
        if isinstance(refusal, Unclear):
            raise refusal
        if about and about.choices and unknown and not about.draft:
            return await take_choice(context, about, text)
        if about and (number := await picked_number(context, about, text)):
            return await dispatch(context, Request("pick", target=about.job_id, words=(number,)))
        if order := await order_if_plain(context, text, refusal):
            return order
        if run_id := reported_run(about):
            return await follow_up(context, run_id, text)
        if command := mended(text, refusal):
            return replace(Reply.refusing(refusal), choices=(command,))
        raise Refusal("invalid", SNOOZE_HINT) if about and about.run_id and unknown else refusal

    async def _replied_to(self, heard: Heard) -> Message | None:
        """The bot's message that this one answers. In a thread, its root stands in for one that is about nothing."""
        for event in filter(None, (heard.reply_to, heard.thread)):
            message = await self._read.messages.sent_as(event)
            if message and message.user != heard.user:  # an offer is for its user alone
                message = replace(message, offer=None, choices=(), draft=None)
            if message and (message.job_id or message.offer or message.choices or message.draft):
                return message
        return None


async def _command_in(context: Context, text: str) -> Request:
    """`pause it` and `why not` have the shape of a command, but name no job."""
    request = parse(text)
    if request.command == "undo" and request.target in (None, *_PRONOUNS) and not context.about:
        context.about = await _change_just_made(context)
    if request.target not in _NO_NAMES or await names_what_exists(context, request):
        return request
    if request.target in _PRONOUNS and context.about and context.about.job_id:
        return replace(request, target=None)
    raise await no_such_job(context, request.command, request.target or "")


async def _unplaced(context: Context, *, agrees: bool) -> Refusal:
    """A run's request may have come while a yes to something else was typed, so a bare one never decides it."""
    asked = await just_said(context)
    if asked and (run := await waiting_run(context, asked)):
        command = f"{'approve' if agrees else 'deny'} {run.id}"
        return Refusal("conflict", f"It still waits. Send that as a reply to its question, or: `{command}`")
    return Refusal("conflict", "I don't know what that answers. Send it as a reply to the question.")


async def _change_just_made(context: Context) -> Message | None:
    """After a look, a pause or an open offer, `undo` alone would take back some older edit."""
    said = await just_said(context)
    if not (said and (job := await context.db.jobs.get(said.job_id or ""))):
        return None
    version = await context.db.versions.get(job.id, job.version)
    return said if (job.removed_at or (version.made_at if version else 0)) >= said.created_at else None


async def _draft_before(context: Context, heard: Heard) -> Message | None:
    """Without being a reply, words may answer the question that a draft asked, or give it another time."""
    last = None if heard.reply_to or heard.thread else await offer_just_made(context)
    return last if last and last.draft and (not last.offer or only_a_time(heard.text[:200])) else None


async def _question_before(context: Context, text: str) -> Message | None:
    """Only a word or two can answer it without being a reply, so most commands cost no look."""
    return await offer_just_made(context) if len(text) <= _SHORT_ANSWER else None


async def _is_reminder(context: Context, message: Message) -> bool:
    job = await context.db.jobs.get(message.job_id or "")
    return job is not None and job.kind.traits.rings
