"""HTTP requests within limits of size and time, and only to the addresses that a job may read."""

import asyncio
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http.client import responses
from ipaddress import ip_address

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from runner.run import Failure, NeedsApproval
from runner.web.access import Access
from runner.web.addresses import literal, own_networks, parse_url
from runner.web.headers import Headers

MAX_BYTES = 20_000_000  # after decompression
MAX_SECONDS = 60
MAX_REDIRECTS = 10
CONNECT_SECONDS = 10  # for each of a host's addresses

_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Nightbell)"}
_ADVICE = {
    401: "It wants a login.",
    403: "It wants a login or turns bots away. Try its feed or API.",
    404: "Check the URL.",
    410: "Check the URL.",
    429: "Read it less often.",
}


@dataclass(frozen=True, slots=True)
class Validators:
    """What lets a server answer "unchanged" in place of the page. They mean something at one URL only."""

    url: str
    headers: dict[str, str]


@dataclass(frozen=True, slots=True)
class Response:
    url: URL  # after redirects
    content_type: str
    body: bytes
    validators: Validators
    unchanged: bool
    status: int
    headers: tuple[tuple[str, str], ...]

    @property
    def unmodified_for(self) -> float:
        """Seconds, by the server's own clock; 0 if it does not say."""
        named = {name.lower(): value for name, value in self.headers}
        try:
            now, modified = (parsedate_to_datetime(named[name]) for name in ("date", "last-modified"))
            return (now - modified).total_seconds()
        except (KeyError, ValueError, TypeError, OverflowError):
            return 0


class _Guard(aiohttp.ThreadedResolver):
    """aiohttp connects to what its resolver returns, so a name cannot change between check and use."""

    def __init__(self, access: Access, option: str = "hosts") -> None:
        super().__init__()
        self._access, self._option = access, option
        self._own = own_networks()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        allowed = [result for result in found if self._allows(host, port, result["host"])]
        if not allowed:
            raise _refusal(host, self._option)
        return allowed

    def check_literal(self, url: URL) -> None:
        """An address in a URL never reaches the resolver."""
        host = url.raw_host or ""
        if literal(host) and not self._allows(host, url.port, host):
            raise _refusal(host, self._option)

    def _allows(self, host: str, port: int | None, address: str) -> bool:
        return self._access.may_connect(host, port, ip_address(address), self._own)


def _refusal(host: str, option: str) -> Failure:
    return Failure(
        f"{host} is on this machine or a private network. "
        f"An operator can allow it with {option}= on their own job, or in the config's [fetch] allow_private."
    )


@asynccontextmanager
async def session_for(url: URL, guard: _Guard | None = None) -> AsyncIterator[aiohttp.ClientSession]:
    """A session with one time limit for all that it does, whose errors become a `Failure`."""
    host = url.host
    connector = aiohttp.TCPConnector(resolver=guard)
    # Some sites send headers, such as their content security policy, far above aiohttp's 8 KB.
    session = aiohttp.ClientSession(connector=connector, headers=_HEADERS, max_field_size=65_536)
    try:
        async with asyncio.timeout(MAX_SECONDS), session:
            yield session
    except TimeoutError:
        raise Failure(f"{host} did not answer in full within {MAX_SECONDS} s. It may be down.") from None
    except aiohttp.ClientConnectorDNSError as error:
        raise Failure(f"Cannot find {error.host}. Check its spelling and the network.") from None
    except aiohttp.ClientSSLError as error:
        cause = getattr(error.os_error, "verify_message", "it may not speak https")
        raise Failure(f"No secure connection to {error.host}: {cause}. Check the URL.") from None
    except aiohttp.ClientConnectorError as error:
        raise Failure(f"Cannot connect to {error.host}:{error.port}. Check that it is up.") from None
    except aiohttp.ClientError:
        raise Failure(f"{host} sent a broken or incomplete answer. It may be down.") from None


