"""Questions to model endpoints that need no agent: what is served, is it ready, how busy is it."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import quote

import aiohttp

from runner.config import MissingSecret, Route, RunnerConfig
from runner.models.cuts import counted_too_few, filled
from runner.models.faults import Cause, Fault, fault_in, too_large, unreachable
from runner.models.plain_http import LOOKUP_SECONDS, PlainHttp, TooLarge
from runner.models.reasoning import without_reasoning
from runner.models.servers.base import (
    HOSTED_WINDOW,
    LOAD_SECONDS,
    PROBE_SECONDS,
    UNKNOWN_WINDOW,
    Entry,
    Identity,
    ModelServer,
    NoAnswer,
)
from runner.models.servers.table import WAITING_METRICS, identify
from runner.run import Failure
from runner.spec import Narrowing, Pin, server_of

COMPLETE_SECONDS = 120
TEMPLATE_TOKENS = 1000  # at most, of what a server adds to a prompt


@dataclass(frozen=True, slots=True)
class Served:
    pin: Pin
    identity: Identity


@dataclass(frozen=True, slots=True)
class Window:
    tokens: int  # to be used
    loaded: int | None  # as the server tells


def _served(route: str, address: str, name: str, found: Identity) -> Served:
    pin = Pin(route, address, name, found.resolved, found.label, found.listed, found.behind, found.passed_on)
    return Served(pin, found)


class Endpoints:
    def __init__(self, config: RunnerConfig, patience: float = LOOKUP_SECONDS) -> None:
        self._config, self._patience = config, patience
        self._session: aiohttp.ClientSession | None = None

    async def resolve(self, model: str | None) -> Pin:
        return (await self.look_up(model)).pin

    async def look_up(self, model: str | None) -> Served:
        route_name = self._config.route_name(model)
        route = self._config.models.get(route_name)
        name = self._config.model_name(model)
        found = Identity(route.server if route else ModelServer(), name)
        if route and not route.server.is_program:
            with suppress(NoAnswer, MissingSecret):
                # A server of one's own that restarts with another model mostly has another name for it.
                own = not ((model or "").partition("/")[2] or route.hosted)
                found = await identify(self.http(route), route.server, name, or_only_model=own)
        return _served(route_name, route.address if route else "", name, found)

    async def load(self, served: Served) -> Served:
        """With all that the server tells of a model, for which it may have to load it."""
        pin, found = served.pin, served.identity
        if pin.resolved:
            with suppress(NoAnswer, MissingSecret):
                found = await found.server.load(self.http(self._config.models[pin.route]), found)
        return _served(pin.route, pin.address, pin.model, found)

    async def window(self, served: Served) -> Window:
        """The context window that is really loaded. The config can lower it, or stand in for it."""
        route = self._config.models[served.pin.route]
        server = served.identity.server
        loaded = await server.window(self.http(route), served.identity)
        assumed = server.assumed_window or (HOSTED_WINDOW if route.hosted else UNKNOWN_WINDOW)
        return Window(min(filter(None, (loaded, route.context_window)), default=assumed), loaded)

    async def was_cut(self, served: Served, window: Window, request: Entry, read: int, written: int) -> bool:
        """Whether the answer to this request was to a part of its prompt."""
        route, server = self._config.models[served.pin.route], served.identity.server
        if not server.cuts_in_silence:  # one that tells no window may be a proxy for one that does
            return not (route.hosted or window.loaded) and counted_too_few(request, read)
        tokens = window.loaded or window.tokens
        if filled(tokens, read, written) or counted_too_few(request, read):
            return True
        with suppress(NoAnswer):
            # No token is shorter than a byte.
            may_be_cut = len(json.dumps(request)) > tokens - TEMPLATE_TOKENS
            return may_be_cut and await server.dropped_messages(self.http(route), request)
        return False

    async def trouble(self, model: str | None, pin: Pin | None) -> str | None:
        """A model list can answer while completions are refused, so this asks for one token."""
        if model == server_of(model):
            return await self.server_trouble(self._config.route_name(model.removesuffix("/")))
        served = await self.look_up(model)
        if pin and pin.drifted_to(served.pin):
            return None
        # A server that lists the model may have to load it, and Ollama gives that up if we hang up.
        return await self.probe(served, LOAD_SECONDS if served.pin.resolved else PROBE_SECONDS)

    async def probe(self, served: Served, seconds: float = PROBE_SECONDS) -> str | None:
        """Why the model cannot give even one token, or None."""
        if not (route := self._listening(served.pin.route)):
            return None
        try:
            answer = await self._ask(route, served.identity.name, "", "Hi", 1, seconds)
        except MissingSecret as error:
            return str(error)
        return answer.reason if isinstance(answer, Fault) and answer.may_be_outage else None

    async def server_trouble(self, route_name: str) -> str | None:
        """What ails every model of a route. It shows in a request that names none: that for their list."""
        if not (route := self._listening(route_name)):
            return None
        try:
            status, answer = await self.http(route).send(f"{route.url}/{route.server.models_path}")
        except MissingSecret as error:
            return str(error)
        except NoAnswer:
            return unreachable(route.address).reason
        fault = fault_in(route.address, status, answer, route.secret("api_key"))
        # A key may be good for requests and not for the list, and some servers have none.
        return fault.reason if fault and fault.may_be_outage and status not in (403, 501) else None

    async def complete(
        self, model: str | None, system: str, prompt: str, max_tokens: int, narrowing: Narrowing | None = None
    ) -> tuple[str, int, int]:
        """One plain request: the answer without its reasoning, and the tokens read and written."""
        served = await self.look_up(model)
        if not (route := self._listening(served.pin.route)):
            raise Failure("This needs a model server. Add one to the config, under [models].")
        try:
            ask = partial(
                self._ask, route, served.identity.name, system, prompt, max_tokens, COMPLETE_SECONDS
            )
            answer = await ask(narrowing)
            if narrowing and isinstance(answer, Fault) and answer.cause in (Cause.REJECTED, Cause.BROKE):
                answer = await ask(replace(narrowing, schema=None))
            if isinstance(answer, Fault):
                raise Failure(answer.reason)
            text, read, written = route.server.completion(answer, hosted=route.hosted)
            if not route.hosted:
                _, request = route.server.request(system, prompt, max_tokens, hosted=False)
                request = route.server.narrowed(request, narrowing.examples if narrowing else (), None)
                served = await self.load(served)
                window, request["model"] = await self.window(served), served.identity.name
                if await self.was_cut(served, window, request, read, written):
                    raise Failure(
                        "the request does not fit the model's context window. Give the server a larger one"
                    )
            return without_reasoning(text), read, written
        except MissingSecret as error:
            raise Failure(str(error)) from None
        except (LookupError, TypeError, AttributeError):
            raise Failure(f"{route.address} sent an answer that holds no text") from None

    async def waiting(self, route: str) -> int | None:
        from prometheus_client.parser import text_string_to_metric_families

        if not (settings := self._listening(route)) or settings.hosted:
            return None
        http = self.http(settings)
        try:
            status, page = await http.send(f"{http.root}/metrics")
            if status == 400:  # llama.cpp's router has a page for each model that is loaded
                name = quote((await self.look_up(route)).identity.name)
                _, page = await http.send(f"{http.root}/metrics?model={name}&autoload=false")
            # vLLM's page is long, and parsing all of it would hold up the event loop.
            lines = "\n".join(line for line in str(page).splitlines() if line.startswith(WAITING_METRICS))
            samples = [each for family in text_string_to_metric_families(lines) for each in family.samples]
            counts = [int(sample.value) for sample in samples if sample.name in WAITING_METRICS]
        except (NoAnswer, MissingSecret, ValueError):
            return None
        return sum(counts) if counts else None

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    def http(self, route: Route) -> PlainHttp:
        self._session = self._session or aiohttp.ClientSession()
        return PlainHttp(self._session, route, self._patience)

    def _listening(self, name: str) -> Route | None:
        """The route of that name, if it has a server to ask."""
        route = self._config.models.get(name)
        return route if route and not route.server.is_program else None

    async def _ask(
        self,
        route: Route,
        name: str,
        system: str,
        prompt: str,
        max_tokens: int,
        seconds: float,
        narrowing: Narrowing | None = None,
    ) -> dict[str, Any] | Fault:
        path, body = route.server.request(system, prompt, max_tokens, hosted=route.hosted)
        if narrowing:
            body = route.server.narrowed(body, narrowing.examples, narrowing.schema)
        try:
            status, answer = await self.http(route).send(
                f"{route.url}/{path}", {"model": name, **body}, seconds
            )
        except TooLarge:
            return too_large(route.address)
        except NoAnswer:
            return unreachable(route.address)
        return fault_in(route.address, status, answer, route.secret("api_key")) or dict(answer)
