"""An open transaction, with what is needed to write decisions into it."""

from collections.abc import Callable
from dataclasses import dataclass

from scheduler.model.states import SKIPS
from scheduler.notifications.links import Links
from scheduler.notifications.outbox import Outbox
from scheduler.rules.decision import Decision
from scheduler.settings import Settings
from scheduler.store.database import Database


@dataclass(frozen=True, slots=True)
class Transaction:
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
