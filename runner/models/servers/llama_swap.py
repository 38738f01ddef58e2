"""llama-swap, which starts another server for each name. That one tells its model while it runs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from runner.models.servers.base import (
    DEFAULT,
    LOAD_SECONDS,
    Entry,
    Http,
    Identity,
    ModelServer,
    NoAnswer,
    listed,
    owners,
)


class LlamaSwap(ModelServer):
    def __init__(self, upstreams: Sequence[ModelServer]) -> None:
        self._upstreams = upstreams

    def recognises(self, models: list[Entry]) -> bool:
        return all(owner == "llama-swap" for owner in owners(models))

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        found = await super().identify(http, name, models)
        if not found.listed:
            # It lists no alias by default. Without a last slash this is a redirect, which starts nothing.
            status, _ = await http.send(f"{http.root}/{_upstream(name)}")
            if status == 404:
                return found
            if status >= 400:
                raise NoAnswer
            found = self.identity_of(name, {"id": name}, models)
        with suppress(NoAnswer):
            running = listed(await http.page(f"{http.root}/running"), "running", "model")
            if any(each["model"] == found.name and each.get("state") == "ready" for each in running):
                return await self._seen_through(http, found)
        return found

    async def load(self, http: Http, identity: Identity) -> Identity:
        if identity.behind:
            return identity
        await http.send(f"{http.below(_upstream(identity.name)).url}/models", None, LOAD_SECONDS)
        return await self._seen_through(http, identity)

    async def _seen_through(self, http: Http, found: Identity) -> Identity:
        inner = http.below(_upstream(found.name))
        models = await self.models(inner)
        server = next((each for each in self._upstreams if each.recognises(models)), ModelServer())
        real = await server.identify(inner, found.name, models)
        real = real if real.listed else await server.identify(inner, DEFAULT, models)
        found = replace(found, window=real.window or found.window)
        return found.backed_by(real.behind or real.resolved) if real.resolved and not real.unseen else found


def _upstream(name: str) -> str:
    return f"upstream/{quote(name)}"
