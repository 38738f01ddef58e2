from argparse import Namespace

from bot.backup.take import take_backup
from bot.cli.output import show
from bot.config import config_file


def run(args: Namespace) -> int:
    file = args.file.absolute()
    unread = take_backup(config_file.data_dir(args.config), file)
    size = file.stat().st_size
    megabytes = max(size / 1e6, 0.1)
    lines = [
        f"Backed up to {file} ({megabytes:.1f} MB). It holds the encryption keys, so keep it private.",
        *(f"Left out, as it is unreadable or a link: {name!r}" for name in unread),
    ]
    return show(args, "\n".join(lines), {"file": str(file), "bytes": size, "left_out": unread})
