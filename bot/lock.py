"""One bot for each data folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.problem import Problem
from runner.workspace.paths import make_private_folder

LOCK_FILE = "bot.lock"


class AlreadyRunning(Problem):
    pass


@contextmanager
def hold(data_dir: Path) -> Iterator[None]:
    """The kernel lets go however this process dies. Programs that it starts do not inherit the lock."""
    try:
        make_private_folder(data_dir)
        descriptor = os.open(data_dir / LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise Problem(f"The data folder {data_dir} cannot be used: {error.strerror}.") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = os.read(descriptor, 20).decode(errors="replace").strip() or "unknown"
            raise AlreadyRunning(
                f"A bot is already running on {data_dir} (process {holder}). "
                "Stop it first, or choose another data_dir."
            ) from None
        # At a fixed width and in place, so that a restart needs no free space.
        os.pwrite(descriptor, f"{os.getpid():<20}".encode(), 0)
        yield
    finally:
        os.close(descriptor)
