"""LM Studio, whose own API tells the quantisation of a model, and its window while it is loaded."""

from dataclasses import replace

from runner.models.servers.base import (
    LOAD_SECONDS,
    SMALL_WINDOW,
    Entry,
    Http,
    Identity,
    ModelServer,
    listed,
    owners,
    within,
)


class LMStudio(ModelServer):
    assumed_window = SMALL_WINDOW
    cuts_in_silence = True

    def recognises(self, models: list[Entry]) -> bool:
        return all(owner == "organization_owner" for owner in owners(models))

    def only_model(self, models: list[Entry]) -> Entry | None:
        """It comes with one for embeddings."""
        return super().only_model([each for each in models if not each["id"].startswith("text-embedding-")])

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        found = await super().identify(http, name, models)
        if not found.listed:
            return found
        if known := listed(await http.page(f"{http.root}/api/v1/models"), "models", "key"):
            return _among(found, known)
        for each in listed(await http.page(f"{http.root}/api/v0/models"), "data", "id"):  # before 0.4
            if each["id"] == found.name:
                return _as(found, each["id"], each.get("quantization"), each.get("loaded_context_length"))
        return found

    async def load(self, http: Http, identity: Identity) -> Identity:
        """Its request for loading would make a second instance, which is never unloaded."""
        if identity.window:
            return identity
        path, body = self.request("", "Hi", 1, hosted=False)
        await http.send(f"{http.url}/{path}", {"model": identity.name, **body}, LOAD_SECONDS)
        return await self.identify(http, identity.name, await self.models(http))


def _among(found: Identity, known: list[Entry]) -> Identity:
    """An instance can be loaded under any name."""
    loaded = [(model, each) for model in known for each in listed(model, "loaded_instances", "id")]
    named = [pair for pair in loaded if pair[1]["id"] == found.name]
    named += [pair for pair in loaded if pair[0]["key"] == found.name]
    named += [(model, {}) for model in known if model["key"] == found.name]
    if not named:
        return found
    model, instance = named[0]
    window = within(instance, "config", "context_length")
    return _as(found, model["key"], within(model, "quantization", "name"), window)


def _as(found: Identity, key: str, quantisation: str | None, window: int | None) -> Identity:
    return replace(found.backed_by(f"{key}@{quantisation}" if quantisation else key), window=window or None)
