"""The running bot's half of `nightbell token`. Only the private socket leads here."""

import json

from commands.access.tokens import list_tokens, new_token, revoke_token
from commands.core.context import Context
from commands.core.entry import Core
from commands.core.reply import Caller, Reply


async def manage_tokens(core: Core, order: str) -> Reply:
    async def work(context: Context) -> Reply:
        match json.loads(order):
            case "new", name, workspaces, *flags:
                return await new_token(
                    context, name, None if workspaces is None else tuple(workspaces), writes="write" in flags
                )
            case "revoke", name, _:
                return await revoke_token(context, name)
        return await list_tokens(context)

    return await core.answer(Caller(user=core.scheduler.settings.first_operator), work)
