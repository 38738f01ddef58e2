"""Which model a server really has under a name. Each kind of server tells it differently."""

from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote, urlsplit

from runner.models.server import NoAnswer, Server

Entry = dict[str, Any]

OLLAMA_CLOUD = "ollama.com"
_WINDOW_KEYS = ("max_model_len", "context_length", "max_context_length", "context_window", "max_input_tokens")


@dataclass(frozen=True, slots=True)
class Identity:
    name: str  # what a request must ask for
    resolved: str | None = None
    label: str | None = None
    listed: bool = True
    window: int | None = None
    ollama: bool = False  # Ollama runs it itself
    ollama_cloud: bool = False


async def identify(server: Server, name: str) -> Identity:
    """Raises `NoAnswer` rather than return half an identity, which would look like another model."""
    paging = "?limit=1000" if server.route.provider == "anthropic" else ""
    entries = listed(await server.page(f"{server.route.url}/models{paging}"), "data", "id")
    if not entries:
        raise NoAnswer
    owners = [entry.get("owned_by") for entry in entries]
    if server.route.provider == "ollama" or "library" in owners:
        return await _on_ollama(server, name)
    # In router mode llama.cpp gives each model a status, and chooses by name like any catalogue.
    if owners == ["llamacpp"] and "status" not in entries[0]:
        return await _on_llama_cpp(server, name, entries[0])
    return await _in_catalogue(server, name, entries)


def listed(page: Entry, key: str, named_by: str) -> list[Entry]:
    entries = page.get(key)
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get(named_by), str)]


async def _on_llama_cpp(server: Server, name: str, entry: Entry) -> Identity:
    props = await server.page(f"{server.root}/props")
    meta = entry.get("meta") or {}
    path = props.get("model_path") or entry["id"]
    return Identity(
        name,
        resolved=f"{path} ({meta.get('n_params')} parameters, {meta.get('size')} bytes)",
        label=PureWindowsPath(path).name.removesuffix(".gguf"),  # splits at either kind of slash
        window=props.get("default_generation_settings", {}).get("n_ctx") or meta.get("n_ctx"),
    )


async def _on_ollama(server: Server, name: str) -> Identity:
    tags = listed(await server.page(f"{server.root}/api/tags"), "models", "name")
    if not tags:
        raise NoAnswer
    for tag in tags:
        named = tag["name"].lower() in (name.lower(), f"{name.lower()}:latest")
        if named or (name == "default" and len(tags) == 1):
            digest = str(tag.get("digest"))
            cloud = bool(tag.get("remote_host")) or urlsplit(server.root).hostname == OLLAMA_CLOUD
            label = f"{tag['name']} ({digest[:12]})"
            return Identity(tag["name"], digest, label, ollama=not cloud, ollama_cloud=cloud)
    return Identity(name, listed=False, ollama=True)


async def _in_catalogue(server: Server, name: str, entries: list[Entry]) -> Identity:
    by_id = {entry["id"]: entry for entry in entries}
    entry = by_id.get(name)
    if not entry and server.route.provider == "openrouter":
        entry = by_id.get(name.partition(":")[0])  # variants such as :nitro are not listed
    if not entry and name == "default" and len({_concrete(server, each) for each in entries}) == 1:
        entry, name = entries[0], entries[0]["id"]
    # Anthropic and xAI resolve aliases that they do not list.
    entry = entry or await server.page(f"{server.route.url}/models/{quote(name, safe='')}")
    if "id" not in entry:
        return Identity(name, listed=False)
    window = next((entry[key] for key in _WINDOW_KEYS if isinstance(entry.get(key), int)), None)
    concrete = _concrete(server, entry)
    return Identity(name, concrete, PureWindowsPath(concrete).name, window=window)


def _concrete(server: Server, entry: Entry) -> str:
    behind_alias = entry.get("name") if server.route.provider == "mistral" else None
    return str(entry.get("root") or entry.get("canonical_slug") or behind_alias or entry["id"])
