"""A job's page. It leads to the job's runs, and to nothing else."""

import math
from collections import Counter
from typing import Any

from bot.markdown import to_plain
from bot.web.pages import labels
from bot.web.pages.plots import plot
from bot.web.pages.visit import Visit
from commands.grammar import option_texts
from commands.present.plans import plan_lines
from scheduler.engine.job_plans import plan_of
from scheduler.model.cost import Cost
from scheduler.model.job import Job
from scheduler.notifications.words import money, tokens
from scheduler.schedules.schedule import upcoming

RUNS = 30
FIRES = 5


async def job_page(visit: Visit, job: Job) -> dict[str, Any]:
    runs = await visit.db.runs.newest(job_id=job.id, limit=RUNS)
    record = [run for run in reversed(runs) if not run.live and not run.aside]
    timed = [(run, run.took) for run in record if run.took is not None]
    spent = [(run, run.tokens_in + run.tokens_out) for run, _ in timed]
    costs = [(run, run.cost) for run, _ in timed if not run.own_cost.unpriced_tokens]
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
        "options": option_texts(job.options, job.tz),
        "plan": list(map(to_plain, plan_lines(job, await plan_of(visit.db, job), has_run=bool(runs)))),
        "asking": await visit.db.runs.asking(job.id),
        "runs": runs,
        "record": record,
        "tally": Counter(labels.outcome(run) for run in record).most_common(),
        "spent": sum((run.own_cost for run in record), Cost()),
        "plots": list(filter(None, plots)),
    }


def _fires(job: Job, now: float) -> list[float]:
    if job.next_fire is None or job.removed_at is not None:
        return []
    fires = [job.next_fire, *upcoming(job.schedule, job.tz, max(job.next_fire, now), FIRES - 1)]
    return [fire for fire in fires if fire < (job.options.expires or math.inf)]
