"""A route as a pydantic-ai model. Each provider's code is imported only for a route that uses it."""

import ssl
from functools import cache
from typing import Any, cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from runner.config import Route
from runner.models.dialects.base import LONGEST_ANSWER, Request, is_openrouter
from runner.run import Failure

CONNECT_SECONDS = 10


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates is slow, so the fork server does it once for all runs."""
    return httpx2.create_ssl_context()


def build_model(route: Route, name: str, http: httpx2.AsyncClient) -> Model:
    # Given no key, an SDK would take one from the environment and send it to this route's server.
    key = route.secret("api_key") or "none"
    if route.provider == "anthropic":
        return _anthropic(route, name, key, http)

    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel

    client = AsyncOpenAI(base_url=route.url, api_key=key, http_client=http, max_retries=0)
    if route.provider == "openai":
        from pydantic_ai.providers.openai import OpenAIProvider

        kind = OpenAIResponsesModel if route.uses_responses else OpenAIChatModel
        return kind(name, provider=OpenAIProvider(openai_client=client))

    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    return OpenRouterModel(name, provider=OpenRouterProvider(openai_client=client))


def _anthropic(route: Route, name: str, key: str, http: httpx2.AsyncClient) -> Model:
    try:
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider
    except ImportError:
        raise Failure("The anthropic provider needs an extra: pip install 'nightbell[anthropic]'") from None
    client = AsyncAnthropic(
        base_url=route.url.removesuffix("/v1"), api_key=key, http_client=http, max_retries=0
    )
    return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=client))


def settings_for(route: Route, request: Request) -> ModelSettings:
    settings: dict[str, Any] = {"timeout": httpx2.Timeout(request.seconds, connect=CONNECT_SECONDS)}
    # Without a limit Anthropic's answer would be streamed, and an outage hidden under status 200.
    if route.provider == "anthropic":
        settings["max_tokens"] = min(request.max_tokens or LONGEST_ANSWER, LONGEST_ANSWER)
    elif request.max_tokens:
        settings["max_tokens"] = request.max_tokens
    if request.temperature is not None:
        settings["temperature"] = request.temperature
    if request.priority is not None:
        settings["extra_body"] = {"priority": request.priority}
    if route.reasoning_effort:
        # The common setting is dropped for a model that the library does not know, as local ones often are.
        common = route.provider == "anthropic" or is_openrouter(route)
        settings["thinking" if common else "openai_reasoning_effort"] = route.reasoning_effort
    if route.hosted and route.provider == "anthropic":
        settings["anthropic_cache"] = True
    if is_openrouter(route) and request.model.removeprefix("~").startswith("anthropic/"):
        settings["cache"] = True  # its other models cache unasked
    if route.uses_responses:
        settings["openai_store"] = False
    return cast(ModelSettings, settings)
