"""Reading a database file from outside the bot, while the bot may be writing to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from scheduler.store.schema import StoreError

SIDE_FILES = ("-wal", "-shm", "-journal")
# The key that signs links is made once, and so tells one bot's database from another's.
_SAME_BOT = "SELECT 1 FROM facts JOIN later.facts USING (name, subject, value) WHERE name = 'link_key'"
_TAKE_ACCESS = """BEGIN;
    DELETE FROM api_tokens;
    INSERT INTO api_tokens SELECT * FROM later.api_tokens;
    DELETE FROM webhook_secrets
        WHERE job_id IN (SELECT id FROM later.jobs EXCEPT SELECT job_id FROM later.webhook_secrets);
    REPLACE INTO webhook_secrets SELECT * FROM later.webhook_secrets
        WHERE job_id IN (SELECT job_id FROM main.webhook_secrets);
    REPLACE INTO revoked_links SELECT * FROM later.revoked_links
        WHERE job_id IS NULL OR job_id IN (SELECT id FROM main.jobs);
COMMIT;"""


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


def written_at(path: Path) -> float:
    """0 if there is no such database. Merely reading one can leave an empty log beside it."""
    times = [0.0]
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(OSError):
            times += [status.st_mtime] if (status := file.stat()).st_size else []
    return max(times)


def take_access_from(later: Path, restored: Path) -> bool:
    """Makes API tokens, webhook secrets and revoked links as `later` has them, if it is this bot's and readable."""
    with suppress(StoreError), _opened(restored) as connection:
        connection.execute("ATTACH ? AS later", [f"{later.absolute().as_uri()}?mode=ro"])
        if connection.execute(_SAME_BOT).fetchall():
            connection.executescript(_TAKE_ACCESS)
            return True
    return False


def verify(path: Path) -> None:
    with _opened(path) as connection:
        _verify(connection)


def _verify(connection: sqlite3.Connection) -> None:
    ((verdict,),) = connection.execute("PRAGMA integrity_check(1)")
    if verdict != "ok":
        raise sqlite3.DatabaseError(f"it is damaged ({verdict.splitlines()[-1]})")
