"""The command line's door: a socket that only the bot's own user can open.

A connection carries one request and one answer, each a line of JSON.
"""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from functools import partial

from bot.config.schema import Config
from bot.control.address import MAX_REQUEST_BYTES, address, socket_path
from bot.markdown import to_plain
from commands.core.entry import Core
from commands.core.reply import Caller, Reply
from scheduler.model.refusal import Refusal

Action = Callable[[str], Awaitable[Reply | str]]


@asynccontextmanager
async def control_socket(config: Config, core: Core, actions: Mapping[str, Action]) -> AsyncIterator[None]:
    """Hold the data folder's lock first: this replaces the socket that a killed bot left."""

    async def reply_to(verb: str, text: str, folder: str, reads_data: bool) -> Reply:
        user = core.scheduler.settings.first_operator
        verbs: dict[str, Action] = {
            **actions,
            "say": partial(core.say, caller=Caller(user=user, folder=folder, reads_data=reads_data)),
        }
        if verb not in verbs:
            raise Refusal("unknown_command", f"The running bot's config gives it nothing to {verb}.")
        answer = await verbs[verb](text)
        reply = Reply(answer, {"message": to_plain(answer)}) if isinstance(answer, str) else answer
        return reply if reads_data or reply.refused else replace(reply, data={})

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            try:
                request = await _request(reader)
                reply = await reply_to(*request)
            except Refusal as refusal:
                reply = Reply.refusing(refusal)
            writer.write(await asyncio.to_thread(_answer, reply))
            await writer.drain()

    path = socket_path(config.data_dir)
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        with address(config.data_dir) as name:
            listener.bind(name)
        path.chmod(0o600)  # before it listens
        server = await asyncio.start_unix_server(attend, sock=listener, limit=MAX_REQUEST_BYTES)
        try:
            yield
        finally:
            server.close()
            path.unlink(missing_ok=True)


async def _request(reader: asyncio.StreamReader) -> tuple[str, str, str, bool]:
    try:
        request = json.loads(await reader.readline())
        return str(request["verb"]), str(request["text"]), str(request["folder"]), bool(request["data"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refusal(
            "invalid", "The bot could not read that request. If it was upgraded, restart it."
        ) from None


def _answer(reply: Reply) -> bytes:
    text = reply.attachment.text if reply.attachment else to_plain(reply.text)
    return json.dumps({"text": text, "data": reply.data}).encode() + b"\n"
