"""Queries for the overview page. Each reads a few rows, however many jobs there are."""

from scheduler.model.job import Job
from scheduler.store.queries.jobs import LISTED, Jobs

_FINISHED = "state IN ('done', 'expired')"
_LATEST = "ORDER BY last_due DESC, id"


class Overview(Jobs):
    async def unfinished(self, skip: int, limit: int) -> list[Job]:
        clauses = f"WHERE {LISTED} AND NOT {_FINISHED} ORDER BY name, owner LIMIT ? OFFSET ?"
        return await self._all(clauses, [limit, skip])

    async def finished(self, skip: int, limit: int) -> list[Job]:
        """The one that fired last comes first."""
        chosen = f"SELECT id FROM jobs NOT INDEXED WHERE {LISTED} AND {_FINISHED} {_LATEST} LIMIT ? OFFSET ?"
        return await self._all(f"WHERE id IN ({chosen}) {_LATEST}", [limit, skip])

    async def troubled(self, limit: int, owner: str | None = None) -> list[Job]:
        """Those in which `health` finds a trouble. A test holds the two together."""
        clauses = """NOT INDEXED WHERE removed_at IS NULL AND (:owner IS NULL OR owner = :owner) AND (
            state IN ('dead_letter', 'broken')
            OR state = 'active' AND (alerted_at IS NOT NULL OR drift IS NOT NULL OR failures OR starved)
            OR id IN (SELECT job_id FROM runs INDEXED BY runs_asking WHERE asking)
        ) ORDER BY name LIMIT :limit"""
        return await self._all(clauses, {"owner": owner, "limit": limit})

    async def firing_before(self, until: float, limit: int) -> tuple[list[Job], int]:
        """The soonest of them, and how many there are."""
        # A job wakes at its next fire or before, and only wake_at has an index.
        firing = "WHERE wake_at < :until AND next_fire < :until"
        jobs = await self._all(f"{firing} ORDER BY wake_at LIMIT :limit", {"until": until, "limit": limit})
        count = await self._value(f"SELECT count(*) FROM jobs {firing}", {"until": until})
        return sorted(jobs, key=lambda job: (job.next_fire, job.name)), count

    async def count_live_runs(self) -> dict[str, int]:
        sql = "SELECT status, count(*) FROM runs WHERE status IN ('queued', 'running') GROUP BY status"
        return {"queued": 0, "running": 0} | dict(await self._rows(sql))
