import asyncio
from argparse import Namespace

from bot.backup.restore import restore
from bot.cli.output import show
from bot.config.schema import load_config


def run(args: Namespace) -> int:
    config = load_config(args.config)
    asyncio.run(restore(config, args.file))
    text = (
        f"Restored to {config.data_dir}, with every job paused.\n"
        "Make sure that the old bot is stopped, and start this one: nightbell serve\n"
        "Then: nightbell say resume all"
    )
    return show(args, text, {"data_dir": str(config.data_dir)})
