"""Queries about all jobs at once. Reading or saving a whole job costs ten times what these do for it."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from runner.spec import Pin
from scheduler.model.job import Job
from scheduler.store.queries.jobs import OWNED, Jobs, kind_has

_MANY = 2_000
_PAUSED_BY_ALL = f"NOT INDEXED WHERE {OWNED} AND paused_by_all"
_USES_MODEL = (
    f"({kind_has(lambda traits: traits.uses_model)} "
    f"OR {kind_has(lambda traits: traits.task_uses_model)} AND task != '')"
)


class Glance(NamedTuple):
    """What it takes to choose among jobs. Each field is named as a job's is."""

    id: str
    name: str
    owner: str
    state: str
    next_fire: float | None
    alerted_at: float | None
    drift: bool
    failures: int
    starved: bool


class Alike(NamedTuple):
    """Jobs that differ in nothing that has to do with their pins."""

    first: Job
    ids: dict[str, str]  # by name


class Bulk(Jobs):
    async def glances(self, owner: str | None) -> list[Glance]:
        """By name."""
        sql = f"""SELECT id, name, owner, state, next_fire, alerted_at, drift IS NOT NULL,
                failures, starved
            FROM jobs WHERE {OWNED} ORDER BY name, owner"""
        return list(map(Glance._make, await self._rows(sql, {"owner": owner})))

    async def newest_unfinished(self, owner: str, limit: int) -> list[str]:
        """Their ids."""
        sql = f"""SELECT id FROM jobs NOT INDEXED WHERE {OWNED} AND state NOT IN ('expired', 'done')
            ORDER BY created_at DESC, name LIMIT :limit"""
        return [job_id for (job_id,) in await self._rows(sql, {"owner": owner, "limit": limit})]

    async def count(self, owner: str | None) -> int:
        return int(await self._value(f"SELECT count(*) FROM jobs WHERE {OWNED}", {"owner": owner}))

    async def pause(self, owner: str | None, until: float | None) -> list[str]:
        """Makes of each active job what `Job.become` would, and returns their ids."""
        sql = f"""UPDATE jobs NOT INDEXED SET state = 'paused', paused_by_all = TRUE, paused_until = :until,
                next_fire = NULL, next_notice = NULL, nag = NULL,
                wake_at = nullif(min(
                    coalesce(:until, 1e999), coalesce(json_extract(options, '$.expires'), 1e999)), 1e999)
            WHERE {OWNED} AND (state = 'active' OR paused_by_all) AND json_valid(options) RETURNING id"""
        ids = [job_id for (job_id,) in await self._rows(sql, {"owner": owner, "until": until})]
        await self.end_nags(owner)
        return ids

    async def end_nags(self, owner: str | None) -> None:
        """Those of one-shots that have rung, and so cannot be paused."""
        sql = f"UPDATE jobs SET nag = NULL, wake_at = NULL WHERE wake_at IS NOT NULL AND state = 'done' AND {OWNED}"
        await self._rows(sql, {"owner": owner})

    async def paused_by_all(self, owner: str | None) -> list[Job]:
        return await self._all(_PAUSED_BY_ALL, {"owner": owner})

    async def alike(self, owner: str | None) -> list[Alike]:
        """The jobs that use a model."""
        sql = f"""SELECT json_group_object(name, id) FROM jobs NOT INDEXED
            WHERE {OWNED} AND {_USES_MODEL} AND json_valid(options)
            GROUP BY owner, pin, drift, state IN ('expired', 'done'),
                json_extract(options, '$.model', '$.worker', '$.urgent')"""
        groups = []
        for (members,) in await self._rows(sql, {"owner": owner}):
            ids = json.loads(members)
            for name in sorted(ids):
                if (job := await self.get(ids[name])) and not job.unreadable:
                    groups.append(Alike(job, ids))
                    break
                del ids[name]
        return sorted(groups, key=lambda group: group.first.name)

    async def last_on_a_model(self, owner: str, limit: int) -> list[str]:
        """The ids of that owner's jobs that use a model, and have fired last."""
        sql = f"""SELECT id FROM jobs NOT INDEXED WHERE owner = ? AND NOT unlisted AND {_USES_MODEL}
            ORDER BY last_due DESC LIMIT ?"""
        return [job_id for (job_id,) in await self._rows(sql, [owner, limit])]

    async def any_needs(self, model: str | None, pool: str) -> bool:
        """Whether a job with this `model` option is active in the pool, or has a run that is live."""
        sql = """SELECT EXISTS (SELECT 1 FROM jobs NOT INDEXED WHERE removed_at IS NULL AND json_valid(options)
            AND json_extract(options, '$.model') IS ? AND coalesce(json_extract(options, '$.worker'), '') = ?
            AND (state = 'active' OR id IN (
                SELECT job_id FROM runs INDEXED BY one_live_run_a_fire WHERE finished_at IS NULL)))"""
        return bool(await self._value(sql, [model, pool]))

    async def passed_on(self, job_ids: set[str]) -> set[str]:
        """Those of these jobs that are pinned to a hosted model behind a proxy."""
        sql = """SELECT id FROM jobs WHERE id IN (SELECT value FROM json_each(?))
            AND json_valid(pin) AND json_extract(pin, '$.passed_on')"""
        return {job_id for (job_id,) in await self._rows(sql, [json.dumps(list(job_ids))])}

    async def set_pins(self, group: Alike, pin: Pin | None, drift: Pin | None) -> None:
        if (pin, drift) != (group.first.pin, group.first.drift):
            # Going through the table in its own order is faster than looking up most of its rows.
            id_ = "+id" if len(group.ids) > _MANY else "id"
            sql = f"UPDATE jobs SET pin = ?, drift = ? WHERE {id_} IN (SELECT value FROM json_each(?))"
            stored = [self.table.stored("pin", each) for each in (pin, drift)]
            await self._rows(sql, [*stored, json.dumps(list(group.ids.values()))])


def names_in(groups: Iterable[Alike]) -> list[str]:
    return sorted(name for group in groups for name in group.ids)
