"""Whether a report's link leads to this bot."""

import errno
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

import aiohttp
from aiohttp import web

from bot.cli.client import is_running
from bot.config.schema import Config, Http
from bot.doctor.finding import Finding

PART = "links"
PROBED_PATH = "/run/none"  # a proxy may pass on nothing but the pages
ANSWER_SECONDS = 10


async def public_link(config: Config) -> AsyncIterator[Finding]:
    http = config.http
    async with AsyncExitStack() as stack:
        try:
            if not is_running(config.data_dir):
                await _stand_in(http, stack)
        except OSError as error:
            cause = "another program listens there" if error.errno == errno.EADDRINUSE else error.strerror
            yield Finding.bad(PART, f"cannot listen on {http.listen}: {cause}", "Change listen under [http].")
            return
        own = await _probe(http.local_url)
        public = await _probe(http.url)
    if own is None:
        yield Finding.bad(PART, f"the bot does not answer at {http.local_url}", "Restart it.")
    elif public != own:
        cause = "does not answer" if public is None else f"answers {public[0]}, but not from this bot"
        fix = f"Have your reverse proxy pass it to {http.local_url}, or correct public_url under [http]."
        yield Finding.bad(PART, f"{http.url} {cause}", fix)
    elif not http.public_url:
        yield Finding.doubtful(PART, f"{http.url} may not open on your phone", "Set public_url under [http].")
    else:
        yield Finding.good(PART, f"{http.url} leads to this bot")


async def _stand_in(http: Http, stack: AsyncExitStack) -> None:
    """Listens where the bot would, and answers with a word that no other server knows."""
    word = secrets.token_hex(8)

    async def answer(_: web.BaseRequest) -> web.Response:
        return web.Response(text=word)

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, http.host, http.port).start()


async def _probe(url: str) -> tuple[int, bytes] | None:
    timeout = aiohttp.ClientTimeout(total=ANSWER_SECONDS)
    try:
        async with aiohttp.request(
            "GET", url + PROBED_PATH, timeout=timeout, allow_redirects=False
        ) as response:
            return response.status, await response.read()
    except (aiohttp.ClientError, TimeoutError):
        return None
