"""Putting messages into the outbox: links, quiet hours, and making one message of many."""

from collections import defaultdict
from dataclasses import dataclass, replace

from scheduler.model.message import Delivery, Message, Purpose
from scheduler.notifications.links import Links
from scheduler.notifications.voice import bundles, system
from scheduler.settings import Settings
from scheduler.store.database import Database

GATHER_SECONDS = 5.0
BUNDLE_MESSAGES = 200  # a longer one would keep a reply waiting behind its many events


@dataclass(frozen=True, slots=True)
class Outbox:
    db: Database
    settings: Settings
    links: Links
    now: float

    async def post(self, *messages: Message) -> None:
        news = [message for message in messages if message.purpose is not Purpose.REPLY]
        if about := {message.job_id for message in news if message.job_id}:
            await self._keep_order(about)
        users = {message.user for message in news}
        quiet = {user: await self.quiet_until(user) for user in users}
        await self.db.messages.save(
            *(self._addressed(message, quiet.get(message.user)) for message in messages)
        )

    async def quiet_until(self, user: str) -> float | None:
        return (await self.db.preferences.get(user)).quiet_until(self.now, self.settings.timezone)

    async def release(self, *, gathered: bool) -> float | None:
        """Lets go of held messages that are due, and says when the next one is.

        `gathered` means that no run is going whose alert could join those that wait.
        """
        due_at, gathering = await self.db.messages.first_release()
        if due_at is None or (due_at > self.now and not (gathered and gathering)):
            return due_at
        groups: dict[object, list[Message]] = defaultdict(list)
        for message in await self.db.messages.in_state(Delivery.HELD):
            if message.damaged:
                await self.set_aside(message)
                continue
            # A question needs a message of its own, for the reaction that answers it. So does a reply.
            alone = message.id if message.purpose in (Purpose.QUESTION, Purpose.REPLY) else None
            groups[message.user, message.room, message.named_room, message.cause, alone].append(message)
        for group in groups.values():
            if (gathered and group[0].cause) or any((held.hold_until or 0) <= self.now for held in group):
                await self._send_as_one(group)
        return (await self.db.messages.first_release())[0]

    async def bundle_backlog(self, group: list[Message]) -> None:
        """Each bundle takes the row of its first message, and so its place in the queue."""
        for first, *rest in _in_parts(group):
            if rest:
                bundle = await self._bundle([first, *rest], bundles.BACKLOG)
                await self.db.messages.save(replace(bundle, id=first.id), *_kept(rest))

    async def set_aside(self, damaged: Message) -> None:
        """Its row stays as it is, for whoever wants to look into it."""
        await self.db.messages.refuse_damaged(damaged.id)
        users = dict.fromkeys(
            [self.settings.first_operator, *{damaged.user}.intersection(self.settings.chat_users)]
        )
        await self.post(*(system.damaged(user, damaged) for user in users))

    async def _keep_order(self, job_ids: set[str]) -> None:
        """Later news of a job must not overtake its alert that is still being gathered."""
        if (await self.db.messages.first_release())[1]:
            held = await self.db.messages.in_state(Delivery.HELD)
            if any(message.cause and message.job_id in job_ids for message in held):
                await self.release(gathered=True)

    async def _send_as_one(self, group: list[Message]) -> None:
        if len(group) == 1:
            await self.db.messages.save(replace(group[0], state=Delivery.PENDING))
            return
        for part in [group] if group[0].cause else _in_parts(group):
            await self.db.messages.save(*_kept(part), await self._bundle(part, bundles.AFTER_QUIET))

    async def _bundle(self, group: list[Message], opening: str) -> Message:
        first = group[0]
        jobs = await self.db.jobs.by_ids({message.job_id for message in group if message.job_id})
        names = [job.name for job in jobs.values()]
        gathering = first.cause and first.state is Delivery.HELD
        return Message(
            purpose=Purpose.ALERT if any(message.mentions_user for message in group) else Purpose.REPORT,
            user=first.user,
            room=first.room,
            named_room=first.named_room,
            body=bundles.one_cause(group, names) if gathering else bundles.of_many(opening, group, names),
            bundled_jobs=tuple(jobs),
            files=tuple(file for message in group for file in message.files),
            created_at=self.now,
        )

    def _addressed(self, message: Message, quiet_until: float | None) -> Message:
        message = replace(message, created_at=self.now)
        if message.run_id and message.purpose in (Purpose.REPORT, Purpose.ALERT):
            label = "Open the report" if message.purpose is Purpose.REPORT else "See the run"
            link = self.links.url("report" if message.named_room else "run", message.run_id, self.now)
            message = replace(message, body=f"{message.body}\n\n[{label}]({link})")
        if not self.settings.delivers:
            return replace(message, state=Delivery.KEPT)
        if quiet_until and not message.urgent and message.purpose is not Purpose.REPLY:
            return replace(message, state=Delivery.HELD, hold_until=quiet_until, cause=None)
        if message.cause:
            return replace(message, state=Delivery.HELD, hold_until=self.now + GATHER_SECONDS)
        return message


def _in_parts(group: list[Message]) -> list[list[Message]]:
    return [group[start : start + BUNDLE_MESSAGES] for start in range(0, len(group), BUNDLE_MESSAGES)]


def _kept(messages: list[Message]) -> list[Message]:
    return [replace(message, state=Delivery.KEPT) for message in messages]
