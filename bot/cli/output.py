"""What a subcommand prints: text for a person, or with --json, data for a program."""

import sys
from argparse import Namespace
from typing import Any

DONE, REFUSED, NO_BOT = 0, 1, 3

# Reports hold text from the web, which must not steer the terminal.
_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"} | {13: ""}


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def show(args: Namespace, text: str, data: dict[str, Any]) -> int:
    refused = "error" in data
    if getattr(args, "json", False):
        import json

        print(json.dumps(data))
    else:
        print(printable(text).removesuffix("\n"), file=sys.stderr if refused else sys.stdout)
    return REFUSED if refused else DONE


def fail(args: Namespace, code: str, message: str) -> int:
    return show(args, message, {"error": {"code": code, "message": message}})
