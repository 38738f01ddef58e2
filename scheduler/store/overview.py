"""Queries for the overview page. Each reads a few rows, however many jobs there are."""

from scheduler.model import Job
from scheduler.store.jobs import Jobs


class Overview(Jobs):
    @classmethod
    def over(cls, jobs: Jobs) -> "Overview":
        return cls(jobs._connection)

    async def by_name(self, skip: int, limit: int) -> list[Job]:
        return await self._all(
            "WHERE removed_at IS NULL ORDER BY name, owner LIMIT ? OFFSET ?", [limit, skip]
        )

    async def troubled(self, limit: int) -> list[Job]:
        """Disabled, failing, held up by a changed model, or waiting for an answer."""
        clauses = """NOT INDEXED WHERE removed_at IS NULL AND (
            state IN ('dead_letter', 'broken')
            OR state = 'active' AND (alerted_at IS NOT NULL OR drift IS NOT NULL)
            OR id IN (SELECT job_id FROM runs INDEXED BY runs_asking WHERE asking)
        ) ORDER BY name LIMIT ?"""
        return await self._all(clauses, [limit])

    async def firing_before(self, until: float, limit: int) -> tuple[list[Job], int]:
        """The soonest of them, and how many there are."""
        clauses = """WHERE id IN (SELECT id FROM jobs NOT INDEXED WHERE next_fire < :until AND removed_at IS NULL
            ORDER BY next_fire LIMIT :limit) ORDER BY next_fire, name"""
        count = "SELECT count(*) FROM jobs NOT INDEXED WHERE next_fire < ? AND removed_at IS NULL"
        return await self._all(clauses, {"until": until, "limit": limit}), await self._value(count, [until])

    async def count_jobs(self) -> int:
        return int(await self._value("SELECT count(*) FROM jobs WHERE removed_at IS NULL"))

    async def count_live_runs(self) -> dict[str, int]:
        sql = "SELECT status, count(*) FROM runs WHERE status IN ('queued', 'running') GROUP BY status"
        return {"queued": 0, "running": 0} | dict(await self._rows(sql))
