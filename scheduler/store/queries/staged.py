"""Changing thousands of jobs at once, with the tick held up only briefly.

Their rows are worked out ahead, and put into a temporary table a few at a time. The command's transaction then
needs a few statements, which pass over any job that is no longer as it was read.
"""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from typing import Any

from scheduler.model.job import Definition, Job
from scheduler.store.queries.jobs import Jobs, stored_form
from scheduler.store.table import Queries

_COLUMNS = Jobs.table.columns
_ACTIVATED = ("id", "version", "last_due", "next_fire", "next_notice", "wake_at")
_BESIDES = ("definition", "was_due", "was_wake", "repinned")
_COMPARED = ("id", "version", "state", "paused_until")
_REVISABLE = (
    *Definition.__dataclass_fields__,
    "next_fire",
    "next_notice",
    "last_due",
    "wake_at",
    "follows",
    "pin",
)
_PIN = """pin = iif(repinned, new.pin, jobs.pin),
    drift = iif(repinned AND new.pin IS NOT jobs.pin, NULL, jobs.drift)"""

CREATE_STAGED = f"CREATE TEMP TABLE staged (batch, {', '.join((*_BESIDES, *_COLUMNS))})"
Row = dict[str, Any]


def activated_row(job: Job) -> Row:
    return {column: getattr(job, column) for column in _ACTIVATED}


def new_row(job: Job) -> Row:
    return dict(zip(_COLUMNS, Jobs.table.row(job), strict=True)) | {"definition": stored_form(job).decode()}


def differing(job: Job, read: Job) -> set[str]:
    """The columns in which the next version of a job differs from the one that was `read`."""
    return {column for column in _REVISABLE if getattr(job, column) != getattr(read, column)}


def revised_row(job: Job, read: Job, columns: Collection[str]) -> Row:
    whole = new_row(job)
    was = {"was_due": read.last_due, "was_wake": read.wake_at, "repinned": job.pin != read.pin}
    return {column: whole[column] for column in (*_COMPARED, *columns, "definition")} | was


class Staged(Queries):
    """Only the writer has the table."""

    async def add(self, batch: str, rows: Sequence[Row]) -> None:
        """The rows must have the same columns."""
        sql = f"INSERT INTO staged (batch, {', '.join(rows[0])}) VALUES (?{', ?' * len(rows[0])})"
        await self._each(sql, [(batch, *row.values()) for row in rows])

    async def drop(self, batch: str) -> None:
        await self._rows("DELETE FROM staged WHERE batch = ?", [batch])

    async def resume(self, batch: str) -> set[str]:
        """Like the others, it returns the ids of the jobs that it has passed over."""
        return await self._activate(batch, "jobs.paused_by_all", "paused_by_all = FALSE, paused_until = NULL")

    async def enable(self, batch: str) -> set[str]:
        forgotten = "failures = 0, reason = '', alerted_at = NULL, flaps = NULL"
        return await self._activate(batch, "jobs.state = 'dead_letter'", forgotten)

    async def create(self, batch: str, by: str, now: float) -> set[str]:
        """Passes over a job whose id or name is taken."""
        columns = ", ".join(_COLUMNS)
        taken = """EXISTS (SELECT 1 FROM jobs WHERE id = new.id)
            OR EXISTS (SELECT 1 FROM jobs WHERE name = new.name AND owner = new.owner AND removed_at IS NULL)"""
        async with self._without(batch, taken) as passed_over:
            await self._rows(
                f"INSERT INTO jobs ({columns}) SELECT {columns} FROM staged WHERE batch = ?", [batch]
            )
            await self._add_versions(batch, by, now)
        return passed_over

    async def revise(self, batch: str, columns: Collection[str], by: str, now: float) -> set[str]:
        """Passes over a job that is due, or has a run or an approval that an edit bears on.

        It sets only `columns`, since SQLite rewrites the indexes of any column that is set, changed or not.
        """
        busy = """was_wake <= :now OR +new.id IN (
            SELECT job_id FROM runs INDEXED BY one_live_run_a_fire WHERE finished_at IS NULL
            UNION ALL SELECT job_id FROM runs INDEXED BY runs_asking WHERE asking
            UNION ALL SELECT job_id FROM standing_approvals)"""
        as_read = """jobs.version + 1 = new.version AND jobs.state = new.state AND jobs.paused_until IS new.paused_until
            AND jobs.last_due IS was_due AND jobs.wake_at IS was_wake AND jobs.nag IS NULL AND jobs.standby IS NULL"""
        changes = (
            _PIN if column == "pin" else f"{column} = new.{column}" for column in ("version", *columns)
        )
        async with self._without(batch, f"{busy} OR {_no_longer(as_read)}", now=now) as passed_over:
            await self._update(batch, ", ".join(changes))
            await self._add_versions(batch, by, now)
        return passed_over

    async def _activate(self, batch: str, state: str, changes: str) -> set[str]:
        as_read = f"jobs.version = new.version AND jobs.last_due IS new.last_due AND {state}"
        aimed = "next_fire = new.next_fire, next_notice = new.next_notice, wake_at = new.wake_at"
        async with self._without(batch, _no_longer(as_read)) as passed_over:
            await self._update(batch, f"state = 'active', {aimed}, {changes}")
        return passed_over

    @asynccontextmanager
    async def _without(self, batch: str, unfit: str, **values: float) -> AsyncIterator[set[str]]:
        """Takes those rows out of the batch, and gives their ids. The rest is to be stored within."""
        sql = f"DELETE FROM staged AS new WHERE batch = :batch AND ({unfit}) RETURNING id"
        async with self._with_large_cache():
            yield {job_id for (job_id,) in await self._rows(sql, {"batch": batch, **values})}

    async def _update(self, batch: str, changes: str) -> None:
        await self._rows(
            f"UPDATE jobs SET {changes} FROM staged AS new WHERE batch = ? AND jobs.id = new.id", [batch]
        )

    async def _add_versions(self, batch: str, by: str, now: float) -> None:
        sql = """INSERT INTO versions (job_id, number, made_at, made_by, parent, definition)
            SELECT id, version, ?, ?, nullif(version - 1, 0), definition FROM staged WHERE batch = ?"""
        await self._rows(sql, [now, by, batch])


def _no_longer(as_read: str) -> str:
    return f"NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = new.id AND jobs.removed_at IS NULL AND {as_read})"
