"""Room to report a full disk: a small reserve file that is given up when the disk fills."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from scheduler.engine.transaction import Transaction
from scheduler.notifications.voice import system
from scheduler.store.queries.facts import Fact

RESERVE_FILE = "reserve"
RESERVE_BYTES = 2**20
TOLD_DISK_FULL = Fact[bool]("told_disk_full", bool, False, if_damaged=False)


class Disk:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._told: bool | None = None
        self.full = False

    def keep_reserve(self) -> None:
        with suppress(OSError):
            # Random, so that a filesystem that compresses really sets it aside.
            (self._data_dir / RESERVE_FILE).write_bytes(os.urandom(RESERVE_BYTES))

    def filled(self) -> None:
        self.full = True
        with suppress(OSError):
            (self._data_dir / RESERVE_FILE).unlink()

    def look(self) -> None:
        free = shutil.disk_usage(self._data_dir).free
        if free < RESERVE_BYTES:
            self.filled()
        elif self.full and free > 4 * RESERVE_BYTES:
            self.full = False
            self.keep_reserve()

    async def tell(self, transaction: Transaction) -> None:
        """One alert when it fills, and one when there is room again."""
        if self._told is self.full:
            return
        if await transaction.db.facts.get(TOLD_DISK_FULL) is self.full:
            self._told = self.full  # only now is it known to be committed
            return
        await transaction.db.facts.set(TOLD_DISK_FULL, self.full)
        await transaction.outbox.post(
            system.disk(transaction.settings.first_operator, self._data_dir, full=self.full)
        )
