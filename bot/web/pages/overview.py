"""The overview: what needs the owner, what runs and waits, the next 24 hours, and every job."""

import math
from typing import Any

from bot.web.pages.plots import day_ends, dots, hour_marks
from bot.web.pages.visit import Visit
from scheduler.model.cost import Cost
from scheduler.model.states import Status
from scheduler.notifications.words import day
from scheduler.pacing import paced
from scheduler.schedules.schedule import count_fires
from scheduler.settings import DAY

JOBS_A_PAGE = 50
ROWS = 20


async def overview_page(visit: Visit, page: int) -> dict[str, Any]:
    db, settings = visit.db, visit.scheduler.settings
    tz = (await db.preferences.get(settings.first_operator)).tz or settings.timezone
    total = await db.bulk.count(None)
    pages = max(math.ceil(total / JOBS_A_PAGE), 1)
    page = min(max(page, 1), pages)
    jobs = await db.overview.by_name((page - 1) * JOBS_A_PAGE, JOBS_A_PAGE)
    running, queued = [await db.runs.with_status(status, ROWS) for status in (Status.RUNNING, Status.QUEUED)]
    troubled = await db.overview.troubled(ROWS + 1)
    return {
        "visit": visit,
        "tz": tz,
        "total": total,
        "page": page,
        "pages": pages,
        "jobs": [(job, await visit.schedule(job)) for job in jobs],
        "latest": await db.runs.last_ended(job.id for job in jobs)
        | {run.job_id: run for run in queued + running},
        "troubled": troubled[:ROWS],
        "more_troubled": len(troubled) > ROWS,
        "asking": {job.id: asked[0] for job in troubled if (asked := await db.runs.asking(job.id))},
        "outages": list((await db.outages.all()).values()),
        "spent": sum(
            (await db.usage.by_day(None, day(visit.now - 29 * DAY, settings.timezone))).values(), Cost()
        ),
        "running": running,
        "queued": queued,
        "counts": await db.overview.count_live_runs(),
        "job_of": await db.jobs.by_ids({run.job_id for run in running + queued}),
    } | await _timeline(visit, tz)


async def _timeline(visit: Visit, tz: str) -> dict[str, Any]:
    jobs, count = await visit.db.overview.firing_before(visit.now + DAY, ROWS)
    rows = []
    async for job in paced(jobs):
        if job.next_fire is not None and (path := dots(job, visit.now)):
            later = count_fires(
                job.schedule, job.tz, max(job.next_fire, visit.now), day_ends(job, visit.now) - 1e-3
            )
            rows.append((job, path, 1 + later))
    return {"timeline": rows, "more_firing": count - len(jobs), "marks": hour_marks(visit.now, tz)}
