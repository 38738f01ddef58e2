import asyncio
from argparse import Namespace

from bot.backup.restore import restore
from bot.cli.output import show
from bot.config.schema import load_config
from bot.markdown import to_plain
from scheduler.notifications.voice.system import may_have_run


def run(args: Namespace) -> int:
    config = load_config(args.config)
    in_doubt = [job.name for job in asyncio.run(restore(config, args.file))]
    text = (
        f"Restored to {config.data_dir}, with every job paused.\n"
        "Make sure that the old bot is stopped, and start this one: nightbell serve\n"
        f"Then: nightbell say resume all\n{to_plain(may_have_run(in_doubt))}"
    )
    return show(args, text.rstrip(), {"data_dir": str(config.data_dir), "one_shots_held": in_doubt})
