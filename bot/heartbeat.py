"""Pings a URL unless the verdict is that the bot has stopped, so that something else can watch the watcher."""

import logging
from collections.abc import Awaitable, Callable

import aiohttp

from scheduler.engine.clock import Clock
from scheduler.model.verdict import Verdict

log = logging.getLogger(__name__)
INTERVAL = 60
UNWELL_INTERVAL = 2


async def beat(url: Callable[[], str | None], judge: Callable[[], Awaitable[Verdict]], clock: Clock) -> None:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session:
        while True:
            try:
                if address := url():
                    if (verdict := await judge()).halt:
                        await clock.sleep(UNWELL_INTERVAL)
                        continue
                    # The one header that monitors and access logs show.
                    says = {"User-Agent": f"Nightbell ({verdict.headline})"}
                    async with session.get(address, headers=says, raise_for_status=True):
                        pass
            except (aiohttp.ClientError, TimeoutError) as error:
                # Not the error's text: it holds the URL, which is often a secret.
                log.warning("the heartbeat was not taken: %s", type(error).__name__)
            except Exception:
                log.exception("the heartbeat has no verdict")
            await clock.sleep(INTERVAL)
