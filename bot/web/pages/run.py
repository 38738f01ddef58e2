"""A run's page for its owner, and its report alone for anyone else."""

import asyncio
from pathlib import Path
from typing import Any

from bot.web.pages import labels
from bot.web.pages.contents import REPORT_CHARS, Sources
from bot.web.pages.files import listed
from bot.web.pages.reader import Reader
from bot.web.pages.visit import Visit
from runner.workspace.paths import JobFiles
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import lateness
from scheduler.notifications.voice.doubts import doubts
from scheduler.notifications.words import moment
from scheduler.reports import read_report


async def report_page(visit: Visit, job: Job, run: Run, reader: Reader) -> dict[str, Any]:
    """For anyone but the owner. The template gets neither the job nor the run, so it cannot show more."""
    report = await read_report(visit.scheduler.settings, run, REPORT_CHARS + 1)
    sources = Sources(run_id=run.id, report=report, previous=None, journal=None)
    return await _of_report(visit, job, run, report) | {"contents": await reader.read(sources)}


async def run_page(visit: Visit, job: Job, run: Run, reader: Reader) -> dict[str, Any]:
    settings, files = visit.scheduler.settings, JobFiles(visit.data_dir, job.id)
    report = await read_report(settings, run, REPORT_CHARS + 1)
    previous = await _previous(visit, run) if report else None
    earlier = await read_report(settings, previous, REPORT_CHARS + 1) if previous else None
    sources = Sources(run_id=run.id, report=report, previous=earlier, journal=str(files.journal(run.fire)))
    version = await visit.db.versions.get(job.id, run.version)
    return await _of_report(visit, job, run, report) | {
        "job": job,
        "run": run,
        "lateness": lateness(run),
        "task": run.carry.task or (version.definition.task if version else ""),
        "previous": previous,
        "compared_in_part": max(len(report), len(earlier or "")) > REPORT_CHARS,
        "contents": await reader.read(sources),
    }


async def _of_report(visit: Visit, job: Job, run: Run, report: str) -> dict[str, Any]:
    return {
        "visit": visit,
        "tz": job.tz,
        "name": job.name,
        "status": labels.status(run),
        "began": moment(labels.began(run), job.tz, visit.now),
        "doubts": doubts(run.unverified, str),
        "raw": f"{visit.token}/report.md",
        "files": await asyncio.to_thread(listed, run.files, visit.token, visit.data_dir),
        "markdown": report[:REPORT_CHARS],
        "cut": len(report) > REPORT_CHARS,
        "report_bytes": await asyncio.to_thread(_size, JobFiles(visit.data_dir, job.id).report(run.id)),
    }


async def _previous(visit: Visit, run: Run) -> Run | None:
    """The report to compare with. A comparison quotes it, so not one that was revoked since."""
    if run.status is not Status.OK or run.silent or run.trigger is Trigger.REPLY:
        return None
    previous = await visit.db.runs.last_report(run.job_id, before=run.id)
    return previous if previous and not await visit.revoked(previous.id) else None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
