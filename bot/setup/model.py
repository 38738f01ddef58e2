"""The [models] table: finds what the user's server offers."""

from argparse import Namespace
from typing import Any

import aiohttp
from pydantic import ValidationError

from bot.cli.output import printable
from bot.problem import Problem
from bot.setup.questions import ask, insist, require_variable
from runner.config import Route
from runner.models.plain_http import PlainHttp
from runner.models.servers.base import NoAnswer, listed
from runner.models.servers.table import PROVIDERS
from scheduler.model.refusal import nearest

MOST_LISTED = 30
ANSWER_SECONDS = 15
WITH_AN_ADDRESS = [name for name, server in PROVIDERS.items() if server.url]


class KeyRefused(Problem):
    pass


def route_to(place: str) -> dict[str, Any]:
    """A route's first keys, from a provider's name or a server's address."""
    if place.casefold() in WITH_AN_ADDRESS:
        return {"provider": place.casefold()}
    url = place if "://" in place else f"http://{place}"
    return {
        "provider": "openai-compatible",
        "base_url": url.removesuffix("/").removesuffix("/chat/completions"),
    }


async def offered(keys: dict[str, Any]) -> list[str]:
    try:
        route = Route.model_validate(keys | {"model": "any"})
    except ValidationError:
        raise Problem("That is not a server's address. One looks like: http://127.0.0.1:8000/v1") from None
    async with aiohttp.ClientSession() as session:
        try:
            status, page = await PlainHttp(session, route).send(
                f"{route.url}/{route.server.models_path}", seconds=ANSWER_SECONDS
            )
        except NoAnswer:
            raise Problem(
                f"Nothing answers at {route.address}. Start the server, or correct its address."
            ) from None
    if status in (401, 403):
        raise KeyRefused(f"{route.address} needs an API key that it accepts.")
    if names := [entry["id"] for entry in listed(page, "data", "id")]:
        return names
    raise Problem(f"{route.address}/models lists no model (HTTP {status}). Load one, or correct the address.")


async def models_table(args: Namespace) -> dict[str, Any]:
    async def find_server() -> tuple[dict[str, Any], list[str]]:
        question = f"Your model server's address, or one of {', '.join(WITH_AN_ADDRESS)}, none"
        place = args.model_url or ask(question, "--model-url")
        return ({}, []) if place.casefold() == "none" else await _connect(route_to(place), args.api_key_env)

    keys, names = await insist(find_server, given=bool(args.model_url))
    if not keys:
        return {}
    keys["model"] = await insist(lambda: choose(names, args.model), given=bool(args.model))
    return {keys["provider"] if PROVIDERS[keys["provider"]].hosted else "local": keys}


async def _connect(keys: dict[str, Any], key_variable: str | None) -> tuple[dict[str, Any], list[str]]:
    if key_variable:
        require_variable(key_variable, "--api-key-env")
        keys["api_key_env"] = key_variable
        return keys, await offered(keys)
    try:
        if not PROVIDERS[keys["provider"]].hosted:
            return keys, await offered(keys)
    except KeyRefused:
        pass
    keys["api_key"] = ask("Its API key", "--api-key-env", secret=True).strip()
    return keys, await offered(keys)


async def choose(names: list[str], wanted: str | None) -> str:
    if not wanted and len(names) == 1:
        return names[0]
    numbered = {str(number): name for number, name in enumerate(names[:MOST_LISTED], start=1)}
    if not wanted:
        print(printable("\n".join(f"{number:>4}  {name}" for number, name in numbered.items())))
        wanted = ask(f"Which of its {len(names)} models, by number or name", "--model")
    name = numbered.get(wanted, wanted)
    if name not in names and f"{name}:latest" not in names:
        raise Problem(f"The server lists no such model. Did you mean {nearest(name, names) or names[0]}?")
    return name
