"""A job's page. It leads to the job's runs, and to nothing else."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

from bot.markdown import to_page_html
from bot.web.pages import labels
from bot.web.pages.plots import Course, course, plot
from bot.web.pages.visit import Visit
from commands.grammar import option_texts
from commands.present.plans import plan_lines
from scheduler.engine.kept.job_plans import plan_of
from scheduler.engine.kept.watch_numbers import numbers_of
from scheduler.model.cost import Cost
from scheduler.model.job import Job
from scheduler.model.states import Status
from scheduler.notifications.words import money, tokens
from scheduler.schedules.schedule import upcoming

RUNS = 30
FIRES = 5


async def job_page(visit: Visit, job: Job) -> dict[str, Any]:
    runs = await visit.db.runs.newest(job_id=job.id, limit=RUNS)
    record = [run for run in reversed(runs) if not run.live and not run.aside]
    timed = [(run, run.took) for run in record if run.took is not None]
    # As in the chat, a fire's last run has the figures of them all.
    fires = {run.fire: run for run, _ in timed}.values()
    spent = [(run, run.fire_tokens) for run in fires]
    costs = [(run, run.fire_cost.dollars) for run in fires if not run.fire_cost.unpriced_tokens]
    tally: Counter[labels.Label] = Counter()
    for run in record:
        tally[labels.outcome(run)] += run.outcomes
    plots = (
        plot("Duration", timed, labels.span),
        plot("Tokens", spent, lambda n: tokens(round(n))),
        plot("Cost", costs, money),
    )
    return {
        "visit": visit,
        "tz": job.tz,
        "job": job,
        "schedule": await visit.schedule(job),
        "fires": _fires(job, visit.now),
        "options": option_texts(replace(job.options, expires=None), job.tz),
        "plan": list(map(to_page_html, plan_lines(job, await plan_of(visit.db, job), has_run=bool(runs)))),
        "asking": await visit.db.runs.asking(job.id),
        "runs": runs,
        "record": record,
        "tally": tally.most_common(),
        "outcomes": tally.total(),
        "spent": sum((run.fire_cost for run in fires), Cost()),
        "course": await _course(visit, job) if job.kind.traits.watches else None,
        "plots": list(filter(None, plots)),
    }


async def _course(visit: Visit, job: Job) -> Course | None:
    """It ends at the last good look: nothing is known of the time since."""
    looks = await visit.db.runs.newest(job_id=job.id, status=Status.OK, limit=RUNS)
    until = next((run.finished_at for run in looks if run.kind.traits.watches and not run.aside), None)
    limits = {"above": job.options.above, "below": job.options.below}
    given = {name: limit for name, limit in limits.items() if limit is not None}
    return course(await numbers_of(visit.db, job), until or 0, given)


def _fires(job: Job, now: float) -> list[float]:
    if job.next_fire is None or job.removed_at is not None:
        return []
    fires = [job.next_fire, *upcoming(job.schedule, job.tz, max(job.next_fire, now), FIRES - 1)]
    return [fire for fire in fires if fire < (job.options.expires or math.inf)]
