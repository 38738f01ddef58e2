"""The `nightbell` program. A subcommand is imported only when it runs, so that each starts quickly."""

import argparse
import os
import sys
from importlib import import_module

from bot.cli.output import fail
from bot.cli.table import SUBCOMMANDS
from bot.problem import Problem

INTERRUPTED = 130


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="nightbell",
        description="A Matrix bot that runs AI-agent jobs unattended.",
        epilog="New here? Start with: nightbell demo",
    )
    top.add_argument("--version", action="store_true", help="print the version")
    subparsers = top.add_subparsers(dest="subcommand", metavar="COMMAND")
    for name, subcommand in SUBCOMMANDS.items():
        summary = subcommand.summary
        own = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        for flag, options in subcommand.arguments:
            own.add_argument(flag, **options)
    return top


def main(argv: list[str] | None = None) -> int:
    top = parser()
    args = top.parse_args(argv)
    if args.version:
        from importlib.metadata import version

        print(f"nightbell {version('nightbell')}")
        return 0
    if not args.subcommand:
        top.print_help()
        return 0
    try:
        status: int = import_module(f"bot.cli.subcommands.{args.subcommand}").run(args)
        sys.stdout.flush()
    except Problem as problem:
        return fail(args, "invalid", str(problem))
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as in `nightbell say runs | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
