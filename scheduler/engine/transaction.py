"""An open transaction, with what is needed to write decisions into it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from scheduler.model.job import Job, Run
from scheduler.model.message import Message
from scheduler.model.states import SKIPS
from scheduler.notifications.links import Links
from scheduler.notifications.outbox import Outbox
from scheduler.settings import Settings
from scheduler.store.database import Database


@dataclass(slots=True)
class Decision:
    """What a pure rule wants written about one job."""

    job: Job
    changed: list[Run] = field(default_factory=list)
    added: list[Run] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)

    def update(self, **changes: object) -> None:
        self.job = replace(self.job, **changes)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Ledger:
    db: Database
    settings: Settings
    links: Links
    now: float
    executing: Callable[[str], bool]  # whether this bot launched the run with that id

    @property
    def outbox(self) -> Outbox:
        return Outbox(self.db, self.settings, self.links, self.now)

    async def apply(self, *decisions: Decision) -> None:
        """An outcome, the schedule's advance and the owner's message are committed together or not at all."""
        changed = [run for decision in decisions for run in decision.changed]
        added = [run for decision in decisions for run in decision.added]
        await self.db.jobs.save(*(decision.job for decision in decisions))
        await self.db.runs.save(*changed)
        await self.db.runs.add(*added)
        for run in changed + added:
            if run.status in SKIPS and run.recurring and run.attempt == 1 and not run.tokens_in:
                await self.db.runs.fold(run)
        await self.outbox.post(*(message for decision in decisions for message in decision.messages))
