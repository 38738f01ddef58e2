"""Queries about what lets someone in: API tokens, webhook secrets and links."""

import json
from collections.abc import Sequence

from scheduler.model.token import Token
from scheduler.store.table import AMONG, Keyed, Queries, Table


class Tokens(Keyed[Token, None]):
    table, absent = Table("api_tokens", Token, key="hash"), None


class WebhookSecrets(Queries):
    async def get(self, job_id: str) -> str:
        return await self._value("SELECT secret FROM webhook_secrets WHERE job_id = ?", [job_id]) or ""

    async def put(self, job_id: str, secret: str) -> None:
        await self._rows("REPLACE INTO webhook_secrets VALUES (?, ?)", [job_id, secret])

    async def delete(self, job_id: str) -> None:
        await self._rows("DELETE FROM webhook_secrets WHERE job_id = ?", [job_id])


class RevokedLinks(Queries):
    """A subject is the id of a job or of a run, or stands for everything."""

    async def revoke(self, subject: str, now: float) -> None:
        sql = """REPLACE INTO revoked_links VALUES (:subject, :now, coalesce(
            (SELECT id FROM jobs WHERE id = :subject), (SELECT job_id FROM runs WHERE id = :subject)))"""
        await self._rows(sql, {"subject": subject, "now": now})

    async def latest(self, subjects: Sequence[str]) -> float:
        sql = f"SELECT max(at) FROM revoked_links WHERE subject {AMONG}"
        return float(await self._value(sql, [json.dumps(subjects)]) or 0)
