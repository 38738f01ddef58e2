"""Asking the model beside the inbox, so that no command waits for it.

The event's receipt is committed with a reply that the outbox holds back: the nearest help.
A draft that comes in time takes that reply's place. If none does, even because the bot died,
the tick lets the help go. Either way the event gets exactly one answer.
"""

import asyncio
import logging
from collections import defaultdict, deque
from dataclasses import dataclass, replace

from commands.chat.choices import saying
from commands.chat.drafting import draft
from commands.chat.drafting.jobs_meant import jobs_meant
from commands.chat.drafting.texts import visible
from commands.chat.drafting.understanding import understand
from commands.chat.drafting.wish import Do, Wish
from commands.core.context import Context
from commands.core.entry import Core
from commands.core.registry import dispatch
from commands.core.reply import Caller, Reply
from commands.grammar import COMMANDS, Request, fold
from runner.models.prices import cost_of, may_cost
from runner.run import Failure
from runner.spec import DEFAULT_BUDGET, Narrowing
from scheduler.engine.caps.levers import money_left, read_levers
from scheduler.engine.transaction import Transaction
from scheduler.model.message import Delivery, Message
from scheduler.model.reasons import reason_for
from scheduler.model.refusal import Refusal
from scheduler.model.run import Lane, Place
from scheduler.model.states import FINISHED
from scheduler.notifications.words import code, day
from scheduler.settings import DAY
from scheduler.store.database import Database, WriteFailed
from scheduler.store.queries.usage import Spent

log = logging.getLogger(__name__)
DRAFT_SECONDS = 60
DRAFTS_AN_HOUR = 30
MAX_REQUEST = 2_000
MAX_TOKENS = 2_000  # an answer needs few, but a model may reason first
USAGE_NAME = "(drafts)"


@dataclass(frozen=True, slots=True)
class Order:
    caller: Caller
    place: Place
    about: Message | None
    text: str
    help: str
    wish: Wish | None = None  # if it is known already

    def undrafted(self, why: str) -> Reply:
        cause = f"I could not make a command of that{f': {why}' if why else ''}."
        return Reply.refusing(Refusal("unknown_command", f"{cause}\n{self.help}"))

    @property
    def too_slow(self) -> Reply:
        return self.undrafted("the model did not answer in time")

    def hold(self, message: Message, now: float) -> Message:
        return replace(message, state=Delivery.HELD, hold_until=now + DRAFT_SECONDS)


async def order_for(context: Context, text: str, refusal: Refusal, wish: Wish | None = None) -> Order:
    jobs = await jobs_meant(context, text[:MAX_REQUEST])
    nearest = _nearest_help(text, refusal, jobs.meant[0].name if jobs.meant else None)
    # The draft shows its fires as of the moment it is made.
    caller = replace(context.caller, sent_at=None)
    return Order(caller, context.place, context.about, visible(text), nearest, wish)


class _NoModel(Exception):
    """Why it cannot be asked."""


@dataclass(slots=True)
class _Consulting:
    """One request's questions to the model."""

    context: Context
    asked: deque[float]  # when this user's latest requests first needed it
    begun: bool = False
    read: int = 0
    written: int = 0

    async def ask(self, instructions: str, question: str, narrowing: Narrowing) -> str:
        try:
            if not self.begun:
                await self._begin()
            answer, read, written = await self.context.scheduler.executors[""].complete(
                None, instructions, question, MAX_TOKENS, narrowing
            )
        except Failure:  # its text may name an address, which is none of a guest's business
            raise _NoModel("the model does not answer") from None
        self.read, self.written = self.read + read, self.written + written
        return answer

    async def _begin(self) -> None:
        context = self.context
        if not context.settings.runner.models:
            raise _NoModel("the config has no model")
        if len(self.asked) == DRAFTS_AN_HOUR and 0 <= context.now - self.asked[0] < 3600:
            raise _NoModel(f"the limit is {DRAFTS_AN_HOUR} drafts an hour")
        await self.tokens_left()
        if await _swapped(context):
            raise _NoModel("the model was swapped (see `status`)")
        self.asked.append(context.now)
        self.begun = True

    async def tokens_left(self) -> int | None:
        """None where they have no cap. Raises if they, or the money, are spent."""
        context = self.context
        levers = await read_levers(context.db, context.settings)
        money = await money_left(context.db, context.settings, levers, context.now)
        if may_cost(context.settings.runner, None) and (caps := [each for each in money if money[each] <= 0]):
            raise _NoModel(reason_for(caps[0]))
        if not (cap := levers["tokens_per_day"]):
            return None
        spent = await context.db.usage.by_lane(context.now - DAY, context.now)
        if (left := cap - sum(spent.values()) - self.read - self.written) <= 0:
            raise _NoModel("`tokens_per_day` is spent")
        return left


