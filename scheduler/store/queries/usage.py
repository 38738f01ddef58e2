"""Tokens spent, and what they cost."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scheduler.model.cost import Cost
from scheduler.store.table import Parameters, Queries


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
        return float(await self._value("SELECT total(cost) FROM daily_usage WHERE day >= ?", [first_day]))

    async def with_cost(self, job_ids: set[str]) -> set[str]:
        sql = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM usage WHERE job_id = value AND cost > 0)"
        return {job_id for (job_id,) in await self._rows(sql, [json.dumps(list(job_ids))])}

    async def by_day(self, owner: str | None, first_day: str) -> dict[str, Cost]:
        sql = """SELECT day, sum(tokens), sum(priced_tokens), sum(cost) FROM daily_usage
            WHERE day >= :day AND (:owner IS NULL OR owner = :owner) GROUP BY day ORDER BY day DESC"""
        return {day: Cost(*sums) for day, *sums in await self._rows(sql, {"owner": owner, "day": first_day})}

    async def by_job(self, owner: str | None, first_day: str) -> list[Spent]:
        """Each job's total since that day, the costliest first. What no job spent, such as drafts, is listed too."""
        return await self._totals("day >= ?1 AND (?2 IS NULL OR owner = ?2)", [first_day, owner])

    async def of_jobs(self, job_ids: Sequence[str], first_day: str) -> list[Spent]:
        """With the days named, it reads no other job's rows."""
        condition = """day IN (SELECT day FROM daily_usage WHERE day >= ?)
            AND job_id IN (SELECT value FROM json_each(?))"""
        return await self._totals(condition, [first_day, json.dumps(job_ids)])

    async def _totals(self, condition: str, parameters: Parameters) -> list[Spent]:
        sql = f"""SELECT max(day), job_id, job_name, owner, sum(fires), sum(tokens_in), sum(tokens_out),
            sum(priced_tokens), sum(cost) FROM usage WHERE {condition}
            GROUP BY job_id ORDER BY sum(cost) DESC, sum(tokens_in + tokens_out) DESC"""
        return list(map(Spent._make, await self._rows(sql, parameters)))

    async def tallies(self) -> dict[str, dict[str, float]]:
        totals: dict[str, dict[str, float]] = defaultdict(dict)
        for name, label, total in await self._rows("SELECT name, label, total FROM tallies"):
            totals[name][label] = total
        return totals

    async def delete_before(self, day: str, instant: float, limit: int) -> int:
        await self._rows("DELETE FROM spending WHERE minute < ?", [int(instant // 60)])
        await self._rows("DELETE FROM daily_usage WHERE day < ?", [day])
        sql = """DELETE FROM usage WHERE (day, job_id) IN (SELECT day, job_id FROM usage WHERE day < ? LIMIT ?)
            RETURNING day"""
        return len(await self._rows(sql, [day, limit]))
