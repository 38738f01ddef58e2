import asyncio
import os
from argparse import Namespace

from bot import logs
from bot.app import serve
from bot.cli.expected import as_problems
from bot.config.schema import load_config


def run(args: Namespace) -> int:
    config = load_config(args.config)
    os.umask(0o077)
    logs.to_stderr()
    with as_problems():
        asyncio.run(serve(config))
    return 0
