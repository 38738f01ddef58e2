"""Reading a database file from outside the bot, while the bot may be writing to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from scheduler.store.schema import StoreError

SIDE_FILES = ("-wal", "-shm", "-journal")


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(
            sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=30)
        ) as connection:
            yield connection
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}.") from error


def copy(source: Path, target: Path) -> None:
    """The database as of one instant. A damaged one is refused, lest it replace a good backup."""
    with _opened(source) as live, closing(sqlite3.connect(target)) as duplicate:
        live.backup(duplicate)
        _verify(duplicate)


def verify(path: Path) -> None:
    with _opened(path) as connection:
        _verify(connection)


def _verify(connection: sqlite3.Connection) -> None:
    ((verdict,),) = connection.execute("PRAGMA integrity_check(1)")
    if verdict != "ok":
        raise sqlite3.DatabaseError(f"it is damaged ({verdict.splitlines()[-1]})")
