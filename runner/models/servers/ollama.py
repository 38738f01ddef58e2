"""Ollama, with the models that it runs itself and those that it passes on to its cloud."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from runner.models.servers.base import (
    DEFAULT,
    HOSTED_WINDOW,
    LOAD_SECONDS,
    PROBE_SECONDS,
    SMALL_WINDOW,
    Entry,
    Http,
    Identity,
    ModelServer,
    NoAnswer,
    listed,
    owners,
    within,
)

CLOUD_HOST = "ollama.com"


class Ollama(ModelServer):
    url = "http://127.0.0.1:11434/v1"
    assumed_window = SMALL_WINDOW
    cuts_in_silence = True

    def recognises(self, models: list[Entry]) -> bool:
        return "library" in owners(models) or all(map(_is_owned_by_namespace, models))

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        status, page = await http.send(f"{http.root}/api/tags")
        if status in (401, 403, 404):  # a proxy that passes on the common API alone
            found = await super().identify(
                http, name if ":" in name or name == DEFAULT else f"{name}:latest", models
            )
            return replace(found, resolved=None)
        if not (tags := listed(page, "models", "name")):
            raise NoAnswer
        for tag in tags:
            named = tag["name"].lower() in (name.lower(), f"{name.lower()}:latest")
            if named or (name == DEFAULT and len(tags) == 1):
                digest = str(tag.get("digest"))
                cloud = bool(tag.get("remote_host")) or urlsplit(http.root).hostname == CLOUD_HOST
                label = f"{tag['name']} ({digest[:12]})"
                return Identity(_CLOUD if cloud else self, tag["name"], digest, label, passed_on=cloud)
        return Identity(self, name, listed=False)

    async def window(self, http: Http, identity: Identity) -> int | None:
        """It tells a model's window only while that is loaded, which a request without a prompt does."""
        with suppress(NoAnswer):
            await http.send(f"{http.root}/api/generate", {"model": identity.name}, LOAD_SECONDS)
            for entry in listed(await http.page(f"{http.root}/api/ps"), "models", "name"):
                if entry["name"] == identity.name:
                    return entry.get("context_length")
        return None

    async def dropped_messages(self, http: Http, request: Entry) -> bool:
        """It drops the oldest, and counts only the rest. Asked for the prompt alone, it runs no model."""
        oldest = next((each["content"] for each in request["messages"] if each["role"] == "user"), None)
        asked = request | {"_debug_render_only": True, "max_tokens": 1}
        _, answer = await http.send(f"{http.url}/chat/completions", asked, LOAD_SECONDS)
        prompt = within(answer, "_debug_info", "rendered_template")
        if not (isinstance(oldest, str) and isinstance(prompt, str)):
            return False
        # A template may trim a message, or take a switch such as /no_think out of it.
        words = re.findall(r"(?<![/\w])\w+", oldest)
        rendered = iter(re.findall(r"\w+", prompt))
        return not all(any(word in each for each in rendered) for word in words)


def _is_owned_by_namespace(entry: Entry) -> bool:
    """Its names are [HOST/]NAMESPACE/MODEL:TAG."""
    *place, model = entry["id"].split("/")
    return ":" in model and place[-1:] == [entry.get("owned_by")]


class OllamaCloud(ModelServer):
    assumed_window = HOSTED_WINDOW

    async def window(self, http: Http, identity: Identity) -> int | None:
        """A cloud model is never loaded here, and always has its whole window."""
        with suppress(NoAnswer, LookupError, TypeError):
            _, shown = await http.send(f"{http.root}/api/show", {"model": identity.name}, PROBE_SECONDS)
            info = shown["model_info"]
            return int(info[f"{info['general.architecture']}.context_length"])
        return None


_CLOUD = OllamaCloud()
