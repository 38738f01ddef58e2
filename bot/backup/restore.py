"""Fills an empty data folder from a backup: all of it, or nothing."""

import os
import shutil
import time
from pathlib import Path

from bot import lock
from bot.backup.archive import STAGING, BadArchive, unpack
from bot.config.schema import Config
from bot.matrix.inbound.inbox import forget_history
from bot.problem import Problem
from scheduler.model.message import Message, Purpose
from scheduler.store.database import DATABASE_FILE, Store
from scheduler.store.schema import StoreError
from scheduler.upkeep.restore import hold_everything

_NOTICE = "⚠️ Restored from a backup, with every job paused. Look at `list`, then: `resume all`"


async def restore(config: Config, file: Path) -> None:
    folder, staging = config.data_dir, config.data_dir / STAGING
    with lock.hold(folder):
        if {path.name for path in folder.iterdir()} - {lock.LOCK_FILE, STAGING, "lost+found"}:
            raise Problem(f"{folder} is not empty, and was left as it is. Move it aside, and restore again.")
        shutil.rmtree(staging, ignore_errors=True)  # of a restore that was killed
        try:
            folder.chmod(0o700)
            staging.mkdir(mode=0o700)
            unpack(file, staging)
            database = staging / DATABASE_FILE
            if not (database.is_file() and database.stat().st_size):
                raise BadArchive(f"{file} holds no database. Use another backup.")
            await _hold(config, staging)
            os.sync()
            for path in sorted(staging.iterdir(), key=lambda path: path.name == DATABASE_FILE):
                path.rename(folder / path.name)
        except OSError as error:
            raise Problem(f"Nothing was restored from {file}: {error.strerror}.") from None
        except StoreError as error:
            cause = str(error).replace(str(staging / DATABASE_FILE), "Its database").partition(". ")[0]
            raise BadArchive(f"Nothing was restored from {file}. {cause}.") from None
        finally:
            shutil.rmtree(staging, ignore_errors=True)


async def _hold(config: Config, folder: Path) -> None:
    store, now = await Store.open(folder), time.time()
    try:
        async with store.transaction() as db:
            await hold_everything(db, now)
            await forget_history(db, now)
            # The restored keys are behind. A message opens new channels, on which apps send theirs again.
            users = config.matrix.operators if config.matrix else ()
            await db.messages.save(
                *(Message(purpose=Purpose.ALERT, user=user, body=_NOTICE, created_at=now) for user in users)
            )
    finally:
        await store.close()
