"""Requests to one model: only while it is the pinned one, and patiently through a short outage."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from runner.config import MissingSecret
from runner.models.dialects.base import LONGEST_ANSWER, Dialect, Form, Offer, Request, needs_library
from runner.models.dialects.chat import Chat
from runner.models.endpoints import Endpoints, Served, Window
from runner.models.faults import Cause, Fault
from runner.models.messages import ModelMessage, ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from runner.models.prices import cost_of
from runner.models.reasoning import without_reasoning
from runner.models.servers.base import PROBE_SECONDS
from runner.run import Failure, Run, Stop
from runner.spec import Outcome, Pin

if TYPE_CHECKING:
    from httpx2 import AsyncBaseTransport

__all__ = ["Form", "Link", "Offer", "Sleep", "TooLong"]

PATIENCE_SECONDS = 60
# Where a long prompt is cut in silence, this much of the window is kept for our estimate's error.
RESERVE = 0.1
# A refusal that names the answer's limit is met by halving that, down to here.
LOWEST_LIMIT = 1000
# A request that fails so often in a row, each time just after a probe has passed, is itself at fault.
STRIKES = 2
_ABOUT_THE_LIMIT = re.compile(r"max_\w*tokens")

Sleep = Callable[[float], Awaitable[None]]


class TooLong(Exception):
    pass


class Link:
    def __init__(
        self,
        run: Run,
        model: str | None,
        pin: Pin | None,
        sleep: Sleep = asyncio.sleep,
        transport: "AsyncBaseTransport | None" = None,  # for the library, in place of the network
    ) -> None:
        route_name = run.config.route_name(model)
        if route_name not in run.config.models:
            raise Failure(f"The config has no [models.{route_name or 'NAME'}] table.")
        self.route = run.config.models[route_name]
        self.served: Served | None = None
        self.window = 0
        self.sleep = sleep
        self._run, self._model, self._pin = run, model, pin
        self._answering = False
        self._window = Window(0, None)
        self._longest: int | None = None  # of an answer, once the server has refused a higher limit
        # No one waits for a run, and a busy server that seemed silent would have its model go unchecked.
        self._endpoints = Endpoints(run.config, PROBE_SECONDS)
        self._dialect: Dialect = Chat(self.route, self._endpoints.http)
        if needs_library(self.route):
            from runner.models.dialects.library import Library

            self._dialect = Library(self.route, run.mask, transport)

    async def aclose(self) -> None:
        await self._dialect.aclose()
        await self._endpoints.close()

    async def prepare(self) -> None:
        """Comes before each request. One's own server can restart between two, behind a proxy unseen."""
        if not (self.served and self.route.hosted):
            await self._look()

    async def enforces_schema(self) -> bool | None:
        """Asks for one token under a schema, which only a server that enforces it makes a brace. None if it is down."""
        if self.route.uses_responses or not self.route.server.takes_schema:
            return self.route.uses_responses
        form = Form({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]})
        answer = await self.send([ModelRequest([SystemPromptPart("."), UserPromptPart("Hi")])], form, 1)
        if isinstance(answer, Fault):
            # A server may fail on a schema, as on nothing else.
            broke = answer.cause is Cause.BROKE and await self._is_ready()
            return None if answer.may_be_outage and not broke else False
        # A model that reasons first has said nothing yet, and is given the benefit of the doubt.
        return without_reasoning(answer.text or "")[:1] in ("", "{", "`")

    async def request(self, messages: list[ModelMessage], offer: Offer, room: int | None) -> ModelResponse:
        waits = list(self._run.config.agent.outage_waits)
        patience = max(PATIENCE_SECONDS, sum(waits))
        window = self.window
        probes: list[bool] = []  # whether each passed, before a try that failed
        answer = await self._send_within_cap(messages, offer, room)
        while isinstance(answer, Fault):
            if answer.cause is Cause.TOO_LONG:
                raise TooLong(answer.reason)
            wait = max(min(waits[0], patience), answer.retry_after or 0) if waits else None
            if answer.cause not in (Cause.DOWN, Cause.BROKE) or wait is None or wait > patience:
                raise await self._giving_up(answer, probes)
            del waits[0]
            patience -= wait
            await self.sleep(wait)
            await self._look()
            if self.window < window:
                raise TooLong("the server came back with a smaller context window")
            # A server that is still starting may come up with another model, a moment after it was asked.
            starting = self.served and self.served.pin.resolved and not self._answering
            if starting and waits:
                probes.append(False)
            else:
                probes.append(await self._is_ready())
                answer = await self._send_within_cap(messages, offer, room)
        if await self._was_cut(answer):
            read, written = answer.usage.input_tokens, answer.usage.output_tokens
            self._run.progress(read, written, cost_of(self._run.config, self._model, read, written))
            raise TooLong("the server cut the prompt to fit its window")
        return answer

    async def _was_cut(self, answer: ModelResponse) -> bool:
        if not self.served or self.route.hosted:
            return False
        counts = answer.usage.input_tokens, answer.usage.output_tokens
        return await self._endpoints.was_cut(self.served, self._window, self._dialect.sent, *counts)

    async def _giving_up(self, fault: Fault, probes: list[bool]) -> Stop:
        if not fault.may_be_outage:
            return Stop(Outcome.ERROR, fault.reason)
        if fault.cause is Cause.LOCKED or not probes:
            probes = [await self._is_ready()]
        if all(probes[-STRIKES:]):
            reason = f"{fault.reason}, though it answers a smaller request"
            return Stop(Outcome.ERROR, reason, over_limit=fault.over_limit)
        only_model = not await self._endpoints.server_trouble(self._run.config.route_name(self._model))
        return Stop(Outcome.OUTAGE, fault.reason, only_model=only_model, over_limit=fault.over_limit)

    async def _is_ready(self) -> bool:
        self._run.progress(0, 0)
        return bool(self.served and not await self._endpoints.probe(self.served))

    async def _send_within_cap(
        self, messages: list[ModelMessage], offer: Offer, room: int | None
    ) -> ModelResponse | Fault:
        """No API tells a model's longest answer, other than by refusing a limit above it."""
        while True:
            limit = min(filter(None, (room, self._longest)), default=None)
            answer = await self.send(messages, offer, limit)
            refused = isinstance(answer, Fault) and answer.cause is Cause.REJECTED and answer.reason
            lower = LONGEST_ANSWER if limit and limit > LONGEST_ANSWER else (limit or LONGEST_ANSWER) // 2
            if not (refused and _ABOUT_THE_LIMIT.search(refused)) or lower < LOWEST_LIMIT:
                return answer
            self._longest = lower

    async def send(
        self, messages: list[ModelMessage], offer: Offer, room: int | None
    ) -> ModelResponse | Fault:
        spec, route = self._run.spec, self.route
        request = Request(
            model=self.served.identity.name if self.served else route.model,
            messages=messages,
            offer=offer,
            max_tokens=min(room, LONGEST_ANSWER) if room and route.hosted else room or None,
            # Hosted reasoning models refuse a temperature, and are steady without one.
            temperature=0 if isinstance(offer, Form) and not route.hosted else None,
            priority=spec.priority if route.send_priority else None,
            # A local model can take many minutes over one answer. Only the job's own timeout bounds that.
            seconds=spec.options.timeout + 60,
        )
        self._run.progress(0, 0)
        try:
            return await self._dialect.send(request)
        except MissingSecret as error:
            return Fault(Cause.LOCKED, str(error))

    async def _look(self) -> None:
        self._run.progress(0, 0)
        served = await self._endpoints.look_up(self._model)
        self._hold_to_pin(served)
        served = await self._endpoints.load(served)
        self._hold_to_pin(served)
        self._answering = bool(served.pin.resolved)
        if self._answering or not self.served:
            self.served, self._window = served, await self._endpoints.window(served)
            reserve = RESERVE if served.identity.server.cuts_in_silence else 0
            self.window = int(self._window.tokens * (1 - reserve))
        if self._answering and (not self._pin or served.pin.knows_more_than(self._pin)):
            self._pin = served.pin

    def _hold_to_pin(self, served: Served) -> None:
        if self._pin and self._pin.drifted_to(served.pin):
            self.served = served
            raise Stop(Outcome.DRIFT, f"{served.pin.route} no longer serves {self._pin.name}")
        if self._run.spec.stays_near and served.pin.passed_on:
            self.served = served
            raise Stop(Outcome.DRIFT, f"{served.pin.route} passes its requests on to a hosted model")
