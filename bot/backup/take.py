"""Takes a backup, whether the bot runs or not."""

import os
import sys
import tempfile
from pathlib import Path

from bot.backup.archive import is_backup, pack
from bot.matrix.crypto.files import FOLDER
from bot.matrix.crypto.keys import KEYS_FILE
from bot.problem import Problem
from runner.workspace.paths import private, sync_folder
from scheduler.store import backup
from scheduler.store.database import DATABASE_FILE
from scheduler.store.schema import StoreError

DATABASES = (DATABASE_FILE, f"{FOLDER}/{KEYS_FILE}")


def take_backup(data_dir: Path, file: Path) -> list[str]:
    """Replaces `file` only with a whole backup. Returns the names of what could not be taken along."""
    try:
        _check(data_dir, file)
        file.parent.mkdir(mode=0o700, exist_ok=True)  # with more missing, a disk is likely not mounted
        with tempfile.TemporaryDirectory(prefix=f".{file.name}.", dir=file.parent) as folder:
            return _write(data_dir, file, Path(folder))
    except OSError as error:
        raise Problem(f"No backup was written to {file}: {error.strerror}.") from None
    except StoreError as error:
        raise Problem(f"No backup was written. {error}") from None


def _check(data_dir: Path, file: Path) -> None:
    if not (data_dir / DATABASE_FILE).exists():
        raise Problem(f"Nothing is stored in {data_dir} yet. Is this the right config?")
    if file.resolve().is_relative_to(data_dir.resolve()):
        raise Problem(f"{file} is inside the data folder, and would be lost with it. Choose another place.")
    if file.exists() and not (file.is_file() and (file.stat().st_size == 0 or is_backup(file))):
        raise Problem(f"{file} exists and is not an earlier backup. Choose another name.")


def _write(data_dir: Path, file: Path, scratch: Path) -> list[str]:
    # The databases are copied first. A report is on disk before its row is, so none that they name is missed.
    copies = {name: scratch / Path(name).name for name in DATABASES if (data_dir / name).exists()}
    for name, copy in copies.items():
        backup.copy(data_dir / name, copy)
    draft = scratch / "draft"
    with open(draft, "wb", opener=private) as output:
        unread = pack(data_dir, copies, output, scratch)
        output.flush()
        os.fsync(output.fileno())
    draft.replace(file)
    sync_folder(file.parent)
    return unread


if __name__ == "__main__":  # the nightly backup's process
    os.nice(10)
    try:
        print(", ".join(map(ascii, take_backup(Path(sys.argv[1]), Path(sys.argv[2]))[:5])))
    except Problem as problem:
        sys.exit(str(problem))
