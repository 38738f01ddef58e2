"""Plain HTTP to one route's server."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from runner.config import Route
from runner.models.faults import read_within_limit
from runner.models.servers.base import NoAnswer

LOOKUP_SECONDS = 3
CONNECT_SECONDS = 5


class TooLarge(NoAnswer):
    pass


def decoded(content: bytes) -> Any:
    """A body as JSON, or as text if it is none."""
    try:
        return json.loads(content)
    except ValueError:
        return content.decode(errors="replace")


@dataclass(frozen=True, slots=True)
class PlainHttp:
    session: aiohttp.ClientSession
    route: Route
    patience: float = LOOKUP_SECONDS  # for a request that gives no limit of its own
    prefix: str = ""

    @property
    def url(self) -> str:
        return f"{self.root}/v1" if self.prefix else self.route.url

    @property
    def root(self) -> str:
        return self.route.url.removesuffix("/v1") + self.prefix

    def below(self, path: str) -> "PlainHttp":
        return replace(self, prefix=f"{self.prefix}/{path}")

    async def send(self, url: str, body: object = None, seconds: float = 0) -> tuple[int, Any]:
        return (await self.exchange(url, body, seconds))[:2]

    async def exchange(self, url: str, body: object, seconds: float) -> tuple[int, Any, Mapping[str, str]]:
        try:
            async with self.session.request(
                "GET" if body is None else "POST",
                url,
                json=body,
                headers=self._headers(),
                timeout=aiohttp.ClientTimeout(total=seconds or self.patience, sock_connect=CONNECT_SECONDS),
                allow_redirects=False,  # the key goes to the configured server only
                proxy=self._proxy(),
            ) as response:
                if (content := await read_within_limit(response.content.iter_any())) is None:
                    raise TooLarge
                return response.status, decoded(content), response.headers
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise NoAnswer from error

    async def page(self, url: str) -> dict[str, Any]:
        status, body = await self.send(url)
        if status in (400, 404, 405):
            return {}
        if status != 200:
            raise NoAnswer
        return body if isinstance(body, dict) else {}

    def _proxy(self) -> str | None:
        if not self.route.hosted or proxy_bypass(urlsplit(self.route.url).hostname or ""):
            return None
        proxies = getproxies()
        return proxies.get("https") or proxies.get("all")

    def _headers(self) -> dict[str, str]:
        key = self.route.secret("api_key")
        headers = dict(self.route.server.headers)
        if key and self.route.url == self.route.address:  # a password in the URL takes the same header
            headers["Authorization"] = f"Bearer {key}"
        return headers
