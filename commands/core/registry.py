"""Which function carries out each command of the grammar."""

from collections.abc import Awaitable, Callable

from commands.core.context import Context
from commands.core.reply import Reply
from commands.grammar import COMMANDS, Request
from commands.grammar.mistake import Unclear
from scheduler.model.refusal import Refusal

Handler = Callable[[Context, Request], Awaitable[Reply]]
HANDLERS: dict[str, Handler] = {}


def handles(*commands: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(commands, handler))
        return handler

    return register


async def dispatch(context: Context, request: Request) -> Reply:
    if COMMANDS[request.command].operators_only and not context.operator:
        raise Refusal("forbidden", f"`{request.command}` is for operators. What you can do: `help`")
    try:
        return await HANDLERS[request.command](context, request)
    except Unclear as unclear:
        raise unclear.within(*request.around_time) from None
