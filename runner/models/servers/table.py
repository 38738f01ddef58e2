"""Every model server: those that a route can name, and those that are known by their list of models."""

from typing import Literal

from runner.models.servers.base import Http, Identity, ModelServer
from runner.models.servers.codex import Codex
from runner.models.servers.hosted.anthropic import Anthropic
from runner.models.servers.hosted.mistral import Mistral
from runner.models.servers.hosted.openai import OpenAI
from runner.models.servers.hosted.openrouter import OpenRouter
from runner.models.servers.hosted.xai import XAI
from runner.models.servers.litellm import LiteLLM
from runner.models.servers.llama_cpp import LlamaCpp
from runner.models.servers.llama_swap import LlamaSwap
from runner.models.servers.lm_studio import LMStudio
from runner.models.servers.ollama import Ollama
from runner.models.servers.vllm import VLLM

Provider = Literal[
    "openai-compatible", "ollama", "openai", "anthropic", "xai", "openrouter", "mistral", "codex"
]

PROVIDERS: dict[str, ModelServer] = {
    "openai-compatible": ModelServer(),
    "openai": OpenAI(),
    "anthropic": Anthropic(),
    "xai": XAI(),
    "openrouter": OpenRouter(),
    "mistral": Mistral(),
    "ollama": Ollama(),
    "codex": Codex(),
}
_ENGINES = (LlamaCpp(), VLLM())
RECOGNISED = (PROVIDERS["ollama"], *_ENGINES, LlamaSwap(_ENGINES), LiteLLM(), LMStudio())
WAITING_METRICS = tuple(server.waiting_metric for server in RECOGNISED if server.waiting_metric)


async def identify(http: Http, provider: ModelServer, name: str, *, or_only_model: bool) -> Identity:
    models = await provider.models(http)
    # A provider mostly names a way to talk, which other servers have too.
    others = () if provider in RECOGNISED else RECOGNISED
    server = next((each for each in others if each.recognises(models)), provider)
    found = await server.identify(http, name, models)
    if not found.listed and or_only_model and (only := server.only_model(models)):
        return await server.identify(http, only["id"], models)
    return found
