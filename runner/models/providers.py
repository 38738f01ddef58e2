"""A route as a pydantic-ai model. Each provider's code is imported only for a route that uses it."""

import ssl
from functools import cache
from typing import Any, cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from runner.config import Route
from runner.models.servers.table import PROVIDERS
from runner.run import Failure

CONNECT_SECONDS = 10
# Providers refuse a limit above a model's longest answer, and do not say what that is.
LONGEST_ANSWER = 16_000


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
    from pydantic_ai.profiles.openai import OpenAIModelProfile

    client = AsyncOpenAI(base_url=route.url, api_key=key, http_client=http, max_retries=0)
    if route.provider == "openai":
        from pydantic_ai.providers.openai import OpenAIProvider

        kind = OpenAIResponsesModel if route.uses_responses else OpenAIChatModel
        return kind(name, provider=OpenAIProvider(openai_client=client))
    if _is_openrouter(route):
        from pydantic_ai.models.openrouter import OpenRouterModel
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        return OpenRouterModel(name, provider=OpenRouterProvider(openai_client=client))

    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    plain = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=False,
        openai_supports_strict_tool_definition=False,
        json_schema_transformer=None,
        supports_json_schema_output=True,
        may_tokenize_special_tokens_in_content=True,
        # The library would show a block that is never closed, and drop a tag that a report writes about.
        thinking_tags=("<|reasoning|>", "<|/reasoning|>"),
    )
    provider = OpenAICompatibleProvider(route.provider, openai_client=client, profile=plain)
    return OpenAIChatModel(name, provider=provider)


def _is_openrouter(route: Route) -> bool:
    """Also for a route that gives its address in place of its name."""
    by_address = route.provider == "openai-compatible" and route.url == PROVIDERS["openrouter"].url
    return by_address or route.provider == "openrouter"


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


def settings_for(
    route: Route, name: str, priority: int, seconds: float, max_tokens: int | None
) -> ModelSettings:
    # A local model can take many minutes over one answer. Only the job's own timeout bounds that.
    settings: dict[str, Any] = {"timeout": httpx2.Timeout(seconds + 60, connect=CONNECT_SECONDS)}
    # Without a limit Anthropic's answer would be streamed, and an outage hidden under status 200.
    if route.provider == "anthropic" or (max_tokens and route.hosted):
        max_tokens = min(max_tokens or LONGEST_ANSWER, LONGEST_ANSWER)
    if max_tokens:
        settings["max_tokens"] = max_tokens
    if route.send_priority:
        settings["extra_body"] = {"priority": priority}
    if route.reasoning_effort:
        # The common setting is dropped for a model that the library does not know, as local ones often are.
        common = route.provider == "anthropic" or _is_openrouter(route)
        settings["thinking" if common else "openai_reasoning_effort"] = route.reasoning_effort
    if route.hosted and route.provider == "anthropic":
        settings["anthropic_cache"] = True
    if _is_openrouter(route) and name.removeprefix("~").startswith("anthropic/"):
        settings["cache"] = True  # its other models cache unasked
    if route.uses_responses:
        settings["openai_store"] = False
    return cast(ModelSettings, settings)
