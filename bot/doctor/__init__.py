"""Checks every part, with or without a running bot, and says how to mend what is wrong."""

from collections.abc import AsyncIterator

from bot.config.schema import Config
from bot.doctor import accounts, machine, matrix, pools, routes, sandbox, web
from bot.doctor.finding import Finding

CHECKS = (
    machine.secrets,
    machine.permissions,
    machine.database,
    machine.workspaces,
    sandbox.sandbox,
    machine.browser,
    machine.bot,
    matrix.homeserver,
    web.public_link,
    accounts.calendars,
    accounts.mailboxes,
    pools.workers,
    routes.tool_calls,
)


async def examine(config: Config) -> AsyncIterator[Finding]:
    """Each finding as soon as it is made: a model can take minutes."""
    yield Finding.good("config", str(config.path))
    for check in CHECKS:
        async for finding in check(config):
            yield finding
