"""Queries about what is kept beside a job, by its id."""

import json
from collections.abc import Sequence

from runner.spec import Memory
from scheduler.model.job_records import Agenda, KeptPlan, Numbers, Origin, Seen, Standing, Switch
from scheduler.store.table import AMONG, Keyed, Queries, Table


class Memories(Keyed[Memory, Memory]):
    table, absent = Table("memories", Memory, key="job_id"), Memory()


class WatchStates(Keyed[Seen, None]):
    table, absent = Table("watch_states", Seen, key="job_id"), None


class WatchNumbers(Keyed[Numbers, None]):
    table, absent = Table("watch_numbers", Numbers, key="job_id"), None


class Plans(Keyed[KeptPlan, None]):
    table, absent = Table("plans", KeptPlan, key="job_id"), None

    async def drop(self, job_ids: Sequence[str]) -> None:
        sql = f"DELETE FROM plans WHERE job_id {AMONG}"
        async with self._with_large_cache():
            await self._rows(sql, [json.dumps(job_ids)])


class StandingApprovals(Keyed[Standing, None]):
    table, absent = Table("standing_approvals", Standing, key="job_id"), None


class Agendas(Keyed[Agenda, Agenda]):
    table, absent = Table("agendas", Agenda, key="job_id"), Agenda()


class Origins(Keyed[Origin, None]):
    table, absent = Table("recipe_origins", Origin, key="job_id"), None


class Switches(Keyed[Switch, None]):
    table, absent = Table("imported_pauses", Switch, key="job_id"), None


class PrivateJobs(Queries):
    """Their memory and their reports may hold private things, so whatever reads those is private too."""

    async def has(self, job_id: str) -> bool:
        return bool(await self._value("SELECT 1 FROM private_jobs WHERE job_id = ?", [job_id]))

    async def add(self, job_id: str) -> None:
        await self._rows("INSERT INTO private_jobs VALUES (?) ON CONFLICT DO NOTHING", [job_id])


class Payloads(Queries):
    """What a webhook sent, by the id of its fire."""

    async def get(self, fire: str) -> str | None:
        text: str | None = await self._value("SELECT text FROM payloads WHERE fire = ?", [fire])
        return text

    async def put(self, fire: str, text: str) -> None:
        await self._rows("INSERT INTO payloads VALUES (?, ?)", [fire, text])

    async def delete_ended(self) -> None:
        await self._rows("""DELETE FROM payloads WHERE fire NOT IN (
            SELECT fire FROM runs INDEXED BY one_live_run_a_fire WHERE finished_at IS NULL)""")
