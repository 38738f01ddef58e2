"""Changing thousands of jobs at once, with the tick held up only briefly.

Their rows are worked out ahead, and put into a temporary table a few at a time. The command's transaction then
needs one statement, which passes over any job that is no longer as it was read.
"""

import json
from collections.abc import Sequence
from typing import Any

from scheduler.model.job import Definition, Job
from scheduler.store.queries.jobs import Jobs, Versions
from scheduler.store.table import Queries

_COLUMNS = Jobs.table.columns
_RESUMED = ("id", "version", "last_due", "next_fire", "next_notice", "wake_at")
_BESIDES = ("definition", "was_due", "was_wake", "repinned")
_REVISED = (
    *Definition.__dataclass_fields__,
    "version",
    "next_fire",
    "next_notice",
    "last_due",
    "wake_at",
    "follows",
)

CREATE_STAGED = f"CREATE TEMP TABLE staged (batch, {', '.join((*_COLUMNS, *_BESIDES))})"
Row = dict[str, Any]


def resumed_row(job: Job) -> Row:
    return {column: getattr(job, column) for column in _RESUMED}


def version_row(job: Job, read: Job | None = None) -> Row:
    """Of a new job, or of the next version of one that was `read`."""
    definition = Versions.table.stored("definition", Definition(**job.parts()))
    besides = (read.last_due, read.wake_at, job.pin != read.pin) if read else (None, None, False)
    return dict(zip((*_COLUMNS, *_BESIDES), (*Jobs.table.row(job), definition, *besides), strict=True))


class Staged(Queries):
    """Only the writer has the table."""

    async def add(self, batch: str, rows: Sequence[Row]) -> None:
        """The rows must have the same columns."""
        sql = f"INSERT INTO staged (batch, {', '.join(rows[0])}) VALUES (?{', ?' * len(rows[0])})"
        await self._each(sql, [(batch, *row.values()) for row in rows])

    async def drop(self, batch: str) -> None:
        await self._rows("DELETE FROM staged WHERE batch = ?", [batch])

    async def resume(self, batch: str) -> list[str]:
        """Returns the ids of the jobs that it has resumed."""
        sql = """UPDATE jobs SET state = 'active', paused_by_all = FALSE, paused_until = NULL,
                next_fire = new.next_fire, next_notice = new.next_notice, wake_at = new.wake_at
            FROM staged AS new WHERE batch = ? AND jobs.id = new.id AND jobs.version = new.version
                AND jobs.last_due IS new.last_due AND jobs.paused_by_all AND jobs.removed_at IS NULL
            RETURNING id"""
        return [job_id for (job_id,) in await self._rows(sql, [batch])]

    async def create(self, batch: str, by: str, now: float) -> list[str]:
        """Passes over a job whose id or name is taken. Returns the ids of the others."""
        columns = ", ".join(_COLUMNS)
        sql = f"""INSERT INTO jobs ({columns}) SELECT {columns} FROM staged WHERE batch = ?
            ON CONFLICT DO NOTHING RETURNING id"""
        return await self._with_versions(batch, await self._rows(sql, [batch]), by, now)

    async def revise(self, batch: str, by: str, now: float) -> list[str]:
        """Passes over a job that is due, or has a run or an approval that an edit bears on."""
        changes = ", ".join(f"{column} = new.{column}" for column in _REVISED if column != "name")
        sql = f"""UPDATE jobs SET {changes}, pin = iif(repinned, new.pin, jobs.pin),
                drift = iif(repinned AND new.pin IS NOT jobs.pin, NULL, jobs.drift)
            FROM staged AS new WHERE batch = :batch AND jobs.id = new.id AND jobs.version + 1 = new.version
                AND jobs.state = new.state AND jobs.paused_until IS new.paused_until
                AND jobs.last_due IS was_due AND jobs.wake_at IS was_wake AND coalesce(was_wake > :now, TRUE)
                AND jobs.nag IS NULL AND jobs.standby IS NULL AND jobs.removed_at IS NULL
                AND +new.id NOT IN (
                    SELECT job_id FROM runs INDEXED BY one_live_run_a_fire WHERE finished_at IS NULL
                    UNION ALL SELECT job_id FROM runs INDEXED BY runs_asking WHERE asking
                    UNION ALL SELECT job_id FROM standing_approvals)
            RETURNING id"""
        return await self._with_versions(batch, await self._rows(sql, {"batch": batch, "now": now}), by, now)

    async def _with_versions(self, batch: str, saved: list[tuple[str]], by: str, now: float) -> list[str]:
        ids = [job_id for (job_id,) in saved]
        sql = """INSERT INTO versions (job_id, number, made_at, made_by, parent, definition)
            SELECT id, version, ?, ?, nullif(version - 1, 0), definition FROM staged
            WHERE batch = ? AND +id IN (SELECT value FROM json_each(?))"""
        await self._rows(sql, [now, by, batch, json.dumps(ids)])
        return ids
