"""Queries about jobs and their versions."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from runner.kinds.traits import DEFAULT_KIND, Kind, Traits, kinds_with
from scheduler.model.job import UNREADABLE, Definition, Job
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.schedules.schedule import At
from scheduler.store.table import AMONG, Identified, Records, Table

LISTED = "removed_at IS NULL AND NOT unlisted"
OWNED = f"{LISTED} AND (:owner IS NULL OR owner = :owner)"  # an owner of None is everyone


def kind_has(trait: Callable[[Traits], bool]) -> str:
    """A condition in SQL."""
    return f"kind IN ({', '.join(sorted(repr(kind.value) for kind in kinds_with(trait)))})"


_RINGS = kind_has(lambda traits: traits.rings)


class Jobs(Identified[Job]):
    """By its id, a removed job is found too."""

    table = Table("jobs", Job, key="id", derived=("wake_at", "follows"), sparse=("options", "pin", "drift"))

    async def named(self, name: str) -> list[Job]:
        return await self._all("WHERE name = ? AND removed_at IS NULL", [name])

    async def named_any(self, names: Iterable[str]) -> list[Job]:
        clauses = f"WHERE name {AMONG} AND removed_at IS NULL ORDER BY name, owner"
        return await self._all(clauses, [json.dumps(list(names))])

    async def removed(self, name: str) -> list[Job]:
        return await self._all("WHERE name = ? AND removed_at IS NOT NULL ORDER BY removed_at DESC", [name])

    async def names(self, owner: str | None, state: JobState | None = None) -> list[str]:
        sql = f"SELECT name FROM jobs NOT INDEXED WHERE {OWNED} AND (:state IS NULL OR state = :state) ORDER BY name"
        return [name for (name,) in await self._rows(sql, {"owner": owner, "state": state})]

    async def listed(self, owner: str | None = None, state: JobState | None = None) -> list[Job]:
        """The jobs of one owner, or of all, by name."""
        clauses = f"WHERE {OWNED} AND (:state IS NULL OR state = :state) ORDER BY name, owner"
        return await self._all(clauses, {"owner": owner, "state": state})

    async def states(self, owner: str | None) -> dict[JobState, int]:
        sql = f"SELECT state, count(*) FROM jobs NOT INDEXED WHERE {OWNED} GROUP BY state"
        return {JobState(state): count for state, count in await self._rows(sql, {"owner": owner})}

    async def count_toward_cap(self, *, reminders: bool) -> int:
        return int(await self._value(f"SELECT total(n) FROM job_counts WHERE ({_RINGS}) = ?", [reminders]))

    async def count_submitted(self, due_by: float) -> int:
        """One-shots from the API that wait for their turn, or will by then."""
        sql = f"""SELECT count(*) FROM jobs WHERE via_api AND state = 'active' AND removed_at IS NULL
            AND NOT {_RINGS} AND json_valid(schedule) AND json_extract(schedule, '$.instant') <= ?
            AND id NOT IN (SELECT job_id FROM runs WHERE status = 'running')"""
        return int(await self._value(sql, [due_by]))

    async def due(self, now: float) -> list[Job]:
        return await self._all("WHERE wake_at <= ? ORDER BY wake_at", [now])

    async def next_wake(self) -> float | None:
        wake_at: float | None = await self._value("SELECT min(wake_at) FROM jobs WHERE wake_at IS NOT NULL")
        return wake_at

    async def waking_by(self, instant: float) -> list[tuple[Kind, str | None]]:
        """The kinds of job that wake by then, with their models."""
        sql = "SELECT DISTINCT kind, json_extract(options, '$.model') FROM jobs WHERE wake_at <= ?"
        rows = await self._rows(sql, [instant])
        return [(kind, model) for kind in Kind for stored, model in rows if stored == kind]

    async def following(self, job_id: str) -> list[Job]:
        return await self._all("WHERE follows = ? AND removed_at IS NULL", [job_id])

    async def coming_reminders(self, owner: str) -> list[Job]:
        clauses = """WHERE kind = 'reminder' AND owner = ? AND next_fire IS NOT NULL AND removed_at IS NULL
            ORDER BY next_fire LIMIT 50"""
        return await self._all(clauses, [owner])

    async def on_calendars(self) -> list[Job]:
        """Removed ones too."""
        return await self._all("""INDEXED BY jobs_on_calendars WHERE schedule = '{"kind":"on_calendar"}'""")

    async def last_due_after(self, instant: float) -> list[Job]:
        return await self._all("WHERE last_due > ? AND wake_at IS NOT NULL", [instant])

    async def removed_before(self, instant: float) -> list[str]:
        sql = "SELECT id FROM jobs WHERE removed_at IS NOT NULL AND removed_at < ?"
        return [job_id for (job_id,) in await self._rows(sql, [instant])]

    async def done_before(self, instant: float, only: str | None = None) -> list[str]:
        """The finished one-shots that have not run, waited or been edited since then."""
        sql = f"""SELECT id FROM jobs WHERE {"id = :only" if only else ":only IS NULL"}
            AND removed_at IS NULL AND json_valid(schedule) AND json_extract(schedule, '$.instant') < :then
            AND state IN ('done', 'expired')
            AND NOT EXISTS (SELECT 1 FROM versions WHERE job_id = jobs.id AND made_at >= :then)
            AND NOT EXISTS (SELECT 1 FROM runs
                WHERE job_id = jobs.id AND (asking OR coalesce(finished_at, :then) >= :then))"""
        return [job_id for (job_id,) in await self._rows(sql, {"then": instant, "only": only})]

    async def ids(self) -> list[str]:
        return [job_id for (job_id,) in await self._rows("SELECT id FROM jobs")]

    async def delete(self, job_id: str) -> None:
        await self._rows("DELETE FROM jobs WHERE id = ?", [job_id])

    def _read(self, row: sqlite3.Row) -> Job:
        """A damaged row reads as a broken job, so that it cannot stop the others. `enable` restores it."""
        try:
            job = self.table.read(row)
            ZoneInfo(job.tz)
            float(job.wake_at or 0)  # SQLite lets any column hold text
            return job
        except (ValueError, TypeError, ZoneInfoNotFoundError, Refusal):
            stored = dict(zip(self.table.fields, row, strict=True))
            kept = ("id", "name", "owner", "room", "created_at", "version", "last_due", "removed_at")
            return Job(
                **{column: stored[column] for column in kept},
                kind=next((kind for kind in Kind if kind == stored["kind"]), DEFAULT_KIND),
                trusted=bool(stored["trusted"]),
                task="",
                schedule=At(0),
                tz="UTC",
                state=JobState.BROKEN,
                reason=UNREADABLE,
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    job_id: str
    number: int
    made_at: float
    made_by: str
    parent: int | None  # the version that `undo` goes back to
    definition: Definition


def stored_form(definition: Definition) -> bytes:
    """Each part is written as in the job's own row, so the options are sparse. That saves three quarters."""
    parts = (
        b'"%b":%b' % (name.encode(), Jobs.table.as_json(name, part))
        for name, part in definition.parts().items()
    )
    return b"{%b}" % b",".join(parts)


class Versions(Records[Version]):
    table = Table("versions", Version, key="job_id, number", writers={"definition": stored_form})

    async def get(self, job_id: str, number: int) -> Version | None:
        try:
            return await self._first("WHERE job_id = ? AND number = ?", [job_id, number])
        except (ValueError, Refusal):
            return None

    async def newest(self, job_id: str, limit: int) -> list[Version]:
        return await self._all("WHERE job_id = ? ORDER BY number DESC LIMIT ?", [job_id, limit])
