"""Queries about runs."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from scheduler.model.reasons import Why, reason_for
from scheduler.model.run import ASIDES, Run
from scheduler.model.states import LIVE, Status
from scheduler.rules.governor import Ticket
from scheduler.store.table import AMONG, Identified, Table

_OWN = f"trigger NOT IN {tuple(sorted(map(str, ASIDES)))}"
_UNCONFIRMED = "(status = 'ok' AND unverified != '[]')"
_DAMAGED_ITEMS = '["Its record is damaged."]'


class Runs(Identified[Run]):
    table = Table("runs", Run, key="id")

    async def add(self, *runs: Run) -> None:
        """Unlike `save`, this fails on an id that is taken; the next try draws another."""
        await self._each(self.table.insert, [self.table.row(run) for run in runs])

    async def start(self, *runs: Run) -> None:
        """Writes only what a start changes, and so spares the other indexes: a thousand may start at once."""
        sql = "UPDATE runs SET status = ?, started_at = ?, why = ?, detail = ?, version = ?, carry = ? WHERE id = ?"
        rows = [
            (
                run.status,
                run.started_at,
                run.why,
                run.detail,
                run.version,
                self.table.stored("carry", run.carry),
                run.id,
            )
            for run in runs
        ]
        await self._each(sql, rows)

    async def live(self, job_ids: Iterable[str]) -> dict[str, list[Run]]:
        """The queued and running runs of each of these jobs, oldest first."""
        clauses = f"INDEXED BY one_live_run_a_fire WHERE finished_at IS NULL AND job_id {AMONG} ORDER BY seq"
        by_job = defaultdict(list)
        for run in await self._all(clauses, [json.dumps(list(job_ids))]):
            by_job[run.job_id].append(run)
        return by_job

    async def with_status(self, status: Status, limit: int = -1) -> list[Run]:
        return await self._all("WHERE status = ? ORDER BY seq LIMIT ?", [status, limit])

    async def tickets(self) -> list[Ticket]:
        """What the governor needs of every live run, in order of priority and then age."""
        sql = """SELECT runs.id, job_id, status, runs.kind, trigger, lane, priority, route, pool, attempt, recurring,
                impatient, runs.created_at, not_before, give_up_at, why, detail, stop_requested, state, starved,
                CASE WHEN route != '' AND json_valid(options) THEN json_extract(options, '$.model') END
            FROM runs INDEXED BY one_live_run_a_fire JOIN jobs ON jobs.id = job_id
            WHERE finished_at IS NULL ORDER BY priority, due_at, seq"""
        return list(map(Ticket._make, await self._rows(sql)))

    async def set_waits(self, reasons: dict[str, Why]) -> None:
        await self._each(
            "UPDATE runs SET why = ?, detail = '' WHERE id = ?", [(why, run) for run, why in reasons.items()]
        )

    async def newest(
        self,
        *,
        job_id: str | None = None,
        owner: str | None = None,
        status: Status | None = None,
        before: str | None = None,
        limit: int = 20,
    ) -> list[Run]:
        """A page of history, newest first. `before` is the last run of the page before."""
        filters = {
            "job_id = ?": job_id,
            "job_id IN (SELECT id FROM jobs WHERE owner = ?)": owner,
            "status = ?": status,
            "seq < (SELECT seq FROM runs WHERE id = ?)": before,
        }
        used = {condition: value for condition, value in filters.items() if value is not None}
        index, where = "", " AND ".join(used) or "TRUE"
        if status and status not in LIVE and (job_id or owner):
            index = "INDEXED BY runs_by_outcome"
            where += " AND silent IN (0, 1) AND finished_at IS NOT NULL"
        elif status:
            index = "INDEXED BY runs_by_status"
        # The index alone finds them, so only the rows that are wanted are read.
        newest = f"SELECT seq FROM runs {index} WHERE {where} ORDER BY seq DESC LIMIT ?"
        return await self._all(f"WHERE seq IN ({newest}) ORDER BY seq DESC", [*used.values(), limit])

    async def last_ended(self, job_ids: Iterable[str]) -> dict[str, Run]:
        """Each job's last result."""
        clauses = f"""WHERE seq IN (SELECT (
            SELECT seq FROM runs WHERE job_id = value AND finished_at IS NOT NULL AND {_OWN} ORDER BY seq DESC LIMIT 1
        ) FROM json_each(?))"""
        return {run.job_id: run for run in await self._all(clauses, [json.dumps(list(job_ids))])}

    async def last_report(self, job_id: str, before: str | None = None) -> Run | None:
        """The job's last good run that had something to say."""
        clauses = f"""INDEXED BY runs_by_outcome
            WHERE job_id = :job AND status = 'ok' AND silent = FALSE AND finished_at IS NOT NULL AND {_OWN}
            AND (:before IS NULL OR seq < (SELECT seq FROM runs WHERE id = :before)) ORDER BY seq DESC"""
        return await self._first(clauses, {"job": job_id, "before": before})

    async def last_of_fire(self, run: Run) -> Run:
        clauses = """WHERE seq = coalesce(
            (SELECT max(seq) FROM runs WHERE fire = :fire AND attempt > 1), (SELECT seq FROM runs WHERE id = :fire))"""
        return await self._first(clauses, {"fire": run.fire}) or run

    async def of_fire(self, fire: str, limit: int = -1) -> list[Run]:
        """Its last attempts, oldest first."""
        clauses = """WHERE seq IN (
            SELECT seq FROM runs WHERE fire = :fire AND attempt > 1 UNION SELECT seq FROM runs WHERE id = :fire
        ) ORDER BY seq DESC LIMIT :limit"""
        return (await self._all(clauses, {"fire": fire, "limit": limit}))[::-1]

    async def just_ended(self, since: float, limit: int) -> list[Run]:
        """Each job's last run that ended since then, newest first. Brief, silent ones yield to the others."""
        clauses = """WHERE seq IN (SELECT max(seq) FROM (
            SELECT seq, job_id FROM runs INDEXED BY runs_by_end WHERE finished_at > ? AND started_at IS NOT NULL
            ORDER BY finished_at DESC LIMIT 5000
        ) JOIN jobs ON jobs.id = job_id WHERE removed_at IS NULL GROUP BY job_id)
        ORDER BY status = 'ok' AND silent AND finished_at - started_at < 10, finished_at DESC, seq DESC LIMIT ?"""
        return await self._all(clauses, [since, limit])

    async def asking(self, job_id: str | None = None) -> list[Run]:
        clauses = "INDEXED BY runs_asking WHERE asking AND (:job IS NULL OR job_id = :job)"
        return await self._all(clauses, {"job": job_id})

    async def close_questions(self, job_id: str, *, except_fire: str | None = None) -> None:
        sql = "UPDATE runs INDEXED BY runs_asking SET asking = FALSE WHERE asking AND job_id = ? AND fire IS NOT ?"
        await self._rows(sql, [job_id, except_fire])

    async def fold(self, skip: Run) -> None:
        """Counts a stored skip into the row before it, if that is the same skip."""
        merged = await self._rows(
            """UPDATE runs SET count = count + :count, finished_at = :finished_at
            WHERE seq = (SELECT max(seq) FROM runs WHERE job_id = :job AND seq < (SELECT seq FROM runs WHERE id = :id))
                AND +status = :status AND why = :why AND detail = :detail
                AND trigger = :trigger AND attempt = 1
            RETURNING id""",
            {"job": skip.job_id}
            | {
                name: getattr(skip, name)
                for name in ("id", "count", "finished_at", "status", "why", "detail", "trigger")
            },
        )
        if merged:
            await self._rows("DELETE FROM runs WHERE id = ?", [skip.id])

    async def tally(self, owner: str | None, since: float) -> list[tuple[Status, bool, bool, int, int]]:
        """Status, silence, whether unconfirmed, number and tokens of the runs that ended since then."""
        sql = f"""SELECT status, silent, {_UNCONFIRMED} AS doubted, count(*), sum(tokens_in + tokens_out)
            FROM runs INDEXED BY runs_by_end
            WHERE finished_at > :since AND (:owner IS NULL OR job_id IN (SELECT id FROM jobs WHERE owner = :owner))
            GROUP BY status, silent, doubted"""
        rows = await self._rows(sql, {"owner": owner, "since": since})
        return [
            (Status(status), bool(silent), bool(doubted), count, tokens)
            for status, silent, doubted, count, tokens in rows
        ]

    async def outcomes(self, since: float, limit: int) -> list[tuple[str, str, bool, str, int]]:
        """Job, status, whether unconfirmed, reason or summary, and number of the fires that ended so since then.

        Newest first.
        """
        sql = f"""SELECT job_id, status, {_UNCONFIRMED} AS doubted, why,
                iif(why = '', summary, detail) AS note, sum(count)
            FROM runs INDEXED BY runs_by_end WHERE finished_at > ? AND {_OWN}
            GROUP BY job_id, status, doubted, why, note ORDER BY max(seq) DESC LIMIT ?"""
        return [
            (job_id, status, bool(doubted), reason_for(why, note) if why else note, count)
            for job_id, status, doubted, why, note, count in await self._rows(sql, [since, limit])
        ]

    async def taken_since(self, job_id: str, since: float, until: float, most: int) -> int:
        """How many of the job's last `most` fires that were not skipped came in that time."""
        sql = """SELECT count(*) FROM (SELECT created_at FROM runs
            WHERE job_id = ? AND +status != 'skipped' AND attempt = 1 ORDER BY seq DESC LIMIT ?
        ) WHERE created_at BETWEEN ? AND ?"""
        return int(await self._value(sql, [job_id, most, since, until]))

    async def past_keeping(self, job_id: str, ended_before: float, keep: int, limit: int) -> list[Run]:
        """Old runs beyond the job's newest `keep`. A fire that still waits or asks keeps all of its runs."""
        clauses = """WHERE seq IN (
                SELECT seq FROM runs WHERE job_id = :job
                AND seq <= (SELECT seq FROM runs WHERE job_id = :job ORDER BY seq DESC LIMIT 1 OFFSET :keep)
                ORDER BY seq LIMIT 10 * :limit
            ) AND +finished_at < :before AND fire NOT IN (
                SELECT fire FROM runs INDEXED BY one_live_run_a_fire WHERE job_id = :job AND finished_at IS NULL
                UNION SELECT fire FROM runs INDEXED BY runs_asking WHERE job_id = :job AND asking
            ) ORDER BY seq LIMIT :limit"""
        return await self._all(clauses, {"job": job_id, "before": ended_before, "keep": keep, "limit": limit})

    async def delete(self, ids: Iterable[str]) -> None:
        await self._rows(f"DELETE FROM runs WHERE id {AMONG}", [json.dumps(list(ids))])

    def _read(self, row: sqlite3.Row) -> Run:
        """A run whose JSON is damaged reads without it, and says so, so that it cannot stop the others."""
        try:
            return self.table.read(row)
        except ValueError:
            stored = dict(zip(self.table.fields, row, strict=True))
            usable = {"carry": "{}", "question": None, "sources": "[]", "files": "[]"}
            usable |= {"why": Why.DAMAGED, "detail": ""}
            if stored["unverified"] != "[]":
                usable["unverified"] = _DAMAGED_ITEMS
            return self.table.read((stored | usable).values())
