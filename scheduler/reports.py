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


async def read_ending(settings: Settings, run: Run, size: int) -> str:
    """The whole lines among its last `size` bytes, or the end of one long line."""

    def read() -> str:
        path = JobFiles(settings.runner.data_dir, run.job_id).report(run.id)
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - size, 0))
            text = file.read().decode(errors="ignore")
        return text.partition("\n")[2] if "\n" in text[: size // 2] else text

    return await asyncio.to_thread(read)
