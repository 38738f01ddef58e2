"""Requests to one model: only while it is the pinned one, and patiently through a short outage."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, ModelAPIError, ModelConnectionError, UserError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from runner.config import MissingSecret
from runner.models.endpoints import Endpoints, Served, Window
from runner.models.faults import (
    DETAIL_CHARS,
    Cause,
    Fault,
    fault_in,
    read_within_limit,
    too_large,
    unreachable,
)
from runner.models.plain_http import decoded
from runner.models.prices import cost_of
from runner.models.providers import LONGEST_ANSWER, build_model, settings_for, tls_context
from runner.models.reasoning import without_reasoning
from runner.models.servers.base import PROBE_SECONDS
from runner.run import Failure, Run, Stop
from runner.spec import Outcome, Pin
from runner.tools.tool import Tool

PATIENCE_SECONDS = 60
# Where a long prompt is cut in silence, this much of the window is kept for our estimate's error.
RESERVE = 0.1
# A refusal that names the answer's limit is met by halving that, down to here.
LOWEST_LIMIT = 1000
# A request that fails so often in a row, each time just after a probe has passed, is itself at fault.
STRIKES = 2
_ABOUT_THE_LIMIT = re.compile(r"max_\w*tokens")

Sleep = Callable[[float], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Form:
    """In place of tools: a question that has one right answer, and the JSON schema of that, if any."""

    schema: dict[str, Any] | None


Offer = list[Tool] | Form


class TooLong(Exception):
    pass


class Link:
    def __init__(
        self,
        run: Run,
        model: str | None,
        pin: Pin | None,
        sleep: Sleep = asyncio.sleep,
        transport: httpx2.AsyncBaseTransport | None = None,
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
        self._sent = b""  # the last request's body
        self._longest: int | None = None  # of an answer, once the server has refused a higher limit
        self._fault: Fault | None = None
        # No one waits for a run, and a busy server that seemed silent would have its model go unchecked.
        self._endpoints = Endpoints(run.config, PROBE_SECONDS)
        self._http = httpx2.AsyncClient(
            verify=tls_context(),
            trust_env=self.route.hosted,
            transport=transport,
            event_hooks={"response": [self._inspect]},
        )

    async def aclose(self) -> None:
        await self._http.aclose()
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
        return await self._endpoints.was_cut(self.served, self._window, decoded(self._sent), *counts)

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
        spec = self._run.spec
        name = self.served.identity.name if self.served else self.route.model
        settings = settings_for(self.route, name, spec.priority, spec.options.timeout, room)
        # Hosted reasoning models refuse a temperature, and are steady without one.
        if isinstance(offer, Form) and not self.route.hosted:
            settings["temperature"] = 0
        self._fault = None
        self._run.progress(0, 0)
        try:
            response = await model_request(
                build_model(self.route, name, self._http),
                messages,
                model_settings=settings,
                model_request_parameters=_parameters(offer),
            )
        except MissingSecret as error:
            return Fault(Cause.LOCKED, str(error))
        except ModelConnectionError:
            return self._fault or unreachable(self.route.address)
        except (AgentRunError, UserError) as error:
            detail = " ".join(self._run.mask(str(error)).split())[:DETAIL_CHARS]
            fault = self._fault or Fault(Cause.REJECTED, f"the request got no usable answer: {detail}")
            return replace(fault, retry_after=error.retry_after if isinstance(error, ModelAPIError) else None)
        return self._fault or response

    async def _inspect(self, response: httpx2.Response) -> None:
        """Errors are read off the wire, by the same rules as the readiness probe's, whatever the SDK."""
        unpacking = httpx2.Response(response.status_code, headers=response.headers, stream=response.stream)
        async with aclosing(unpacking):
            content = await read_within_limit(unpacking.aiter_bytes())
        if content is None:
            self._fault = too_large(self.route.address)
            raise httpx2.ReadError(self._fault.reason)
        self._sent = response.request.content
        response.headers.pop("content-encoding", None)
        response.stream, body = httpx2.ByteStream(content), decoded(content)
        self._fault = fault_in(self.route.address, response.status_code, body, self.route.secret("api_key"))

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


def _parameters(offer: Offer) -> ModelRequestParameters:
    if isinstance(offer, Form):
        if offer.schema is None:
            return ModelRequestParameters()
        answer = OutputObjectDefinition(offer.schema, name="answer")
        return ModelRequestParameters(output_mode="native", output_object=answer)
    definitions = [
        ToolDefinition(
            name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
        )
        for tool in offer
    ]
    return ModelRequestParameters(function_tools=definitions)
