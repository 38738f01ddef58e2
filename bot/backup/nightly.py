"""A backup each night, of which the last few are kept."""

import asyncio
import logging
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from bot.problem import Problem
from commands.core.doors import DoorHealth
from runner.local.apart import run_apart
from scheduler.engine.tick import Scheduler
from scheduler.model.preferences import next_time_of_day
from scheduler.notifications.voice import system
from scheduler.notifications.voice.common import sentence
from scheduler.notifications.words import code, moment
from scheduler.store.database import DATABASE_FILE, WriteFailed
from scheduler.store.queries.facts import Fact

log = logging.getLogger(__name__)

AT_MINUTE = 3 * 60 + 30
RETRY_SECONDS = 3600
SPARE_BYTES = 100_000_000  # left free, as the bot's own data may be on the same disk
_TIME_LIMIT = 4 * 3600
_PREFIX = "nightly-"
_NAME = re.compile(rf"{_PREFIX}\d{{8}}T\d{{6}}Z\.tar\.gz")


@dataclass(frozen=True, slots=True)
class Record:
    tried_at: float  # or when the bot first started
    made_at: float | None = None
    trouble: str = ""  # an operator has been told of it


RECORD = Fact[Record | None]("nightly_backup", Record | None, None, if_damaged=None)


class NightlyBackups:
    def __init__(self, scheduler: Scheduler, folder: Path, keep: int) -> None:
        self._scheduler = scheduler
        self._record: Record | None = None
        self.aim(folder, keep)

    def aim(self, folder: Path, keep: int) -> None:
        """From the next backup on. With a `keep` of 0 none is made."""
        self._aim = folder, keep
        if keep:
            with suppress(OSError):  # only a folder that exists can be hidden from a job
                folder.mkdir(mode=0o700, exist_ok=True)

    def health(self) -> DoorHealth:
        record, zone = self._record, self._scheduler.settings.timezone
        if record and record.trouble:
            return DoorHealth(sentence(record.trouble), troubled=True)
        last = record and record.made_at and moment(record.made_at, zone, self._scheduler.clock.now())
        return DoorHealth(f"{last or 'none yet'}, in {code(str(self._aim[0]))}")

    async def serve(self) -> None:
        while True:
            try:
                await self.make_if_due()
            except WriteFailed as error:
                log.warning("the nightly backup's record waits: %s", error)
            except Exception:
                log.exception("the nightly backup failed")
            await self._scheduler.clock.sleep(self._scheduler.settings.sweep_interval)

    async def make_if_due(self) -> None:
        folder, keep = self._aim
        if not keep:
            return
        scheduler, now = self._scheduler, self._scheduler.clock.now()
        stored = await scheduler.store.browse.facts.get(RECORD)
        record = self._record or stored or Record(now)
        if now < record.tried_at:  # the clock was set back
            record = replace(record, tried_at=now)
        due = next_time_of_day(AT_MINUTE, scheduler.settings.timezone, record.tried_at)
        if record.trouble and record.made_at != record.tried_at:
            due = min(due, record.tried_at + RETRY_SECONDS)
        if due <= now:
            record = await self._make(record, now, folder, keep)
        self._record = record
        if record != stored:
            async with scheduler.transaction() as transaction:
                await transaction.db.facts.set(RECORD, record)
                if bool(record.trouble) != bool(stored and stored.trouble):
                    await transaction.outbox.post(
                        system.backup(transaction.settings.first_operator, record.trouble)
                    )

    async def _make(self, record: Record, now: float, folder: Path, keep: int) -> Record:
        file = folder / f"{_PREFIX}{datetime.fromtimestamp(now, UTC):%Y%m%dT%H%M%S}Z.tar.gz"
        data_dir = self._scheduler.settings.runner.data_dir
        try:
            earlier = await asyncio.to_thread(_prepare, folder, data_dir)
            left_out = await _take(data_dir, file)
            for old in earlier[keep - 1 :]:
                if old != file:
                    await asyncio.to_thread(old.unlink)
        except OSError as error:
            return replace(record, tried_at=now, trouble=f"{folder} cannot be written: {error.strerror}")
        except Problem as problem:
            return replace(record, tried_at=now, trouble=str(problem))
        log.info("backed up to %s", file)
        return Record(now, now, left_out and f"It lacks what is unreadable or a link: {left_out}")


def _prepare(folder: Path, data_dir: Path) -> list[Path]:
    """The earlier backups, newest first."""
    folder.mkdir(mode=0o700, exist_ok=True)  # not its parent, which may be a disk that is missing
    for draft in folder.glob(f".{_PREFIX}*"):
        shutil.rmtree(draft, ignore_errors=True)
    earlier = sorted((path for path in folder.iterdir() if _NAME.fullmatch(path.name)), reverse=True)
    needed = SPARE_BYTES + sum(path.stat().st_size for path in (data_dir / DATABASE_FILE, *earlier[:1]))
    if shutil.disk_usage(folder).free < needed:
        raise Problem(f"{folder} has less than the {needed / 1e6:,.0f} MB free that it needs")
    return earlier


async def _take(data_dir: Path, file: Path) -> str:
    """In a process of its own, so that packing holds up no fire. Returns what was left out."""
    try:
        async with asyncio.timeout(_TIME_LIMIT):
            process = await run_apart("bot.backup.take", data_dir, file)
    except TimeoutError:
        raise Problem(f"It took more than {_TIME_LIMIT // 3600} hours") from None
    left_out, problem = (text.decode(errors="replace").strip() for text in (process.stdout, process.stderr))
    if process.returncode:
        raise Problem(problem.rpartition("\n")[2] or "Its process was killed")
    return left_out
