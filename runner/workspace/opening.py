"""Opens files where a command may have put a link or a pipe in their way."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from runner.run import Failure

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def unfollowed(path: str, flags: int, *, dir_fd: int | None = None) -> int:
    """An `opener` that follows no link at the path's end, and waits for no pipe's other side."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=dir_fd)


@contextmanager
def folder_of(path: Path, *, create: bool = False) -> Iterator[int]:
    """Opens the folder of a real path. A link put in its way since it was checked is not followed."""
    with ExitStack() as stack:
        descriptor = None
        for part in path.parent.parts:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(part, dir_fd=descriptor)
                    os.chmod(part, 0o755, dir_fd=descriptor)
            # O_PATH passes through folders that may be entered but not listed.
            descriptor = os.open(part, _FOLDER | getattr(os, "O_PATH", 0), dir_fd=descriptor)
            stack.callback(os.close, descriptor)
        assert descriptor is not None
        yield descriptor


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """The regular file at a real path."""
    with folder_of(path) as folder:
        descriptor = unfollowed(path.name or ".", os.O_RDONLY, dir_fd=folder)
    try:
        require_regular(os.fstat(descriptor), path)
        with open(descriptor, "rb", closefd=False) as file:
            yield file
    finally:
        os.close(descriptor)


def read_bytes(path: Path, most: int) -> bytes:
    with opened(path) as file:
        return file.read(most)


def require_regular(status: os.stat_result, path: Path) -> None:
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
        raise Failure(f"{path.name} is {what}.")


@contextmanager
def replacing(name: str, folder: int) -> Iterator[str]:
    """The name of a draft to make, which then takes the place of `name`. A kill or a full disk leaves that whole."""
    draft = f".nightbell-{secrets.token_hex(4)}"
    try:
        yield draft
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=folder)


def created(name: str, folder: int) -> BinaryIO:
    return os.fdopen(unfollowed(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, dir_fd=folder), "wb")
