"""A small file system of the run's own for the bot's data, so that filling it touches nothing else."""

import asyncio
import os
import shutil
import time
from contextlib import suppress

DISK_BYTES = 256 * 2**20


def on_small_disk(data_dir, command):
    """That command, with an empty tmpfs at `data_dir` that only it and its children see."""
    data_dir.mkdir(parents=True)
    mount = ["--size", str(DISK_BYTES), "--perms", "0700", "--tmpfs", str(data_dir)]
    return ["bwrap", "--dev-bind", "/", "/", *mount, "--", *command]


async def fill(data_dir, seconds, *, greedily):
    """Leaves no byte free. A greedy filler also takes what is freed meanwhile, such as the bot's reserve."""
    if not os.path.ismount(data_dir) or shutil.disk_usage(data_dir).total != DISK_BYTES:
        raise RuntimeError(f"{data_dir} is not the run's own small disk, so it is not filled")
    filler, until = data_dir / "filler", time.monotonic() + seconds
    try:
        with filler.open("wb") as file:
            while (left := until - time.monotonic()) > 0:
                with suppress(OSError):  # there was none, or the bot took some first
                    os.posix_fallocate(file.fileno(), filler.stat().st_size, shutil.disk_usage(data_dir).free)
                await asyncio.sleep(0.005 if greedily else left)
    finally:
        filler.unlink()
