import sys
from argparse import Namespace

from bot.cli.client import relay
from bot.control.address import MAX_REQUEST_BYTES
from bot.problem import Problem


def run(args: Namespace) -> int:
    """A last word of `-` stands for standard input, as in `nightbell say import - < jobs.toml`."""
    *head, last = args.command
    if last != "-":
        return relay(args, "say", " ".join(args.command))
    try:
        piped = sys.stdin.buffer.read(MAX_REQUEST_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("Standard input is not UTF-8. Save the file as UTF-8.") from None
    return relay(args, "say", f"{' '.join(head)}\n{piped}" if head else piped)
