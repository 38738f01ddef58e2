"""Ollama, with the models that it runs itself and those that it passes on to its cloud."""

from contextlib import suppress
from urllib.parse import urlsplit

from runner.models.servers.base import (
    HOSTED_WINDOW,
    LOAD_SECONDS,
    PROBE_SECONDS,
    Entry,
    Http,
    Identity,
    ModelServer,
    NoAnswer,
    listed,
    owners,
)

CLOUD_HOST = "ollama.com"


class Ollama(ModelServer):
    url = "http://127.0.0.1:11434/v1"
    assumed_window = 4096
    cuts_in_silence = True

    def recognises(self, models: list[Entry]) -> bool:
        return "library" in owners(models)

    async def identify(self, http: Http, name: str, models: list[Entry]) -> Identity:
        tags = listed(await http.page(f"{http.root}/api/tags"), "models", "name")
        if not tags:
            raise NoAnswer
        for tag in tags:
            named = tag["name"].lower() in (name.lower(), f"{name.lower()}:latest")
            if named or (name == "default" and len(tags) == 1):
                digest = str(tag.get("digest"))
                cloud = bool(tag.get("remote_host")) or urlsplit(http.root).hostname == CLOUD_HOST
                return Identity(
                    _CLOUD if cloud else self, tag["name"], digest, f"{tag['name']} ({digest[:12]})"
                )
        return Identity(self, name, listed=False)

    async def window(self, http: Http, identity: Identity) -> int | None:
        """It tells a model's window only while that is loaded, which a request without a prompt does."""
        with suppress(NoAnswer):
            await http.send(f"{http.root}/api/generate", {"model": identity.name}, LOAD_SECONDS)
            for entry in listed(await http.page(f"{http.root}/api/ps"), "models", "name"):
                if entry["name"] == identity.name:
                    return entry.get("context_length")
        return None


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
