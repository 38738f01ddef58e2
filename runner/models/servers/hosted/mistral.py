"""Mistral, whose aliases give the model behind them as their `name`."""

from runner.models.servers.base import Entry, ModelServer


class Mistral(ModelServer):
    url, hosted = "https://api.mistral.ai/v1", True

    def concrete_name(self, entry: Entry) -> str:
        return super().concrete_name(entry | {"id": entry.get("name") or entry["id"]})
