"""Brings a database file to this version's schema, or refuses it. It is never replaced."""

import sqlite3
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

from runner.workspace.paths import sync_folder

COPIES_FOLDER = "before-upgrade"
_APPLICATION_ID = int.from_bytes(b"NBel")


class StoreError(Exception):
    pass


def migrate(path: Path) -> None:
    folder = files("scheduler.store") / "migrations"
    numbered = sorted(folder.iterdir(), key=lambda script: script.name)
    scripts = [script.read_text(encoding="utf-8") for script in numbered]
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            version = _checked_version(connection, path, known=len(scripts))
            if 0 < version < len(scripts):
                _keep_copy(connection, path.parent / COPIES_FOLDER / f"format-{version}.db")
            for number, script in enumerate(scripts[version:], start=version + 1):
                stamp = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {number};"
                connection.executescript(f"BEGIN; {script} {stamp} COMMIT;")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise StoreError(f"{path} is locked by another program. Close that, and start again.") from error
        raise StoreError(
            f"{path} cannot be opened: {error}. Check its permissions and the free space."
        ) from error
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"{path} is damaged ({error}) and was left as it is. "
            "Move the data folder aside, then: nightbell restore BACKUP"
        ) from error


def _keep_copy(connection: sqlite3.Connection, copy: Path) -> None:
    """The way back to the older version, which refuses the migrated file. Without it nothing is migrated."""
    draft = copy.with_suffix(".draft")
    try:
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as duplicate:
            connection.backup(duplicate)
        draft.replace(copy)
        sync_folder(copy.parent)
    except (OSError, sqlite3.OperationalError) as error:
        with suppress(OSError):
            draft.unlink()
        raise StoreError(
            f"The database was not upgraded, as its copy cannot be written to {copy.parent}: {error}. "
            "Check the permissions and the free space."
        ) from error


def _checked_version(connection: sqlite3.Connection, path: Path, known: int) -> int:
    ((verdict,),) = connection.execute("PRAGMA quick_check(1)")
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])
    ((version,),) = connection.execute("PRAGMA user_version")
    ((application,),) = connection.execute("PRAGMA application_id")
    if application != _APPLICATION_ID and connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise StoreError(f"{path} is another program's database. Choose another data_dir.")
    if version > known:
        raise StoreError(
            f"{path} was written by a newer Nightbell (format {version}; this one reads up to {known}). "
            "Upgrade Nightbell. The file was left as it is."
        )
    return int(version)
