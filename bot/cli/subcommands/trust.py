from argparse import Namespace

from bot.cli.client import relay


def run(args: Namespace) -> int:
    return relay(args, "trust", args.user.strip())
