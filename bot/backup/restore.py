"""Fills an empty data folder from a backup: all of it, or nothing."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bot import lock
from bot.backup.archive import STAGING, BadArchive, unpack
from bot.config.schema import Config
from bot.matrix.inbound.inbox import forget_history
from bot.problem import Problem
from scheduler.model.job import Job
from scheduler.notifications.voice import system
from scheduler.store.backup import take_access_from, written_at
from scheduler.store.database import DATABASE_FILE, Store
from scheduler.store.schema import StoreError
from scheduler.upkeep.restore import hold_everything


@dataclass(frozen=True, slots=True)
class Restored:
    in_doubt: list[Job]  # the one-shots that wait for their owners
    access_from: Path | None  # the old data folder, if it told what has been revoked since the backup


async def restore(config: Config, file: Path) -> Restored:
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
            restored = await _hold(config, staging)
            os.sync()
            for path in sorted(staging.iterdir(), key=lambda path: path.name == DATABASE_FILE):
                path.rename(folder / path.name)
            return restored
        except OSError as error:
            raise Problem(f"Nothing was restored from {file}: {error.strerror}.") from None
        except StoreError as error:
            cause = str(error).replace(str(staging / DATABASE_FILE), "Its database").partition(". ")[0]
            raise BadArchive(f"Nothing was restored from {file}. {cause}.") from None
        finally:
            shutil.rmtree(staging, ignore_errors=True)


async def _hold(config: Config, folder: Path) -> Restored:
    database = folder / DATABASE_FILE
    later = _later_databases(config.data_dir, written_at(database))  # before opening it writes to it
    store, now = await Store.open(folder), time.time()
    try:
        access_from = next((each.parent for each in later if take_access_from(each, database)), None)
        async with store.transaction() as db:
            in_doubt = await hold_everything(db, now)
            await forget_history(db, now)
            # The restored keys are behind. A message opens new channels, on which apps send theirs again.
            settings, owners = config.settings(), {job.owner for job in in_doubt}
            for user in settings.chat_users:
                if (operator := settings.is_operator(user)) or user in owners:
                    names = [job.name for job in in_doubt if operator or job.owner == user]
                    told = system.restored(user, names, revives=operator and not access_from)
                    await db.messages.save(replace(told, created_at=now))
        return Restored(in_doubt, access_from)
    finally:
        await store.close()


def _later_databases(data_dir: Path, backed_up_at: float) -> list[Path]:
    """Those beside the data folder, where the old one usually is once it was moved aside. The latest is first."""
    beside: list[Path] = []
    with suppress(OSError):
        beside = [folder / DATABASE_FILE for folder in data_dir.parent.iterdir()]
    return sorted((each for each in beside if written_at(each) > backed_up_at), key=written_at, reverse=True)