async def read_body(response: aiohttp.ClientResponse) -> bytes:
    """aiohttp inflates piece by piece, so counting here stops a compressed bomb too."""
    body = bytearray()
    async for piece in response.content.iter_any():
        body += piece
        if max(len(body), response.content_length or 0) > MAX_BYTES:
            raise Failure(f"{response.url.host} sent more than {MAX_BYTES // 10**6} MB. Use a smaller page.")
    return bytes(body)


def status_failure(response: aiohttp.ClientResponse) -> Failure:
    status = f"{response.status} {responses.get(response.status, '')}".strip()
    advice = _ADVICE.get(response.status, "It may be down." if response.status >= 500 else "Check the URL.")
    return Failure(f"{response.url.host} answered {status}. {advice}")


async def get(
    first: URL, access: Access, known: Validators | None = None, headers: Headers | None = None
) -> Response:
    """Follows redirects itself, so that each one is judged like the first request."""
    url, guard = first, _Guard(access)
    async with session_for(first, guard) as session:
        for _ in range(MAX_REDIRECTS + 1):
            guard.check_literal(url)
            # Asked before the look-up: a name alone can carry a secret out.
            if access.must_ask(url):
                redirect = "" if url is first else f", which redirects to {url}"
                raise NeedsApproval(f"fetch {first}{redirect}")
            conditions = known.headers if known and known.url == str(url) else {}
            own = headers.to(url) if headers else {}
            async with session.get(url, headers={**own, **conditions}, allow_redirects=False) as response:
                if onward := redirect_of(response):
                    url = onward
                    continue
                unchanged = response.status == 304 and bool(conditions)
                if response.status >= 300 and not unchanged:
                    raise status_failure(response)
                return await _read(url, response, unchanged=unchanged)
    raise Failure(f"{first.host} redirects more than {MAX_REDIRECTS} times. It may want a login.")


async def relay(method: str, url: URL, access: Access, headers: Mapping[str, str], body: bytes) -> Response:
    """One request of a browser, which follows redirects and judges the status itself."""
    guard = _Guard(access)
    async with session_for(url, guard) as session:
        guard.check_literal(url)
        if access.must_ask(url):
            raise NeedsApproval(url.host)
        async with session.request(
            method, url, headers=headers, data=body or None, allow_redirects=False
        ) as response:
            return await _read(url, response, unchanged=False)


async def connect(url: URL, access: Access) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """A bare connection for a command, by the same rules as a request."""
    host, port, guard = url.raw_host or "", url.port or 0, _Guard(access, option="net")
    if access.must_ask(url):
        raise NeedsApproval(host)
    guard.check_literal(url)
    places = [(host, port)]
    if not literal(host):
        try:
            places = [
                (each["host"], each["port"]) for each in await guard.resolve(host, port, socket.AF_UNSPEC)
            ]
        except OSError:
            raise Failure(f"Cannot find {host}. Check its spelling and the network.") from None
    for place in places:
        with suppress(OSError):
            return await asyncio.wait_for(asyncio.open_connection(*place), CONNECT_SECONDS)
    raise Failure(f"Cannot connect to {host}:{port}. Check that it is up.")


async def _read(url: URL, response: aiohttp.ClientResponse, *, unchanged: bool) -> Response:
    headers, body = response.headers, await read_body(response)
    validators = Validators(str(url), _conditions(headers))
    content_type = headers.get("Content-Type", "")
    return Response(url, content_type, body, validators, unchanged, response.status, tuple(headers.items()))


def redirect_of(response: aiohttp.ClientResponse) -> URL | None:
    url, location = response.url, response.headers.get("Location")
    if response.status not in _REDIRECTS or location is None:
        return None
    try:
        return parse_url(str(url.join(URL(location))))
    except (Failure, ValueError):
        raise Failure(f"{url.host} redirects to something that is not a web page. Check the URL.") from None


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    conditions = {"If-None-Match": headers.get("ETag", "")}
    # A page that changed in this very second could change again under the same date.
    if headers.get("Last-Modified") != headers.get("Date"):
        conditions["If-Modified-Since"] = headers.get("Last-Modified", "")
    return {name: value for name, value in conditions.items() if 0 < len(value) < 500 and value.isprintable()}
