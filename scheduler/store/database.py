"""Opening the database, and the one writer through which every change goes."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Self

import aiosqlite

from scheduler.store.queries.access import RevokedLinks, Tokens, WebhookSecrets
from scheduler.store.queries.bulk import Bulk
from scheduler.store.queries.facts import Facts
from scheduler.store.queries.job_records import (
    Agendas,
    Memories,
    Origins,
    Payloads,
    Plans,
    PrivateJobs,
    StandingApprovals,
    Switches,
    WatchNumbers,
    WatchStates,
)
from scheduler.store.queries.jobs import Jobs, Versions
from scheduler.store.queries.messages import Messages
from scheduler.store.queries.outages import Outages
from scheduler.store.queries.overview import Overview
from scheduler.store.queries.preferences import Preferences
from scheduler.store.queries.receipts import Receipts
from scheduler.store.queries.runs import Runs
from scheduler.store.queries.staged import CREATE_STAGED, Staged
from scheduler.store.queries.usage import Usage
from scheduler.store.schema import StoreError, migrate

DATABASE_FILE = "nightbell.db"
_CHECKPOINT_PAGES = 1_000  # SQLite's own default
_MANY_CHANGES = 5_000
_WRITER_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "cache_spill = OFF",  # a transaction on every job writes each page once
    "journal_size_limit = 8388608",
    "temp_store = MEMORY",
)


class WriteFailed(StoreError):
    """Nothing of the transaction was stored, and a later one may be. Its text is the cause."""

    step = "Check the disk, its quota, and the permissions of the data folder."


class DiskFull(WriteFailed):
    step = "Free some disk space."


class Locked(WriteFailed):
    step = "Close that program."


_WRITE_FAILURES = {
    sqlite3.SQLITE_FULL: (DiskFull, "the disk is full"),
    sqlite3.SQLITE_BUSY: (Locked, "another program has locked the database"),
    sqlite3.SQLITE_IOERR: (WriteFailed, "the disk gave an input/output error"),
    sqlite3.SQLITE_READONLY: (WriteFailed, "the database is read-only"),
}


class Database:
    """Every query, over one connection."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self.jobs = Jobs(connection)
        self.bulk = Bulk(connection)
        self.staged = Staged(connection)
        self.overview = Overview(connection)
        self.versions = Versions(connection)
        self.runs = Runs(connection)
        self.messages = Messages(connection)
        self.facts = Facts(connection)
        self.receipts = Receipts(connection)
        self.usage = Usage(connection)
        self.memories = Memories(connection)
        self.plans = Plans(connection)
        self.standing = StandingApprovals(connection)
        self.seen = WatchStates(connection)
        self.numbers = WatchNumbers(connection)
        self.agendas = Agendas(connection)
        self.origins = Origins(connection)
        self.switches = Switches(connection)
        self.private_jobs = PrivateJobs(connection)
        self.payloads = Payloads(connection)
        self.tokens = Tokens(connection)
        self.webhook_secrets = WebhookSecrets(connection)
        self.revoked_links = RevokedLinks(connection)
        self.preferences = Preferences(connection)
        self.outages = Outages(connection)


class Store:
    def __init__(self, writer: aiosqlite.Connection, *readers: aiosqlite.Connection) -> None:
        self._writer, self._readers = writer, readers
        self._write = Database(writer)
        self._lock = asyncio.Lock()
        self._checkpoint: asyncio.Task[None] | None = None
        # Both see what is committed, and never wait for the writer. Launches wait for `read`, so commands,
        # pages and upkeep, which may go through every job, use `browse`.
        self.read, self.browse = map(Database, readers)
        self.changed = asyncio.Event()  # wakes the tick
        self.posted = asyncio.Event()  # wakes the sender

    @classmethod
    async def open(cls, data_dir: Path) -> Self:
        path = data_dir / DATABASE_FILE
        await asyncio.to_thread(migrate, path)
        writer = await aiosqlite.connect(path, isolation_level=None)
        for pragma in _WRITER_PRAGMAS:
            await writer.execute_fetchall(f"PRAGMA {pragma}")
        await writer.execute_fetchall(CREATE_STAGED)
        readers = [await aiosqlite.connect(path, isolation_level=None) for _ in range(2)]
        for reader in readers:
            await reader.execute_fetchall("PRAGMA query_only = ON")
        return cls(writer, *readers)

    @asynccontextmanager
    async def transaction(self, *, wake: bool = True) -> AsyncIterator[Database]:
        """All or nothing. Never wait for the network inside one. `wake=False` if the tick need not look."""
        async with self._lock:
            self._write.messages.posted = False
            try:
                await self._writer.execute_fetchall("BEGIN IMMEDIATE")
                before = self._writer.total_changes
                yield self._write
                many = self._writer.total_changes - before > _MANY_CHANGES
                await (self._commit_many() if many else self._writer.commit())
            except BaseException as error:
                await self._writer.rollback()
                if known := _WRITE_FAILURES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                    failure, cause = known
                    raise failure(cause) from error
                raise
            if wake:
                self.changed.set()
            if self._write.messages.posted:
                self.posted.set()

    async def _commit_many(self) -> None:
        """Leaves the copying of so many pages out of the WAL to another connection, for which no tick waits."""

        async def checkpoint() -> None:
            with suppress(sqlite3.Error):  # then a later commit does it
                await self._readers[-1].execute_fetchall("PRAGMA wal_checkpoint(PASSIVE)")

        await self._writer.execute_fetchall("PRAGMA wal_autocheckpoint = 0")
        try:
            await self._writer.commit()
        finally:
            await self._writer.execute_fetchall(f"PRAGMA wal_autocheckpoint = {_CHECKPOINT_PAGES}")
        self._checkpoint = asyncio.create_task(checkpoint())

    @asynccontextmanager
    async def staging(self) -> AsyncIterator[Staged]:
        """The writer between two transactions, for its temporary table alone."""
        async with self._lock:
            yield self._write.staged

    async def close(self) -> None:
        if self._checkpoint:
            await self._checkpoint
        for connection in (*self._readers, self._writer):
            await connection.close()
