"""Queries about the outbox."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from scheduler.model.message import DAMAGED, Delivery, Message, Purpose
from scheduler.model.run import Run
from scheduler.settings import LOCAL_USER
from scheduler.store.table import Identified, Table


class Messages(Identified[Message]):
    table = Table("messages", Message, key="id")
    posted = False  # in this transaction; the store then wakes the sender

    async def save(self, *records: Message) -> None:
        self.posted |= any(message.state is Delivery.PENDING for message in records)
        await super().save(*records)

    async def in_state(self, state: Delivery, limit: int = -1) -> list[Message]:
        """Oldest first."""
        return await self._all("WHERE state = ? ORDER BY seq LIMIT ?", [state, limit])

    async def refused_since(self, instant: float, limit: int) -> list[Message]:
        """Newest first."""
        clauses = "WHERE state = 'refused' AND +created_at > ? ORDER BY seq DESC LIMIT ?"
        return await self._all(clauses, [instant, limit])

    async def backlog(self) -> dict[Delivery, int]:
        sql = "SELECT state, count(*) FROM messages WHERE state IN ('held', 'pending', 'refused') GROUP BY state"
        return {Delivery(state): count for state, count in await self._rows(sql)}

    async def newest(self, state: Delivery, purpose: Purpose, limit: int) -> list[Message]:
        return await self._all(
            "WHERE state = ? AND purpose = ? ORDER BY seq DESC LIMIT ?", [state, purpose, limit]
        )

    async def first_release(self) -> tuple[float | None, bool]:
        """When the first held message is due, and whether any only waits for others with its cause."""
        sql = """SELECT min(iif(typeof(hold_until) = 'real', hold_until, 0)), count(cause)
            FROM messages WHERE state = 'held'"""
        ((instant, gathering),) = await self._rows(sql)
        return instant, bool(gathering)

    async def hold_until(self, user: str, instant: float) -> None:
        """Moves only what quiet hours hold."""
        sql = """UPDATE messages SET hold_until = ?
            WHERE state = 'held' AND user = ? AND cause IS NULL AND purpose != 'reply'"""
        await self._rows(sql, [instant, user])

    async def trying(self, message_id: str, now: float, room: str, device: str) -> None:
        sql = "UPDATE messages SET tried_at = ?, tried_room = ?, tried_device = ? WHERE id = ?"
        await self._rows(sql, [now, room, device, message_id])

    async def note_event(self, event: str, message_id: str, part: int) -> None:
        sql = "INSERT OR IGNORE INTO sent_events SELECT ?, id, ? FROM messages WHERE id = ?"
        await self._rows(sql, [event, part, message_id])

    async def sent(self, message_id: str, events: Sequence[str]) -> None:
        await self._rows("UPDATE messages SET state = 'sent' WHERE id = ?", [message_id])
        rows = [(event, message_id, part) for part, event in enumerate(events)]
        await self._each("INSERT OR IGNORE INTO sent_events VALUES (?, ?, ?)", rows)

    async def refuse(self, message_id: str, error: str) -> None:
        await self._rows("UPDATE messages SET state = 'refused', error = ? WHERE id = ?", [error, message_id])

    async def refuse_damaged(self, message_id: str) -> None:
        """An id that is no longer UTF-8 cannot be looked up."""
        sql = """UPDATE messages SET state = 'refused', error = ?
            WHERE state IN ('held', 'pending') AND (id = ? OR id GLOB '*[^ -~]*')"""
        await self._rows(sql, [DAMAGED, message_id])

    async def sent_as(self, event: str) -> Message | None:
        return await self._first("WHERE id = (SELECT message_id FROM sent_events WHERE event = ?)", [event])

    async def went_to_a_named_room(self, run_id: str, link_made_at: float) -> bool:
        """A link has the time of its message, to the millisecond."""
        sql = "SELECT 1 FROM messages WHERE created_at BETWEEN :at AND :at + 0.001 AND run_id = :run AND named_room"
        return bool(await self._value(sql, {"at": link_made_at, "run": run_id}))

    async def tell_of(self, run: Run, user: str, room: str | None) -> bool:
        """Whether a message brings them that run's outcome now, in this room or their DM."""
        sql = """SELECT 1 FROM messages WHERE created_at = :at AND run_id = :run AND purpose != 'reply'
            AND user = :user AND coalesce(room, :room) IS :room
            AND +state != 'refused' AND (+state != 'held' OR cause IS NOT NULL)"""
        return bool(
            await self._value(sql, {"at": run.finished_at, "run": run.id, "user": user, "room": room})
        )

    async def first_event(self, message_id: str) -> str | None:
        event: str | None = await self._value(
            "SELECT event FROM sent_events WHERE message_id = ? ORDER BY part", [message_id]
        )
        return event

    async def showing_progress(self) -> list[Message]:
        return await self._all("INDEXED BY messages_showing_progress WHERE progress AND state = 'sent'")

    async def end_progress(self, message_id: str) -> None:
        await self._rows("UPDATE messages SET progress = 0 WHERE id = ?", [message_id])

    async def open_offer(self, user: str) -> Message | None:
        return await self._first("WHERE offer IS NOT NULL AND user = ? ORDER BY seq DESC", [user])

    async def withdraw_offer(self, message_id: str) -> None:
        await self._rows(
            "UPDATE messages SET offer = NULL, choices = '[]', draft = NULL WHERE id = ?", [message_id]
        )

    async def delete_before(self, instant: float, limit: int) -> int:
        """A question stays for as long as it can be answered."""
        sql = """DELETE FROM messages WHERE seq IN (
            SELECT seq FROM messages WHERE created_at < ? AND +state NOT IN ('held', 'pending')
                AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = run_id AND asking) LIMIT ?
        ) RETURNING seq"""
        return len(await self._rows(sql, [instant, limit]))

    def _read(self, row: sqlite3.Row) -> Message:
        """A damaged row reads as a message that says so, so that it cannot stop the others."""
        with suppress(ValueError, TypeError):
            if self.table.has_right_types(message := self.table.read(row)) and message.id.isascii():
                return message
        stored = dict(zip(self.table.fields, row, strict=True))
        known: dict[str, Any] = {"user": LOCAL_USER}
        known |= {
            name: stored[name] for name in ("user", "job_id", "run_id") if isinstance(stored[name], str)
        }
        return Message(
            **known,
            id=stored["id"],
            purpose=Purpose.ALERT,
            body=DAMAGED,
            state=Delivery(stored["state"]),
            error=DAMAGED,
        )
