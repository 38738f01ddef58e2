"""A run's page. Its link may be shared, so it leads to no other page."""

import asyncio
from pathlib import Path
from typing import Any

from bot.web.pages.contents import REPORT_CHARS, Sources
from bot.web.pages.reader import Reader
from bot.web.pages.visit import Visit
from runner.workspace.paths import JobFiles
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import lateness
from scheduler.notifications.voice.doubts import doubts
from scheduler.reports import read_report


async def run_page(visit: Visit, job: Job, run: Run, reader: Reader) -> dict[str, Any]:
    settings, files = visit.scheduler.settings, JobFiles(visit.data_dir, job.id)
    report = await read_report(settings, run, REPORT_CHARS + 1)
    previous = await _previous(visit, run) if report else None
    earlier = await read_report(settings, previous, REPORT_CHARS + 1) if previous else None
    sources = Sources(run_id=run.id, report=report, previous=earlier, journal=str(files.journal(run.fire)))
    version = await visit.db.versions.get(job.id, run.version)
    return {
        "visit": visit,
        "tz": job.tz,
        "job": job,
        "run": run,
        "lateness": lateness(run),
        "doubts": doubts(run.unverified, str),
        "task": run.carry.task or (version.definition.task if version else ""),
        "markdown": report[:REPORT_CHARS],
        "cut": len(report) > REPORT_CHARS,
        "report_bytes": await asyncio.to_thread(_size, files.report(run.id)),
        "previous": previous,
        "compared_in_part": max(len(report), len(earlier or "")) > REPORT_CHARS,
        "contents": await reader.read(sources),
    }


async def _previous(visit: Visit, run: Run) -> Run | None:
    """The report to compare with. A comparison quotes it, so not one that was revoked since."""
    if run.status is not Status.OK or run.silent or run.trigger is Trigger.REPLY:
        return None
    previous = await visit.db.runs.last_report(run.job_id, before=run.id)
    return previous if previous and not await visit.revoked(previous.id) else None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