class Drafter:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._asked: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=DRAFTS_AN_HOUR))
        self.tasks: set[asyncio.Task[None]] = set()

    def start(self, order: Order, message: Message) -> None:
        task = asyncio.create_task(self._answer(order, message))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def close(self) -> None:
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)

    async def _answer(self, order: Order, message: Message) -> None:
        model: _Consulting | None = None

        async def still_held(db: Database) -> bool:
            waiting = await db.messages.get(message.id)
            return waiting is not None and waiting.state is Delivery.HELD

        async def work(context: Context) -> Reply:
            nonlocal model
            context.about, context.place = order.about, order.place
            model = _Consulting(context, self._asked[order.caller.user])
            try:
                reply = await _drafted(context, order, model)
            except TimeoutError:
                return order.too_slow
            except _NoModel as why:
                return order.undrafted(str(why))
            if not await still_held((await context.write(wake=False)).db):
                raise Refusal("conflict", "It is too late.")  # takes back a question that was started
            return reply

        async def record(transaction: Transaction, reply: Reply) -> None:
            if model and (model.read or model.written):
                today, user = day(transaction.now, transaction.settings.timezone), order.caller.user
                tokens = (model.read, model.written)
                cost = cost_of(transaction.settings.runner, None, *tokens)
                priced = 0 if cost is None else sum(tokens)
                spent = Spent(today, f"drafts of {user}", USAGE_NAME, user, 1, *tokens, priced, cost or 0)
                await transaction.db.usage.add(spent, Lane.INTERACTIVE, transaction.now)
            if not await still_held(transaction.db):
                return
            if reply.draft and order.about and order.about.draft:
                await transaction.db.messages.withdraw_offer(order.about.id)
            await transaction.outbox.post(saying(message, reply, None))

        try:
            await self._core.perform(order.caller, work, record)
        except WriteFailed as error:
            log.error("a draft could not be stored: %s", error)


async def _drafted(context: Context, order: Order, model: _Consulting) -> Reply:
    if len(order.text) > MAX_REQUEST:
        return order.undrafted(f"it is over {MAX_REQUEST:,} characters")
    earlier = Wish.unpacked(order.about.draft) if order.about and order.about.draft else None
    async with asyncio.timeout(DRAFT_SECONDS):
        wish = order.wish or await understand(context, order.text, model.ask, earlier)
    if wish is None:
        return order.undrafted("")
    if wish.do is Do.CHAT:
        return Reply("At your service. What I can do: `help`")
    if wish.do is Do.ANSWER:
        # Nobody typed `ask`, so the day's cap holds, from which the interactive class is otherwise free.
        left = await model.tokens_left()
        usual = context.settings.runner.agent.budget or DEFAULT_BUDGET
        options = {"budget": str(left)} if left and left < usual else {}
        return await dispatch(context, Request("ask", options=options, body=order.text))
    return await draft.reply_to(context, wish)


async def _swapped(context: Context) -> bool:
    """Whether the route serves a model that none of its jobs is pinned to."""
    served = await context.scheduler.executors[""].resolve(None)
    if context.settings.runner.models[served.route].on_drift == "follow":
        return False
    jobs = [group.first for group in await context.db.bulk.alike(None)]
    pins = {job.pin for job in jobs if job.pin and job.state not in FINISHED and not job.options.worker}
    pins = {pin for pin in pins if (pin.route, pin.model) == (served.route, served.model)}
    return bool(pins) and all(pin.drifted_to(served) for pin in pins)


def _nearest_help(text: str, refusal: Refusal, job: str | None) -> str:
    words = fold(text[:MAX_REQUEST])
    first = words.partition(" ")[0]
    if first in COMMANDS and first != "remind":
        return refusal.message
    if "remind" in words:
        name = "remind"
    elif job:
        return f"To change {code(job)}: `edit {job} daily 09:00` or `edit {job}: TASK`. More: `help edit`"
    else:
        name = "watch" if "://" in words and "when" in words.split() else "schedule"
    return f"Type it like this: {code(COMMANDS[name].examples[0])}\nMore: `help {name}` · `help`"
