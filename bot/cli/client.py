"""Passes a request to the running bot, and prints its answer."""

import json
import socket
from argparse import Namespace
from pathlib import Path
from typing import Any

from bot.cli.output import NO_BOT, fail, show
from bot.config import config_file
from bot.control.address import MAX_REQUEST_BYTES, address
from bot.problem import Problem

ANSWER_SECONDS = 300


class NoBot(Problem):
    pass


def ask(data_dir: Path, verb: str, text: str, *, data: bool = True) -> tuple[str, dict[str, Any]]:
    """The bot's answer, as plain text and as data. Without `data`, that may be only a refusal's."""
    request = (
        json.dumps({"verb": verb, "text": text, "folder": str(Path.cwd()), "data": data}).encode() + b"\n"
    )
    if len(request) > MAX_REQUEST_BYTES:
        raise Problem(f"That is more than {MAX_REQUEST_BYTES >> 20} MB, the limit for a request.")
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            with address(data_dir) as name:
                connection.connect(name)
        except PermissionError:
            raise Problem(
                f"{data_dir} is another user's. Run this as the user that the bot runs as."
            ) from None
        except OSError:
            raise NoBot(f"No bot is running on {data_dir}. Start one: nightbell serve") from None
        connection.settimeout(ANSWER_SECONDS)
        try:
            connection.sendall(request)
            with connection.makefile("rb") as stream:
                answer = json.loads(stream.readline())
        except (OSError, ValueError):
            raise NoBot(
                "The bot did not answer, so this may or may not have been done. See its log."
            ) from None
    return answer["text"], answer["data"]


def is_running(data_dir: Path) -> bool:
    try:
        ask(data_dir, "say", "help")
    except Problem:
        return False
    return True


def relay(args: Namespace, verb: str, text: str) -> int:
    try:
        return show(
            args, *ask(config_file.data_dir(args.config), verb, text, data=getattr(args, "json", False))
        )
    except NoBot as error:
        fail(args, "no_bot", str(error))
        return NO_BOT
