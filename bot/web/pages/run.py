"""A run's page for its owner, and its report alone for anyone else."""

import asyncio
from pathlib import Path
from typing import Any

from bot.web.pages import labels
from bot.web.pages.contents.changes import COMPARED_CHARS
from bot.web.pages.contents.layout import REPORT_CHARS, Sources
from bot.web.pages.contents.reader import Reader
from bot.web.pages.files import listed
from bot.web.pages.visit import Visit
from runner.workspace.changes import without_listing
from runner.workspace.paths import JobFiles
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import lateness
from scheduler.notifications.voice.doubts import doubts
from scheduler.notifications.words import moment
from scheduler.reports import read_ending, read_report

ATTEMPTS = 50
ENDING_BYTES = 3_000


async def report_page(visit: Visit, job: Job, run: Run, reader: Reader) -> dict[str, Any]:
    """For anyone but the owner. The template gets neither the job nor the run, so it cannot show more."""
    sources = await _sources(visit, run, REPORT_CHARS + 1)
    return await _of_report(visit, job, run, sources["report"]) | {"contents": await reader.read(sources)}


async def run_page(visit: Visit, job: Job, run: Run, reader: Reader) -> dict[str, Any]:
    sources = await _sources(visit, run, COMPARED_CHARS + 1)
    attempts = await attempts_of(visit, run)
    sources["journal"] = str(JobFiles(visit.data_dir, job.id).journal(run.fire))
    sources["attempts"] = [each.id for each in attempts]
    if previous := await _previous(visit, run) if sources["report"] else None:
        earlier = await read_report(visit.scheduler.settings, previous, COMPARED_CHARS + 1)
        sources["previous"] = without_listing(earlier, previous.id)
    version = await visit.db.versions.get(job.id, run.version)
    by_number = {each.attempt: each for each in attempts}
    statuses = {each.id: labels.status(each, by_number.get(each.attempt + 1)) for each in attempts}
    last = await visit.db.runs.last_of_fire(run)
    return await _of_report(visit, job, run, sources["report"]) | {
        "job": job,
        "run": run,
        "status": statuses[run.id],
        "attempts": attempts,
        "statuses": statuses,
        "following": by_number.get(run.attempt + 1),
        "last": last,
        "lateness": lateness(run),
        "task": version.definition.briefing(run.carry.task) if version else run.carry.task or "",
        "previous": previous,
        "contents": await reader.read(sources),
    }


async def attempts_of(visit: Visit, run: Run) -> list[Run]:
    """The runs of its fire that the visitor's link may show, oldest first."""
    others = [each for each in await visit.db.runs.of_fire(run.fire, ATTEMPTS) if each.id != run.id]
    shown = [run, *[each for each in others if not await visit.revoked(each.id)]]
    return sorted(shown, key=lambda each: each.attempt)


async def _sources(visit: Visit, run: Run, chars: int) -> Sources:
    settings = visit.scheduler.settings
    report = await read_report(settings, run, chars)
    ending = await read_ending(settings, run, ENDING_BYTES) if len(report) > REPORT_CHARS else ""
    return Sources(run_id=run.id, report=report, ending=ending, previous=None, journal=None, attempts=[])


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
