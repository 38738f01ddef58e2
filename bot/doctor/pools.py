"""Asks each pool for a worker, through Temporal and with our payload key."""

from collections.abc import AsyncIterator

from bot.config.schema import Config
from bot.doctor.finding import Finding
from runner.config import MissingSecret
from runner.temporal import Unusable, require_extra
from runner.temporal.config import TemporalConfig


async def workers(config: Config) -> AsyncIterator[Finding]:
    if not config.temporal:
        return
    try:
        require_extra()
        async for finding in _asked(config.temporal):
            yield finding
        if any(route.fallback for route in config.models.values()):
            yield Finding.good(
                "fallback", "for jobs on this machine. One with worker= waits for its own route"
            )
    except (Unusable, MissingSecret) as error:
        yield Finding.bad("temporal", str(error))


async def _asked(temporal: TemporalConfig) -> AsyncIterator[Finding]:
    from runner.temporal.bot_side.inquiry import NoAnswer, ask
    from runner.temporal.connection import Connection
    from runner.temporal.messages import Inquiry

    connection = await Connection.open(temporal)
    if trouble := await connection.trouble():
        yield Finding.bad("temporal", trouble, "Start the server, or correct [temporal] in the config.")
        return
    unlisted = "" if temporal.pools else ". To have pools checked, list them in [temporal] pools"
    yield Finding.good("temporal", f"{temporal.address} answers{unlisted}")
    for pool in temporal.pools:
        try:
            answer = await ask(connection, pool, Inquiry("presence"))
        except NoAnswer as why:
            yield Finding.bad(f"pool {pool}", str(why))
        else:
            yield Finding.good(f"pool {pool}", f"the worker {answer.answered_by} answers")
