"""Pings a URL only while the bot is well, so that something else can watch the watcher."""

import logging
from collections.abc import Callable

import aiohttp

from scheduler.engine.clock import Clock

log = logging.getLogger(__name__)
INTERVAL = 60
UNWELL_INTERVAL = 2


async def beat(url: Callable[[], str | None], healthy: Callable[[], bool], clock: Clock) -> None:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session:
        while True:
            if not healthy():
                await clock.sleep(UNWELL_INTERVAL)
                continue
            try:
                if address := url():
                    async with session.get(address, raise_for_status=True):
                        pass
            except (aiohttp.ClientError, TimeoutError) as error:
                # Not the error's text: it holds the URL, which is often a secret.
                log.warning("the heartbeat was not taken: %s", type(error).__name__)
            await clock.sleep(INTERVAL)
