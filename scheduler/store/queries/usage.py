"""Tokens spent."""

from collections import defaultdict
from typing import NamedTuple

from scheduler.store.table import Queries


class Spent(NamedTuple):
    day: str
    job_id: str
    job_name: str
    owner: str
    fires: int
    tokens_in: int
    tokens_out: int


class Usage(Queries):
    async def add(self, spent: Spent, lane: str, now: float) -> None:
        await self._rows(
            """INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (day, job_id) DO UPDATE SET
            job_name = excluded.job_name, fires = fires + excluded.fires,
            tokens_in = tokens_in + excluded.tokens_in, tokens_out = tokens_out + excluded.tokens_out""",
            spent,
        )
        await self._rows(
            """INSERT INTO spending VALUES (?, ?, ?)
            ON CONFLICT (minute, lane) DO UPDATE SET tokens = tokens + excluded.tokens""",
            [int(now // 60), lane, spent.tokens_in + spent.tokens_out],
        )

    async def by_lane(self, since: float, now: float) -> dict[str, int]:
        sql = "SELECT lane, sum(tokens) FROM spending WHERE minute BETWEEN ? AND ? GROUP BY lane"
        return dict(await self._rows(sql, [int(since // 60), int(now // 60)]))

    async def by_day(self, owner: str | None, first_day: str) -> dict[str, int]:
        sql = """SELECT day, sum(tokens_in + tokens_out) FROM usage
            WHERE day >= :day AND (:owner IS NULL OR owner = :owner) GROUP BY day ORDER BY day DESC"""
        return dict(await self._rows(sql, {"owner": owner, "day": first_day}))

    async def by_job(self, owner: str | None, first_day: str) -> list[Spent]:
        """Each job's total since that day, the costliest first."""
        sql = """SELECT max(day), job_id, job_name, owner, sum(fires), sum(tokens_in), sum(tokens_out) FROM usage
            WHERE day >= :day AND (:owner IS NULL OR owner = :owner)
            GROUP BY job_id ORDER BY sum(tokens_in + tokens_out) DESC"""
        return list(map(Spent._make, await self._rows(sql, {"owner": owner, "day": first_day})))

    async def tallies(self) -> dict[str, dict[str, float]]:
        totals: dict[str, dict[str, float]] = defaultdict(dict)
        for name, label, total in await self._rows("SELECT name, label, total FROM tallies"):
            totals[name][label] = total
        return totals

    async def delete_before(self, day: str, instant: float, limit: int) -> int:
        await self._rows("DELETE FROM spending WHERE minute < ?", [int(instant // 60)])
        sql = """DELETE FROM usage WHERE (day, job_id) IN (SELECT day, job_id FROM usage WHERE day < ? LIMIT ?)
            RETURNING day"""
        return len(await self._rows(sql, [day, limit]))
