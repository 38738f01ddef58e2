"""Web search through SearXNG or Brave. The config names the server, so it may be a private one."""

import asyncio
from http import HTTPStatus
from typing import TypeVar

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError
from yarl import URL

from runner.config import MissingSecret, Search
from runner.run import Failure
from runner.web.addresses import parse_url
from runner.web.client import read_body, session_for, status_failure
from runner.web.page import plain
from runner.web.readable import listed

RESULTS = 8
BRAVE_URL = "https://api.search.brave.com"
# Brave's smallest plan allows one request a second, and models search several times at once.
RATE_LIMIT_WAITS = (1.1, 2.2, 3.3)

Answer = TypeVar("Answer", bound=BaseModel)


class _Hit(BaseModel):
    title: str | None = None
    url: str | None = None
    snippet: str | None = Field(None, validation_alias=AliasChoices("content", "description"))
    date: str | None = Field(None, validation_alias=AliasChoices("publishedDate", "page_age"))


class _Searxng(BaseModel):
    results: list[_Hit]
    unresponsive_engines: list[list[str]] = []


class _Brave(BaseModel):
    type: str
    results: list[_Hit] = Field([], validation_alias=AliasPath("web", "results"))  # absent when none match


async def search(config: Search, query: str) -> str:
    hits = await (_brave if config.provider == "brave" else _searxng)(config, query)
    return "\n".join(
        listed(hit.title or "", hit.url or "", (hit.date or "")[:10], hit.snippet or "")
        for hit in hits[:RESULTS]
    )


async def _searxng(config: Search, query: str) -> list[_Hit]:
    if not config.base_url:
        raise Failure("SearXNG needs its address: set base_url under [search] in the config.")
    url = _endpoint(config.base_url, "/search").with_query(q=query, format="json")
    key = _key(config)  # SearXNG has no keys, but a proxy in front of it may
    refusals = {403: "SearXNG refuses JSON. Add json to search.formats in its settings.yml."}
    answer = await _ask(url, {"Authorization": f"Bearer {key}"} if key else {}, refusals, _Searxng)
    if answer.unresponsive_engines and not answer.results:
        causes = ", ".join(": ".join(engine) for engine in answer.unresponsive_engines)
        raise Failure(f"SearXNG found nothing, and some of its engines failed ({causes}).")
    return answer.results


async def _brave(config: Search, query: str) -> list[_Hit]:
    if not (key := _key(config)):
        raise Failure("Brave Search needs a key: set api_key_env under [search] in the config.")
    url = _endpoint(config.base_url or BRAVE_URL, "/res/v1/web/search").with_query(q=query, count=RESULTS)
    # A wrong key is a 422 there, like a wrong query, which the tool has ruled out.
    refusals = dict.fromkeys(
        (401, 403, 422), "Brave Search refuses the key. Check it under [search] in the config."
    )
    refusals[402] = "The Brave Search plan is used up. Raise its limit."
    answer = await _ask(url, {"X-Subscription-Token": key, "Accept": "application/json"}, refusals, _Brave)
    for hit in answer.results:
        hit.snippet = plain(hit.snippet or "")
    return answer.results


def _key(config: Search) -> str | None:
    try:
        return config.secret("api_key")
    except MissingSecret as error:
        raise Failure(f"[search] {error}") from None


def _endpoint(base_url: str, path: str) -> URL:
    base = parse_url(base_url)
    return base.with_path(base.path.rstrip("/").removesuffix(path) + path)


async def _ask(url: URL, headers: dict[str, str], refusals: dict[int, str], shape: type[Answer]) -> Answer:
    waits = list(RATE_LIMIT_WAITS)
    async with session_for(url) as session:
        while True:
            # A redirect would take the key along.
            async with session.get(url, headers=headers, allow_redirects=False) as response:
                body = await read_body(response)
            if response.status != HTTPStatus.TOO_MANY_REQUESTS or not waits:
                break
            await asyncio.sleep(waits.pop(0))
    if response.status in refusals:
        raise Failure(refusals[response.status])
    if response.status != HTTPStatus.OK:
        raise status_failure(response)
    try:
        return shape.model_validate_json(body)
    except ValidationError:
        raise Failure(f"{url.host} sent no search results. Check [search] in the config.") from None
