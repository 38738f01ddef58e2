"""The overview: what needs the owner, what runs and waits, the next 24 hours, and every job."""

import math
from typing import Any

from bot.markdown import to_page_html
from bot.web.pages.plots import day_ends, dots, hour_marks
from bot.web.pages.visit import Visit
from scheduler.model.cost import Cost
from scheduler.model.states import FINISHED, Status
from scheduler.model.verdict import Verdict
from scheduler.notifications.words import day
from scheduler.pacing import paced
from scheduler.schedules.schedule import count_fires
from scheduler.settings import DAY

JOBS_A_PAGE = 50
ROWS = 20
JUST_ENDED = 3600


async def overview_page(visit: Visit, verdict: Verdict, page: int) -> dict[str, Any]:
    db, settings = visit.db, visit.scheduler.settings
    tz = (await db.preferences.get(settings.first_operator)).tz or settings.timezone
    states = await db.jobs.states(None)
    total, finished = sum(states.values()), sum(states.get(state, 0) for state in FINISHED)
    pages = max(math.ceil(total / JOBS_A_PAGE), 1)
    page = min(max(page, 1), pages)
    skip = (page - 1) * JOBS_A_PAGE
    current = await db.overview.unfinished(skip, JOBS_A_PAGE)
    room = JOBS_A_PAGE - len(current) if finished else 0
    over = await db.overview.finished(max(skip - (total - finished), 0), room) if room else []
    ended = await db.runs.just_ended(visit.now - JUST_ENDED, ROWS)
    running, queued = [await db.runs.with_status(status, ROWS) for status in (Status.RUNNING, Status.QUEUED)]
    troubled = await db.overview.troubled(ROWS + 1)
    return {
        "visit": visit,
        "tz": tz,
        "verdict": verdict,
        "concerns": [to_page_html(each.text) for each in verdict.concerns if not each.of_jobs],
        "job_count": total - finished,
        "finished_count": finished,
        "page": page,
        "pages": pages,
        "jobs": [(job, await visit.schedule(job)) for job in current],
        "finished": over,
        "ended": ended,
        "latest": await db.runs.last_ended(job.id for job in current + over)
        | {run.job_id: run for run in queued + running},
        "troubled": troubled[:ROWS],
        "more_troubled": len(troubled) > ROWS,
        "asking": {job.id: asked[0] for job in troubled if (asked := await db.runs.asking(job.id))},
        "spent": sum(
            (await db.usage.by_day(None, day(visit.now - 29 * DAY, settings.timezone))).values(), Cost()
        ),
        "running": running,
        "queued": queued,
        "counts": await db.overview.count_live_runs(),
        "job_of": await db.jobs.by_ids({run.job_id for run in running + queued + ended}),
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
