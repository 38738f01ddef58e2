import asyncio
from argparse import Namespace

from bot.backup.restore import restore
from bot.cli.output import show
from bot.config.schema import load_config
from bot.markdown import to_plain
from scheduler.notifications.voice.system import REVIVED, may_have_run


def run(args: Namespace) -> int:
    config = load_config(args.config)
    restored = asyncio.run(restore(config, args.file))
    in_doubt, old = [job.name for job in restored.in_doubt], restored.access_from
    lines = [
        f"Restored to {config.data_dir}, with every job paused.",
        f"API tokens, webhook secrets and revoked links are as in {old}." if old else to_plain(REVIVED),
        "Make sure that the old bot is stopped, and start this one: nightbell serve",
        "Then: nightbell say resume all",
        to_plain(may_have_run(in_doubt)),
    ]
    data = {"data_dir": str(config.data_dir), "one_shots_held": in_doubt, "access_from": old and str(old)}
    return show(args, "\n".join(lines).rstrip(), data)
