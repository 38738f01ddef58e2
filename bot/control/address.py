"""Where the bot and the command line meet."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MAX_REQUEST_BYTES = 16 * 1024 * 1024
_MAX_ADDRESS_BYTES = 103  # macOS's limit; Linux allows four more


def socket_path(data_dir: Path) -> Path:
    return data_dir / "control.sock"


@contextmanager
def address(data_dir: Path) -> Iterator[str]:
    """A name for the socket that is short enough to bind or connect to."""
    if len(os.fsencode(socket_path(data_dir))) <= _MAX_ADDRESS_BYTES:
        yield str(socket_path(data_dir))
        return
    import tempfile

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # $TMPDIR may be long too
        shortcut = Path(folder, "data")
        shortcut.symlink_to(data_dir.absolute())
        yield str(socket_path(shortcut))
