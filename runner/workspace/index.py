"""What a folder holds at one moment, as far as that can be told without reading its files."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple


class Entry(NamedTuple):
    mode: int
    size: int = 0
    modified: int = 0
    touched: int = 0  # the ctime, which no program can set back
    target: str = ""  # of a link

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


Index = dict[str, Entry]  # by whole path


def entry_at(path: str) -> Entry | None:
    """None for what is absent, or is neither a file, a folder nor a link."""
    try:
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            return Entry(status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if stat.S_ISLNK(status.st_mode):
            return Entry(status.st_mode, target=os.readlink(path))  # noqa: PTH115 (Path would tidy it)
    except OSError:
        return None
    return Entry(status.st_mode) if stat.S_ISDIR(status.st_mode) else None


def alike(one: Entry | None, other: Entry | None) -> bool:
    """Also true of a file and itself, once that has been put back."""
    return (one and one._replace(touched=0)) == (other and other._replace(touched=0))


def walk(roots: Iterable[str], skipped: Collection[str]) -> Iterator[tuple[str, Entry]]:
    """`skipped` holds whole paths, and bare names of folders. No link is followed."""
    paths = list(roots)
    while paths:
        if not (entry := entry_at(path := paths.pop())):
            continue
        yield path, entry
        if entry.is_folder:
            with suppress(OSError), os.scandir(path) as children:
                paths += [
                    child.path
                    for child in children
                    if child.path not in skipped and not (child.name in skipped and child.is_dir())
                ]


def is_under(path: str, roots: Iterable[str]) -> bool:
    return any(path == root or path.startswith(f"{root.rstrip('/')}/") for root in roots)
