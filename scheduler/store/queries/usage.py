"""Tokens spent, and what they cost."""

from collections import defaultdict
from typing import NamedTuple

from scheduler.model.cost import Cost
from scheduler.store.table import Queries


class Spent(NamedTuple):
    day: str
    job_id: str
    job_name: str
    owner: str
    fires: int
    tokens_in: int
    tokens_out: int
    priced_tokens: int = 0
    cost: float = 0

    @property
    def total(self) -> Cost:
        return Cost(self.tokens_in + self.tokens_out, self.priced_tokens, self.cost)


class Usage(Queries):
    async def add(self, spent: Spent, lane: str, now: float) -> None:
        await self._rows(
            """INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (day, job_id) DO UPDATE SET
            job_name = excluded.job_name, fires = fires + excluded.fires,
            tokens_in = tokens_in + excluded.tokens_in, tokens_out = tokens_out + excluded.tokens_out,
            priced_tokens = priced_tokens + excluded.priced_tokens, cost = cost + excluded.cost""",
            spent,
        )
        await self._rows(
            """INSERT INTO spending VALUES (?, ?, ?, ?)
            ON CONFLICT (minute, lane) DO UPDATE SET tokens = tokens + excluded.tokens, cost = cost + excluded.cost""",
            [int(now // 60), lane, spent.total.tokens, spent.cost],
        )

    async def by_lane(self, since: float, now: float) -> dict[str, int]:
        sql = "SELECT lane, sum(tokens) FROM spending WHERE minute BETWEEN ? AND ? GROUP BY lane"
        return dict(await self._rows(sql, [int(since // 60), int(now // 60)]))

    async def cost_between(self, since: float, now: float) -> float:
        sql = "SELECT total(cost) FROM spending WHERE minute BETWEEN ? AND ?"
        return float(await self._value(sql, [int(since // 60), int(now // 60)]))

    async def cost_from_day(self, first_day: str) -> float:
        return float(await self._value("SELECT total(cost) FROM usage WHERE day >= ?", [first_day]))

    async def jobs_with_cost(self) -> set[str]:
        return {job_id for (job_id,) in await self._rows("SELECT DISTINCT job_id FROM usage WHERE cost > 0")}

    async def by_day(self, owner: str | None, first_day: str) -> dict[str, Cost]:
        sql = """SELECT day, sum(tokens_in + tokens_out), sum(priced_tokens), sum(cost) FROM usage
            WHERE day >= :day AND (:owner IS NULL OR owner = :owner) GROUP BY day ORDER BY day DESC"""
        return {day: Cost(*sums) for day, *sums in await self._rows(sql, {"owner": owner, "day": first_day})}

    async def by_job(self, owner: str | None, first_day: str, *, only_of_jobs: bool = False) -> list[Spent]:
        """Each job's total since that day, the costliest first. What no job spent, such as drafts, is listed too."""
        sql = """SELECT max(day), job_id, job_name, owner, sum(fires), sum(tokens_in), sum(tokens_out),
            sum(priced_tokens), sum(cost) FROM usage
            WHERE day >= :day AND (:owner IS NULL OR owner = :owner)
            AND (NOT :only_of_jobs OR job_id IN (SELECT id FROM jobs))
            GROUP BY job_id ORDER BY sum(cost) DESC, sum(tokens_in + tokens_out) DESC"""
        rows = await self._rows(sql, {"owner": owner, "day": first_day, "only_of_jobs": only_of_jobs})
        return list(map(Spent._make, rows))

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
