"""One look at a page, and what the link that opened it allows."""

from dataclasses import dataclass
from pathlib import Path

from scheduler.engine.tick import Scheduler
from scheduler.model.job import Job
from scheduler.notifications.links import Page
from scheduler.schedules.schedule import After, describe
from scheduler.store.database import Database


@dataclass(frozen=True, slots=True)
class Visit:
    scheduler: Scheduler
    now: float
    made_at: float  # of the link
    token: str
    page: Page  # that the link was signed for

    @property
    def db(self) -> Database:
        return self.scheduler.store.browse

    @property
    def data_dir(self) -> Path:
        return self.scheduler.settings.runner.data_dir

    @property
    def expires_at(self) -> float:
        return self.made_at + self.scheduler.links.lifetime

    def link(self, page: Page, subject: str) -> str:
        """As old as the visitor's own, so it ends when that does. Relative, so it works by any address."""
        links = self.scheduler.links
        return "../.." + links.url(page, subject, self.made_at).removeprefix(links.public_url.rstrip("/"))

    def link_for_sharing(self, run_id: str) -> str:
        return self.scheduler.links.url("report", run_id, self.made_at)

    async def revoked(self, subject: str) -> bool:
        return await self.db.revoked_links.latest([subject]) >= self.made_at

    async def schedule(self, job: Job) -> str:
        leader = await self.db.jobs.get(job.follows) if job.follows else None
        return describe(After(leader.name) if leader else job.schedule, job.tz)
