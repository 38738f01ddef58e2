"""HTTP with a calendar's login. The config chose the address, so no job's host rules apply."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from runner.run import Failure
from runner.web.client import MAX_REDIRECTS, read_body, redirect_of, status_failure


class Refused(Failure):
    def __init__(self, words: str, status: int) -> None:
        super().__init__(words)
        self.status = status


@dataclass(slots=True)
class Client:
    session: aiohttp.ClientSession
    home: URL
    user: str | None
    password: str = field(repr=False)
    wants_digest: bool = False

    async def request(
        self, method: str, url: URL, headers: Mapping[str, str] | None = None, body: bytes | None = None
    ) -> tuple[URL, str, bytes]:
        """Where the answer came from, its type and its body. aiohttp would follow some redirects with a GET."""
        for _ in range(MAX_REDIRECTS):
            own, middlewares = dict(headers or {}), []
            if self.user and self._may_log_in(url):
                if self.wants_digest:
                    middlewares.append(aiohttp.DigestAuthMiddleware(self.user, self.password))
                else:
                    own["Authorization"] = (
                        f"Basic {b64encode(f'{self.user}:{self.password}'.encode()).decode()}"
                    )
            async with self.session.request(
                method, url, headers=own, data=body, allow_redirects=False, middlewares=middlewares
            ) as response:
                challenge = response.headers.get("WWW-Authenticate", "").lower()
                if onward := redirect_of(response):
                    url = onward
                elif response.status == 401 and challenge.startswith("digest") and not self.wants_digest:
                    self.wants_digest = True
                elif response.status >= 300:
                    raise Refused(self._explained(url, response), response.status)
                else:
                    return url, response.headers.get("Content-Type", ""), await read_body(response)
        raise Failure(f"{self.home.host} redirects more than {MAX_REDIRECTS} times. It may want a login.")

    def _may_log_in(self, url: URL) -> bool:
        """iCloud keeps an account on a host beside the one that is typed."""
        if url.origin() == self.home.origin():
            return True
        host = self.home.host or ""
        domain = host.partition(".")[2] if host.endswith(".icloud.com") else host
        return url.scheme == "https" and f".{url.host}".endswith(f".{domain}")

    def _explained(self, url: URL, response: aiohttp.ClientResponse) -> str:
        if response.status != 401 or not self.user:
            return str(status_failure(response))
        if not self._may_log_in(url):
            return f"{self.home.host} leads to {url.origin()}, which gets no password. If it should, name that address."
        return f"{url.host} refused the login. Check user and password: many providers want an app password."
