"""Packs a data folder that is in use, and unpacks an archive that is not to be trusted."""

import gzip
import os
import shutil
import stat
import tarfile
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from bot.lock import LOCK_FILE
from bot.problem import Problem
from runner.workspace.paths import SENT, SNAPSHOTS, private
from scheduler.store.backup import SIDE_FILES
from scheduler.store.schema import COPIES_FOLDER
from scheduler.upkeep.disk import RESERVE_FILE

MARK = "nightbell-backup-1"  # an empty file that comes first, and names the format
STAGING = ".restoring"  # inside the data folder, which may be a volume of its own
# They mean nothing once the process that made them is gone, or are older copies of the database and of files.
_LEFT_OUT = (LOCK_FILE, STAGING, RESERVE_FILE, "processes", COPIES_FOLDER, SNAPSHOTS, SENT)
_NEVER_HELD = frozenset(_LEFT_OUT) - {SNAPSHOTS}  # the first version's backups have those
# Jobs make links of their own here. Anywhere else the bot would follow one.
_MAY_HOLD_LINKS = ("workspaces", SNAPSHOTS)
_DAMAGE = (
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    ValueError,
    OverflowError,
    RecursionError,
)
_CHUNK = 1 << 20


class BadArchive(Problem):
    pass


def pack(data_dir: Path, copies: Mapping[str, Path], output: BinaryIO, scratch: Path) -> list[str]:
    """`copies` stand in for the databases of those names. Returns what could not be taken along."""
    unread = []
    replaced = {name + suffix for name in copies for suffix in ("", *SIDE_FILES)}
    with tarfile.open(fileobj=output, mode="w:gz", compresslevel=3) as archive:
        archive.addfile(tarfile.TarInfo(MARK))
        for name, folder in _entries(data_dir):
            try:
                if name not in replaced:
                    _add(archive, name, folder, scratch)
            except FileNotFoundError:
                pass  # a job has just removed it
            except PermissionError:
                unread.append(name)
        for name, copy in copies.items():
            archive.add(copy, name)
    return unread


def _entries(data_dir: Path) -> Iterator[tuple[str, int]]:
    """Each name with its open folder, so that a job cannot redirect the walk by swapping in a link."""
    root = data_dir.resolve()
    for path, folders, files, descriptor in os.fwalk(root):
        here = Path(path).relative_to(root)
        if not here.parts or here.parent == Path("workers"):  # a worker's is a data folder too
            folders[:], files[:] = (
                [name for name in names if name not in _LEFT_OUT] for names in (folders, files)
            )
        yield from ((str(here / name), descriptor) for name in sorted(folders + files))


def _may_be_link(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return len(parts) > 2 and parts[0] in _MAY_HOLD_LINKS


def _add(archive: tarfile.TarFile, name: str, folder: int, scratch: Path) -> None:
    base = PurePosixPath(name).name
    status = os.stat(base, dir_fd=folder, follow_symlinks=False)
    entry = tarfile.TarInfo(name)
    entry.mode, entry.mtime = status.st_mode & 0o700, int(status.st_mtime)
    if stat.S_ISLNK(status.st_mode):
        if not _may_be_link(name):
            raise PermissionError
        entry.type, entry.linkname = tarfile.SYMTYPE, os.readlink(base, dir_fd=folder)
        archive.addfile(entry)
    elif stat.S_ISDIR(status.st_mode):
        # The walk would pass over an unreadable one silently.
        os.close(os.open(base, os.O_RDONLY | os.O_DIRECTORY, dir_fd=folder))
        entry.type = tarfile.DIRTYPE
        archive.addfile(entry)
    elif stat.S_ISREG(status.st_mode):
        descriptor = os.open(base, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        # Tar writes the size first, and a running job may change it.
        with (
            os.fdopen(descriptor, "rb") as file,
            tempfile.SpooledTemporaryFile(16 * _CHUNK, dir=str(scratch)) as still,
        ):
            shutil.copyfileobj(file, still)
            entry.size = still.tell()
            still.seek(0)
            archive.addfile(entry, still)


def is_backup(path: Path) -> bool:
    with suppress(*_DAMAGE), tarfile.open(path, "r:gz") as archive:
        first = archive.next()
        return first is not None and first.name == MARK
    return False


def unpack(path: Path, folder: Path) -> None:
    """Writes nothing outside `folder`, which must be empty."""
    if not is_backup(path):
        raise BadArchive(f"{path} is not a backup that this version of Nightbell can read.")
    made = {PurePosixPath()}
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for entry in archive:
                if entry.name != MARK:
                    _extract(archive, entry, folder, made)
            while stream.read(_CHUNK):  # the checksum is at the very end
                pass
    except (*_DAMAGE, FileExistsError):
        raise BadArchive(f"{path} is damaged or cut short. Use another backup.") from None


def _extract(
    archive: tarfile.TarFile, entry: tarfile.TarInfo, folder: Path, made: set[PurePosixPath]
) -> None:
    name = PurePosixPath(entry.name)
    # Only into a folder made here: that rules out `..`, `/` and a way through a link.
    inside = name.parent in made and name.name not in ("", "..") and name.parts[0] not in _NEVER_HELD
    if not inside or not (entry.isdir() or entry.isfile() or (entry.issym() and _may_be_link(entry.name))):
        raise BadArchive(f"The archive holds {entry.name[:200]!r}, which no backup would. Use another.")
    target = folder / name
    if entry.isdir():
        target.mkdir(mode=0o700)
        made.add(name)
    elif entry.issym():
        target.symlink_to(entry.linkname)
    else:
        if entry.size > shutil.disk_usage(folder).free:
            raise BadArchive(
                f"There is no room for {entry.name[:200]!r} in {folder.parent}. Free some space."
            )
        content = archive.extractfile(entry)
        assert content
        with open(target, "xb", opener=private) as file:
            shutil.copyfileobj(content, file)
        target.chmod(0o600 | entry.mode & 0o100)
        os.utime(target, (entry.mtime, entry.mtime))
