"""Asking the model beside the inbox, so that no command waits for it.

The event's receipt is committed with a reply that the outbox holds back: the nearest help.
A draft that comes in time takes that reply's place. If none does, even because the bot died,
the tick lets the help go. Either way the event gets exactly one answer.
"""

import asyncio
import logging
from collections import defaultdict, deque
from dataclasses import dataclass, replace

from commands.chat.drafting import draft, prompt
from commands.core.context import Context
from commands.core.entry import Core
from commands.core.reply import Caller, Reply
from commands.grammar import COMMANDS, fold
from runner.models.prices import cost_of, may_cost
from runner.run import Failure
from scheduler.engine.levers import money_left, read_levers
from scheduler.engine.transaction import Transaction
from scheduler.model.message import Delivery, Message
from scheduler.model.reasons import reason_for
from scheduler.model.refusal import Refusal
from scheduler.model.run import Lane
from scheduler.model.states import FINISHED
from scheduler.notifications.words import code, day
from scheduler.settings import DAY
from scheduler.store.database import WriteFailed
from scheduler.store.queries.usage import Spent

log = logging.getLogger(__name__)
DRAFT_SECONDS = 45
DRAFTS_AN_HOUR = 30
MAX_REQUEST = 2_000
MAX_TOKENS = 2_000  # a command needs few, but a model may reason first
USAGE_NAME = "(drafts)"


@dataclass(frozen=True, slots=True)
class Order:
    caller: Caller
    about: Message | None
    prompt: str
    help: str

    def undrafted(self, why: str) -> Reply:
        return _undrafted(why, self.help)

    @property
    def too_slow(self) -> Reply:
        return self.undrafted("the model did not answer in time")

    def hold(self, message: Message, now: float) -> Message:
        return replace(message, state=Delivery.HELD, hold_until=now + DRAFT_SECONDS)


class Drafter:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._asked: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=DRAFTS_AN_HOUR))
        self.tasks: set[asyncio.Task[None]] = set()

    async def order(self, context: Context, text: str, refusal: Refusal) -> Order | Reply:
        """What to ask the model, or the nearest help if it cannot be asked."""
        meant, others = await prompt.jobs_meant(context, text[:MAX_REQUEST])
        nearest = _nearest_help(text, refusal, meant[0].name if meant else None)
        if obstacle := await self._obstacle(context, text):
            return _undrafted(obstacle, nearest)
        self._asked[context.caller.user].append(context.now)
        request = await prompt.request_for(context, text, meant, others)
        # The draft shows its fires as of the moment it is made.
        return Order(replace(context.caller, sent_at=None), context.about, request, nearest)

    def start(self, order: Order, message: Message) -> None:
        task = asyncio.create_task(self._answer(order, message))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def close(self) -> None:
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)

    async def _obstacle(self, context: Context, text: str) -> str | None:
        if not context.settings.runner.models:
            return "the config has no model"
        if len(text) > MAX_REQUEST:
            return f"it is over {MAX_REQUEST:,} characters"
        asked = self._asked[context.caller.user]
        if len(asked) == DRAFTS_AN_HOUR and 0 <= context.now - asked[0] < 3600:
            return f"the limit is {DRAFTS_AN_HOUR} drafts an hour"
        levers = await read_levers(context.db, context.settings)
        left = await money_left(context.db, context.settings, levers, context.now)
        if may_cost(context.settings.runner, None) and (caps := [cap for cap in left if left[cap] <= 0]):
            return reason_for(caps[0])
        budget = levers["tokens_per_day"]
        spent = await context.db.usage.by_lane(context.now - DAY, context.now)
        return "`tokens_per_day` is spent" if 0 < budget <= sum(spent.values()) else None

    async def _answer(self, order: Order, message: Message) -> None:
        tokens = (0, 0)

        async def work(context: Context) -> Reply:
            nonlocal tokens
            context.about = order.about
            try:
                async with asyncio.timeout(DRAFT_SECONDS):
                    if await _swapped(context):
                        return order.undrafted("the model was swapped (see `status`)")
                    answer, read, written = await context.scheduler.executors[""].complete(
                        None, prompt.INSTRUCTIONS, order.prompt, MAX_TOKENS
                    )
            except TimeoutError:
                return order.too_slow
            except Failure:  # its text may name an address, which is none of a guest's business
                return order.undrafted("the model does not answer")
            tokens = (read, written)
            if command := draft.command_in(answer):
                return await draft.offer(context, command)
            return order.undrafted("")

        async def record(transaction: Transaction, reply: Reply) -> None:
            if any(tokens):
                today, user = day(transaction.now, transaction.settings.timezone), order.caller.user
                cost = cost_of(transaction.settings.runner, None, *tokens)
                priced = 0 if cost is None else sum(tokens)
                spent = Spent(today, f"drafts of {user}", USAGE_NAME, user, 1, *tokens, priced, cost or 0)
                await transaction.db.usage.add(spent, Lane.INTERACTIVE, transaction.now)
            waiting = await transaction.db.messages.get(message.id)
            if waiting is None or waiting.state is not Delivery.HELD:
                return
            if reply.offer and order.about and order.about.offer:
                await transaction.db.messages.withdraw_offer(order.about.id)
            await transaction.outbox.post(
                replace(message, body=reply.text, offer=reply.offer, job_id=reply.job_id)
            )

        try:
            await self._core.perform(order.caller, work, record)
        except WriteFailed as error:
            log.error("a draft could not be stored: %s", error)


async def _swapped(context: Context) -> bool:
    """Whether the route serves a model that none of its jobs is pinned to."""
    served = await context.scheduler.executors[""].resolve(None)
    if context.settings.runner.models[served.route].on_drift == "follow":
        return False
    jobs = [group.first for group in await context.db.bulk.alike(None)]
    pins = {job.pin for job in jobs if job.pin and job.state not in FINISHED and not job.options.worker}
    pins = {pin for pin in pins if (pin.route, pin.model) == (served.route, served.model)}
    return bool(pins) and all(pin.drifted_to(served) for pin in pins)


def _undrafted(why: str, nearest: str) -> Reply:
    cause = f"I could not make a command of that{f': {why}' if why else ''}."
    return Reply.refusing(Refusal("unknown_command", f"{cause}\n{nearest}"))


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
