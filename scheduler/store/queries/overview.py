"""Queries for the overview page. Each reads a few rows, however many jobs there are."""

from scheduler.model.job import Job
from scheduler.store.queries.jobs import LISTED, Jobs


class Overview(Jobs):
    async def by_name(self, skip: int, limit: int) -> list[Job]:
        return await self._all(f"WHERE {LISTED} ORDER BY name, owner LIMIT ? OFFSET ?", [limit, skip])

    async def troubled(self, limit: int) -> list[Job]:
        """Those in which `health` finds a trouble. A test holds the two together."""
        clauses = """NOT INDEXED WHERE removed_at IS NULL AND (
            state IN ('dead_letter', 'broken')
            OR state = 'active' AND (alerted_at IS NOT NULL OR drift IS NOT NULL)
            OR id IN (SELECT job_id FROM runs INDEXED BY runs_asking WHERE asking)
        ) ORDER BY name LIMIT ?"""
        return await self._all(clauses, [limit])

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
