"""llama.cpp, which answers to any name with the one file that it has loaded, and its router, which chooses by name."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from urllib.parse import quote

from runner.models.servers.base import LOAD_SECONDS, Entry, Http, Identity, ModelServer, owners, within
from runner.models.spelling import described, short_name

_SOURCES = ("--model", "-m", "--model-url", "--hf-repo", "--hf-file", "--docker-repo")
_ADAPTERS = ("--lora", "--lora-scaled")


class LlamaCpp(ModelServer):
    waiting_metric = "llamacpp:requests_deferred"

    def recognises(self, models: list[Entry]) -> bool:
        return all(owner == "llamacpp" for owner in owners(models))

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        entry, *others = models
        if others or "status" in entry:
            return await _ROUTER.identify(http, name, models)
        props = await http.page(f"{http.root}/props")
        resolved = _weights(entry, props.get("model_path") or entry["id"])
        return Identity(self, name, resolved, short_name(resolved), window=_window(entry, props))


class Router(ModelServer):
    """It tells a model's file at any time, and its size and window once it is loaded."""

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        # Settings at the top of a presets file are listed as a model too.
        return await super().identify(http, name, [each for each in models if _files(each) != []])

    def entry_for(self, name: str, by_id: Mapping[str, Entry]) -> Entry | None:
        aliased = (entry for entry in by_id.values() if name in (entry.get("aliases") or ()))
        return by_id.get(name) or next(aliased, None)

    def identity_of(self, name: str, entry: Entry, models: list[Entry]) -> Identity:
        found = replace(super().identity_of(name, entry, models), window=_window(entry, {}))
        return found.backed_by(_weights(entry, *files)) if (files := _files(entry)) else found

    async def load(self, http: Http, identity: Identity) -> Identity:
        if identity.window:
            return identity
        _, props = await http.send(f"{http.root}/props?model={quote(identity.name)}", None, LOAD_SECONDS)
        loaded = await self.identify(http, identity.name, await self.models(http))
        return replace(loaded, window=loaded.window or _window({}, props))


def _files(entry: Entry) -> list[str] | None:
    """None if the router keeps its arguments to itself."""
    if not (arguments := within(entry, "status", "args")):
        return None
    given = list(pairwise(map(str, arguments)))
    return [value for wanted in (*_SOURCES, *_ADAPTERS) for option, value in given if option == wanted]


def _weights(entry: Entry, *files: str) -> str:
    return described(*files, parameters=within(entry, "meta", "n_params"), size=within(entry, "meta", "size"))


def _window(entry: Entry, props: object) -> int | None:
    return within(props, "default_generation_settings", "n_ctx") or within(entry, "meta", "n_ctx") or None


_ROUTER = Router()
