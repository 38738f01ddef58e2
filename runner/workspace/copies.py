"""The copies of files that snapshots are made of. All jobs share them, and each version is copied once.

A copy stays while a holder names it: a fire that changed the file, or the latest snapshot of its workspace.
"""

import fcntl
import filecmp
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from runner.run import Failure
from runner.workspace.index import Entry, Index
from runner.workspace.opening import unfollowed
from runner.workspace.paths import SNAPSHOTS, make_private_folder, write_durably

KEPT_DAYS = 7
LATEST_KEPT_DAYS = 40  # so that a monthly job does not copy everything again
# What snapshots leave free of the disk: the lesser of these.
SPARE_BYTES, SPARE_SHARE = 2 * 2**30, 0.1
_BLOCK_BYTES = 4096
_SYNCED_SINGLY = 50
_HELD = "held"


def name_of(path: str, entry: Entry) -> str:
    version = f"{path}\0{entry.size} {entry.modified} {entry.touched}"
    return hashlib.blake2b(os.fsencode(version), digest_size=16).hexdigest()


def names_of(entries: Iterable[tuple[str, Entry | None]]) -> dict[str, str]:
    """The name of each file's copy, by its path."""
    return {path: name_of(path, entry) for path, entry in entries if entry and entry.is_file}


class Copies:
    def __init__(self, data_dir: Path) -> None:
        self._root = data_dir / SNAPSHOTS
        self._folder = self._root / ".copies"

    def of(self, path: str, entry: Entry) -> Path:
        return self._folder / name_of(path, entry)

    def latest(self, workspace: Path) -> Path:
        return self._root / ".latest" / hashlib.blake2b(bytes(workspace), digest_size=16).hexdigest()

    def is_same(self, path: str, before: Entry | None, now: Entry | None) -> bool:
        """A file that was only touched, or written again as it was, has not changed."""
        if before and now and before != now and before.is_file and before[:2] == now[:2]:
            with suppress(OSError):
                return filecmp.cmp(self.of(path, before), path, shallow=False)
        return before == now

    def locked(self, how: int = fcntl.LOCK_SH) -> AbstractContextManager[None]:
        """Keeps a sweep from taking copies that are about to be held."""
        return _locked(self._folder, how)

    def hold(self, holder: Path, names: Iterable[str]) -> None:
        with _locked(holder, fcntl.LOCK_EX):  # runs in one workspace share its holder
            write_durably(holder / _HELD, "\n".join(names).encode())

    def make(self, index: Index, names: dict[str, str], on_progress: Callable[[], None]) -> int:
        """Copies the files that have no copy yet, and returns their number."""
        present = self._present()
        missing = [path for path, name in names.items() if name not in present]
        needed = sum(index[path].size + _BLOCK_BYTES for path in missing)
        disk = shutil.disk_usage(self._folder)
        if missing and disk.free - needed < min(SPARE_BYTES, disk.total * SPARE_SHARE):
            raise Failure(f"the bot's disk has no room for a copy of {max(1, needed / 2**20):,.0f} MB")
        draft = self._folder / f"draft-{os.getpid()}"
        try:
            for number, path in enumerate(missing):
                with suppress(FileNotFoundError, PermissionError):
                    _copy(path, draft, durably=len(missing) <= _SYNCED_SINGLY)
                    draft.replace(self._folder / names[path])
                if number % 100 == 0 or index[path].size > 2**20:
                    on_progress()
        finally:
            draft.unlink(missing_ok=True)
        if len(missing) > _SYNCED_SINGLY:
            os.sync()
        return len(missing)

    def sweep(self, now: float | None = None) -> None:
        """Lets go of holders that are past keeping, and of the copies that none holds."""
        if not self._folder.is_dir():
            return
        # While a snapshot is being taken, it is left to the next sweep.
        with suppress(OSError), self.locked(fcntl.LOCK_EX | fcntl.LOCK_NB):
            held: set[str] = set()
            for pattern, days in (("*/*.kept", KEPT_DAYS), (".latest/*", LATEST_KEPT_DAYS)):
                for holder in self._root.glob(pattern):
                    if (now or time.time()) - holder.stat().st_mtime > days * 86_400:
                        shutil.rmtree(holder, ignore_errors=True)
                    with suppress(FileNotFoundError):
                        held.update((holder / _HELD).read_text().split())
            for name in self._present() - held:
                (self._folder / name).unlink()

    def _present(self) -> set[str]:
        return set(os.listdir(self._folder))  # noqa: PTH208 (a Path for each would take most of the time)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    make_private_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def _copy(path: str, to: Path, *, durably: bool) -> None:
    # Another run may have put a link or a pipe in its place by now.
    with open(path, "rb", opener=unfollowed) as file, to.open("wb") as copy:
        shutil.copyfileobj(file, copy)
        if durably:
            copy.flush()
            os.fsync(copy.fileno())
