"""OpenRouter, which has variants of a model that it does not list."""

from collections.abc import Mapping

from runner.models.servers.base import Entry, ModelServer


class OpenRouter(ModelServer):
    url, hosted = "https://openrouter.ai/api/v1", True

    def entry_for(self, name: str, by_id: Mapping[str, Entry]) -> Entry | None:
        return by_id.get(name) or by_id.get(name.partition(":")[0])  # such as :nitro
