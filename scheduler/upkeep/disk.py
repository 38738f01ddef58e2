"""Telling of a full disk, with a small reserve file that is given up for that, and of other failures to write."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from scheduler.engine.transaction import Transaction
from scheduler.notifications.voice import system
from scheduler.store.database import DiskFull, WriteFailed
from scheduler.store.queries.facts import Fact

RESERVE_FILE = "reserve"
RESERVE_BYTES = 2**20
STALL_TOLD_AFTER = 30
TOLD_DISK_FULL = Fact[bool]("told_disk_full", bool, False, if_damaged=False)


class Disk:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._told: bool | None = None
        self.full = False
        self.full_at = 0.0  # when it last was
        self.failure: WriteFailed | None = None  # of another kind, since the tick last stored a step
        self._failing_since = 0.0

    def keep_reserve(self) -> None:
        if shutil.disk_usage(self._data_dir).free <= 4 * RESERVE_BYTES:
            return  # it was given up for a reason
        with suppress(OSError):
            # Random, so that a filesystem that compresses really sets it aside.
            (self._data_dir / RESERVE_FILE).write_bytes(os.urandom(RESERVE_BYTES))

    def refused(self, error: WriteFailed, now: float) -> None:
        if isinstance(error, DiskFull) or shutil.disk_usage(self._data_dir).free < RESERVE_BYTES:
            self.filled()
        else:
            self._failing_since = self._failing_since if self.failure else now
            self.failure = error

    def stored(self) -> None:
        self.failure = None

    def filled(self) -> None:
        self.full = True
        with suppress(OSError):
            (self._data_dir / RESERVE_FILE).unlink()

    def look(self, now: float) -> None:
        free = shutil.disk_usage(self._data_dir).free
        if free < RESERVE_BYTES:
            self.filled()
        elif self.full and free > 4 * RESERVE_BYTES:
            self.full = False
            self.keep_reserve()
        self.full_at = now if self.full else self.full_at

    async def tell(self, transaction: Transaction) -> None:
        """One alert when it fills, and one when there is room again. Other failures can be told only afterwards."""
        if self.failure and (lasted := transaction.now - self._failing_since) >= STALL_TOLD_AFTER:
            await transaction.outbox.post(
                system.stalled(transaction.settings.first_operator, str(self.failure), lasted)
            )
        if self._told is self.full:
            return
        if await transaction.db.facts.get(TOLD_DISK_FULL) is self.full:
            self._told = self.full  # only now is it known to be committed
            return
        await transaction.db.facts.set(TOLD_DISK_FULL, self.full)
        await transaction.outbox.post(
            system.disk(transaction.settings.first_operator, self._data_dir, full=self.full)
        )
