"""Requests to a homeserver, with each failure sorted into passing or final."""

import asyncio
import json
import logging
import re
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote, urlsplit

import aiohttp

from bot.matrix.errors import Away, LoggedOut, MatrixError, Refused
from scheduler.notifications.links import is_loopback

Json = dict[str, Any]

log = logging.getLogger(__name__)

_CLIENT = "/_matrix/client/v3/"
_SILENCE_SECONDS = 60  # longer than a sync's wait
_DEFAULT_PAUSE = 5.0
# These are about the account or the server, and end when someone sees to them.
_PASSING = {"M_CONSENT_NOT_GIVEN", "M_RESOURCE_LIMIT_EXCEEDED", "M_USER_LOCKED", "M_USER_SUSPENDED"}


def path(*segments: str) -> str:
    return _CLIENT + "/".join(quote(segment, safe="") for segment in segments)


def compact(value: object, *, sort_keys: bool = False) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)


class Api:
    def __init__(self, homeserver: str) -> None:
        self.homeserver = homeserver
        self.token = ""
        timeout = aiohttp.ClientTimeout(connect=15, sock_read=_SILENCE_SECONDS)
        # A proxy from the environment is for other machines.
        self._http = aiohttp.ClientSession(timeout=timeout, trust_env=not is_loopback(homeserver))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.close()

    async def get(self, where: str, **query: str) -> Json:
        return self._object(await self.request("GET", where, query=query))

    async def get_list(self, where: str) -> list[Json]:
        return list(json.loads(await self.request("GET", where)))

    async def post(self, where: str, body: Json) -> Json:
        return self._object(await self.request("POST", where, compact(body).encode()))

    async def put(self, where: str, body: Json) -> Json:
        return self._object(await self.request("PUT", where, compact(body).encode()))

    async def upload(self, data: bytes, content_type: str) -> str:
        answer = await self.request("POST", "/_matrix/media/v3/upload", data, content_type=content_type)
        return str(self._object(answer)["content_uri"])

    async def request(
        self,
        method: str,
        where: str,
        body: bytes | None = None,
        *,
        query: dict[str, str] | None = None,
        content_type: str = "application/json",
        limit: int | None = None,
    ) -> bytes:
        """Waits out rate limits. Reading stops once the answer is longer than `limit`."""
        while True:
            headers = {"Content-Type": content_type}
            if self.token:
                headers["Authorization"] = f"Bearer {self.token}"
            url = self.homeserver + where
            try:
                async with self._http.request(
                    method, url, data=body, params=query, headers=headers
                ) as response:
                    answer = await _read(response, limit)
            except (aiohttp.ClientError, TimeoutError) as error:
                raise Away(f"{self.homeserver} cannot be reached: {_cause(error)}") from error
            if response.ok:
                return answer
            details = _parsed(answer) or {}
            if response.status != 429:
                raise self._failure(response.status, details)
            pause = _pause(details, response.headers.get("Retry-After", ""))
            log.info("The homeserver asks for a pause of %.1f s", pause)
            await asyncio.sleep(pause)

    def _object(self, answer: bytes) -> Json:
        if (parsed := _parsed(answer)) is None:
            raise Away(f"{self.homeserver} does not answer as a Matrix homeserver does")
        return parsed

    def _failure(self, status: int, details: Json) -> MatrixError:
        refusal, code = Refused(status, details), details.get("errcode")
        if code == "M_UNKNOWN_TOKEN":
            return LoggedOut(str(refusal))
        # An answer with no code comes from a proxy, whose homeserver may be back soon.
        from_homeserver = code or "flows" in details or status == 413
        if status >= 500 or status == 408 or code in _PASSING or not from_homeserver:
            return Away(f"{self.homeserver} answers: {refusal}")
        return refusal


async def discover(server_or_user: str) -> str:
    """The homeserver's address for a user id, a server name or a URL."""
    typed = server_or_user.strip()
    server = typed.partition(":")[2] if typed.startswith("@") else typed
    address = (server if "://" in server else f"https://{server}").rstrip("/")
    try:
        if not urlsplit(address).hostname:
            raise ValueError
        # A port in a server name is for federation. The delegation is on the host's own website.
        site = address if "://" in server else re.sub(r":\d+$", "", address)
        async with Api(site) as api:
            with suppress(MatrixError, KeyError, TypeError):
                delegated = (await api.get("/.well-known/matrix/client"))["m.homeserver"]["base_url"]
                address = str(delegated).rstrip("/")
        async with Api(address) as api:
            if "versions" not in await api.get("/_matrix/client/versions"):
                raise ValueError
    except (MatrixError, ValueError) as error:
        cause = f" ({error})" if isinstance(error, MatrixError) else ""
        raise MatrixError(
            f"No homeserver found for {typed}{cause}. Give its address, such as https://matrix.example.org."
        ) from None
    return address


async def _read(response: aiohttp.ClientResponse, limit: int | None) -> bytes:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if limit is not None and len(data) > limit:
            break
    return bytes(data)


def _parsed(answer: bytes) -> Json | None:
    with suppress(ValueError):
        if isinstance(value := json.loads(answer), dict):
            return value
    return None


def _pause(details: Json, header: str) -> float:
    """The body's figure is the finer one. The header is in whole seconds."""
    if isinstance(milliseconds := details.get("retry_after_ms"), int):
        return max(milliseconds / 1000, 0.05)
    return max(float(header), 1) if header.isdecimal() else _DEFAULT_PAUSE


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientSSLError):
        return "its certificate is not trusted"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its name is not known"
    return "no answer in time" if isinstance(error, TimeoutError) else "no connection"
