"""Reading a run's report from the disk."""

import asyncio

from runner.workspace.paths import JobFiles
from scheduler.model.run import Run
from scheduler.notifications.unlinking import unlinked
from scheduler.settings import Settings


async def read_report(settings: Settings, run: Run, limit: int = -1) -> str:
    """Its first `limit` characters, or all. A run without a report has its summary, if any."""

    def read() -> str:
        try:
            with JobFiles(settings.runner.data_dir, run.job_id).report(run.id).open(encoding="utf-8") as file:
                return unlinked(file.read(limit), run.unverified)
        except FileNotFoundError:
            return unlinked(run.summary, run.unverified)

    return await asyncio.to_thread(read)
