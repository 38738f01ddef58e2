"""Starts the demo's parts side by side, and takes them all down again."""

import asyncio
import logging
import os
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from bot.demo.homeserver import Homeserver, HomeserverError
from bot.demo.model import ALIAS, SmallModel
from bot.problem import Problem
from bot.setup.model import choose, offered, route_to


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


async def play(model: SmallModel, model_url: str | None, model_name: str | None) -> None:
    os.umask(0o077)
    logging.disable()
    playing = asyncio.current_task()
    assert playing
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, playing.cancel)
    try:
        with suppress(asyncio.CancelledError):
            async with AsyncExitStack() as stack:
                stack.callback(model.stop)  # also ends the thread that waits for it
                await _play(stack, model, await _own_route(model_url, model_name) if model_url else None)
    except HomeserverError as error:
        raise Problem(str(error)) from None


async def _play(stack: AsyncExitStack, model: SmallModel, route: dict[str, Any] | None) -> None:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nightbell-demo-")))
    _progress("Starting a private homeserver…")
    server = Homeserver(folder / "homeserver")
    stack.push_async_callback(server.stop)
    # The bot takes seconds to import, which Synapse spends starting.
    await asyncio.gather(server.start(), asyncio.to_thread(import_module, "bot.demo.stage"))
    from bot.demo.stage import perform

    async def ready_route() -> dict[str, Any]:
        if not route:
            _progress("Waiting for the model…")
            await asyncio.to_thread(model.wait_until_ready)
        _progress("Starting the bot…")
        return route or {"base_url": model.url, "model": ALIAS}

    await perform(stack, folder, server, ready_route)


async def _own_route(url: str, name: str | None) -> dict[str, Any]:
    route = route_to(url) | ({"api_key_env": "MODEL_API_KEY"} if os.environ.get("MODEL_API_KEY") else {})
    names = await offered(route)
    return route | {"model": await choose(names, name or names[0])}
