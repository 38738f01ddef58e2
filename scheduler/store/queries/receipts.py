"""What has been acted on already. A receipt is committed with its effect, so nothing is done twice."""

from scheduler.store.table import Queries


class Receipts(Queries):
    async def get(self, key: str) -> str | None:
        answer: str | None = await self._value("SELECT answer FROM receipts WHERE key = ?", [key])
        return answer

    async def put(self, key: str, now: float, answer: str) -> None:
        await self._rows("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)", [key, now, answer])

    async def delete_before(self, instant: float, limit: int) -> int:
        sql = (
            "DELETE FROM receipts WHERE key IN (SELECT key FROM receipts WHERE at < ? LIMIT ?) RETURNING key"
        )
        return len(await self._rows(sql, [instant, limit]))
