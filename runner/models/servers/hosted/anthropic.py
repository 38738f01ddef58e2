"""Anthropic, and servers that speak its Messages API."""

from types import MappingProxyType

from runner.models.servers.base import Entry, ModelServer, messages, text_of, tokens_in


class Anthropic(ModelServer):
    url, hosted = "https://api.anthropic.com/v1", True
    takes_priority = takes_schema = False
    headers = MappingProxyType({"anthropic-version": "2026-10-21"})
    models_path = "models?limit=1000"

    def api_url(self, base_url: str) -> str:
        """Its convention leaves the version out of the base URL."""
        return f"{base_url.removesuffix('/v1')}/v1"

    def request(self, system: str, prompt: str, max_tokens: int, *, hosted: bool) -> tuple[str, Entry]:
        body = {"messages": messages("", prompt), "max_tokens": max_tokens}
        return "messages", body | {"system": system} if system else body

    def completion(self, answer: Entry, *, hosted: bool) -> tuple[str, int, int]:
        return text_of(answer["content"]), *tokens_in(answer)
