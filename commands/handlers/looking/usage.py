"""`usage`: tokens by job and by day, and what the schedules will cost."""

from collections.abc import Callable
from datetime import date
from functools import cache

from commands.core.context import Context
from commands.core.lookup import visible_jobs
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from scheduler.model.job import Job
from scheduler.model.states import JobState
from scheduler.notifications.voice.common import some_names
from scheduler.notifications.words import day, escape, plural, tokens
from scheduler.pacing import paced
from scheduler.schedules.schedule import After, Webhook, count_fires
from scheduler.settings import DAY
from scheduler.store.queries.usage import Spent

WINDOW = 30 * DAY
DAYS_SHOWN = 7
JOBS_SHOWN = 10


@handles("usage")
async def usage(context: Context, request: Request) -> Reply:
    first_day = day(context.now - WINDOW + DAY, context.settings.timezone)
    by_day = await context.db.usage.by_day(context.only_owner, first_day)
    by_job = {spent.job_id: spent for spent in await context.db.usage.by_job(context.only_owner, first_day)}
    jobs = [job for job in await visible_jobs(context) if job.uses_model]
    now, fires = context.now, cache(count_fires)  # many jobs share a schedule
    forecasts = {
        job.id: _forecast(job, by_job[job.id], now, fires) async for job in paced(jobs) if job.id in by_job
    }
    unknown = [job.name for job in jobs if job.id not in by_job and job.state is JobState.ACTIVE]
    total, forecast = sum(by_day.values()), sum(forecasts.values())
    blocks = [
        f"**{tokens(total)} tokens** in the last 30 days. The next 30, as scheduled: about {tokens(forecast)}."
    ]
    if unknown:
        blocks[0] += f" Not counted, as they have spent nothing yet: {some_names(unknown)}"
    if by_job:
        lines = [
            f"{escape(spent.job_name)} · {tokens(spent.tokens_in + spent.tokens_out)} in {plural(spent.fires, 'fire')}"
            + (f" · {tokens(ahead)} to come" if (ahead := forecasts.get(spent.job_id)) else "")
            for spent in list(by_job.values())[:JOBS_SHOWN]
        ]
        days = [(date.fromisoformat(name), spent) for name, spent in list(by_day.items())[:DAYS_SHOWN]]
        blocks.append("\n".join(["**By job**", *lines]))
        blocks.append(
            "\n".join(["**By day**", *(f"{on:%a} {on.day} {on:%b} · {tokens(spent)}" for on, spent in days)])
        )
    listed = [
        {
            "job": spent.job_name,
            "fires": spent.fires,
            "tokens_in": spent.tokens_in,
            "tokens_out": spent.tokens_out,
        }
        | {"forecast": forecasts.get(spent.job_id, 0)}
        for spent in by_job.values()
    ]
    return Reply(
        "\n\n".join(blocks),
        {"usage": {"tokens": total, "forecast": forecast, "days": by_day, "jobs": listed}},
    )


def _forecast(job: Job, spent: Spent, now: float, fires: Callable[..., int]) -> int:
    """Its fires to come at its mean cost so far. Where no schedule says how often the model runs, its pace so far."""
    if job.state is not JobState.ACTIVE and job.paused_until is None:
        return 0
    start, end = max(now, job.paused_until or now), min(now + WINDOW, job.options.expires or now + WINDOW)
    total = spent.tokens_in + spent.tokens_out
    if job.kind.traits.watches or job.options.cmd or isinstance(job.schedule, After | Webhook):
        return round(total * max(0, end - start) / min(WINDOW, max(DAY, now - job.created_at)))
    return round(total / max(1, spent.fires) * fires(job.schedule, job.tz, start, end)) if start < end else 0
