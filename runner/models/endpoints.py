"""Questions to model endpoints that need no agent: what is served, is it ready, how busy is it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import aiohttp

from runner.config import MissingSecret, Route, RunnerConfig
from runner.models.faults import Fault, fault_in, unreachable
from runner.models.identity import Identity, identify, listed
from runner.models.reasoning import without_reasoning
from runner.models.server import NoAnswer, Server
from runner.run import Failure
from runner.spec import Pin

PROBE_SECONDS = 30
COMPLETE_SECONDS = 120
LOAD_SECONDS = 300
LEAST_RESPONSE_TOKENS = 16  # the Responses API refuses a lower limit

# For when neither the server nor the config says. Only Ollama cuts in silence; the others refuse.
OLLAMA_WINDOW, HOSTED_WINDOW, UNKNOWN_WINDOW = 4096, 128_000, 32_768

WAITING_METRICS = ("vllm:num_requests_waiting", "llamacpp:requests_deferred")


@dataclass(frozen=True, slots=True)
class Served:
    pin: Pin
    identity: Identity


class Endpoints:
    def __init__(self, config: RunnerConfig) -> None:
        self._config = config
        self._session: aiohttp.ClientSession | None = None

    async def resolve(self, model: str | None) -> Pin:
        return (await self.look_up(model)).pin

    async def look_up(self, model: str | None) -> Served:
        route_name = self._config.route_name(model)
        route = self._config.models.get(route_name)
        name = (model or "").partition("/")[2] or (route.model if route else "")
        found = Identity(name, ollama=bool(route and route.provider == "ollama"))
        if route and route.provider != "codex":
            with suppress(NoAnswer, MissingSecret):
                found = await identify(self._server(route), name)
        address = route.address if route else ""
        return Served(Pin(route_name, address, name, found.resolved, found.label, found.listed), found)

    async def window(self, served: Served) -> int:
        """The context window that is really loaded. The config can lower it, or stand in for it."""
        route = self._config.models[served.pin.route]
        loaded, assumed = served.identity.window, HOSTED_WINDOW if route.hosted else UNKNOWN_WINDOW
        if served.identity.ollama:
            loaded, assumed = await self._ollama_window(route, served.identity.name), OLLAMA_WINDOW
        elif served.identity.ollama_cloud:
            loaded, assumed = await self._ollama_cloud_window(route, served.identity.name), HOSTED_WINDOW
        return min(filter(None, (loaded, route.context_window)), default=assumed)

    async def trouble(self, model: str | None, pin: Pin | None) -> str | None:
        """A model list can answer while completions are refused, so this asks for one token."""
        served = await self.look_up(model)
        route = self._config.models.get(served.pin.route)
        if not route or route.provider == "codex" or (pin and pin.drifted_to(served.pin)):
            return None
        # A server that lists the model may have to load it, and Ollama gives that up if we hang up.
        seconds = LOAD_SECONDS if served.pin.resolved else PROBE_SECONDS
        try:
            answer = await self._ask(route, served.identity.name, "", "Hi", 1, seconds)
        except MissingSecret as error:
            return str(error)
        return answer.reason if isinstance(answer, Fault) and answer.outage else None

    async def complete(
        self, model: str | None, system: str, prompt: str, max_tokens: int
    ) -> tuple[str, int, int]:
        """One plain request: the answer without its reasoning, and the tokens read and written."""
        served = await self.look_up(model)
        route = self._config.models.get(served.pin.route)
        if not route or route.provider == "codex":
            raise Failure("This needs a model server. Add one to the config, under [models].")
        try:
            answer = await self._ask(
                route, served.identity.name, system, prompt, max_tokens, COMPLETE_SECONDS
            )
            if isinstance(answer, Fault):
                raise Failure(answer.reason)
            return _completion(route, answer)
        except MissingSecret as error:
            raise Failure(str(error)) from None
        except (LookupError, TypeError, AttributeError):
            raise Failure(f"{route.address} sent an answer that holds no text") from None

    async def waiting(self, route: str) -> int | None:
        from prometheus_client.parser import text_string_to_metric_families

        settings = self._config.models.get(route)
        if not settings or settings.hosted or settings.provider == "codex":
            return None
        server = self._server(settings)
        try:
            _, page = await server.send(f"{server.root}/metrics")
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

    def _server(self, route: Route) -> Server:
        self._session = self._session or aiohttp.ClientSession()
        return Server(self._session, route)

    async def _ollama_window(self, route: Route, name: str) -> int | None:
        """Ollama tells a model's window only while it is loaded, which a request without a prompt does."""
        server = self._server(route)
        with suppress(NoAnswer):
            await server.send(f"{server.root}/api/generate", {"model": name}, LOAD_SECONDS)
            for entry in listed(await server.page(f"{server.root}/api/ps"), "models", "name"):
                if entry["name"] == name:
                    return entry.get("context_length")
        return None

    async def _ollama_cloud_window(self, route: Route, name: str) -> int | None:
        """A cloud model is never loaded here, and always has its whole window."""
        server = self._server(route)
        with suppress(NoAnswer, LookupError, TypeError):
            _, shown = await server.send(f"{server.root}/api/show", {"model": name}, PROBE_SECONDS)
            info = shown["model_info"]
            return int(info[f"{info['general.architecture']}.context_length"])
        return None

    async def _ask(
        self, route: Route, name: str, system: str, prompt: str, max_tokens: int, seconds: float
    ) -> dict[str, Any] | Fault:
        path, body = _request(route, system, prompt, max_tokens)
        try:
            status, answer = await self._server(route).send(
                f"{route.url}/{path}", {"model": name, **body}, seconds
            )
        except NoAnswer:
            return unreachable(route.address)
        return fault_in(route.address, status, answer, route.secret("api_key")) or dict(answer)


def _request(route: Route, system: str, prompt: str, max_tokens: int) -> tuple[str, dict[str, Any]]:
    messages = [{"role": "user", "content": prompt}]
    if route.provider == "anthropic":
        body = {"messages": messages, "max_tokens": max_tokens}
        return "messages", body | {"system": system} if system else body
    if system:
        messages.insert(0, {"role": "system", "content": system})
    if route.uses_responses:
        limit = max(max_tokens, LEAST_RESPONSE_TOKENS)
        return "responses", {"input": messages, "max_output_tokens": limit, "store": False}
    # OpenAI has retired the name that every other server knows.
    limit_field = "max_completion_tokens" if route.provider == "openai" else "max_tokens"
    return "chat/completions", {"messages": messages, limit_field: max_tokens}


def _completion(route: Route, answer: dict[str, Any]) -> tuple[str, int, int]:
    usage = answer.get("usage") or {}
    if route.provider == "anthropic":
        text = answer["content"]
        read, written = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
    elif route.uses_responses:
        parts = [part for item in answer["output"] if item["type"] == "message" for part in item["content"]]
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        read, written = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
    else:
        text = answer["choices"][0]["message"]["content"]
        read, written = usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)
    if isinstance(text, list):  # Anthropic's, and that of Mistral's reasoning models
        text = "".join(block["text"] for block in text if block["type"] == "text")
    return without_reasoning(text), read, written
