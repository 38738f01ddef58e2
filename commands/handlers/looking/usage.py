"""`usage`: tokens and money by job and by day, and what the schedules will cost."""

import asyncio
from datetime import date
from functools import cache
from typing import Any

from commands.core.context import Context
from commands.core.lookup import visible_jobs
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.jobs.costs import first_day_of_record, forecast
from scheduler.model.cost import Cost
from scheduler.model.states import JobState
from scheduler.notifications.voice.common import some_names
from scheduler.notifications.words import escape, plural, price, tokens
from scheduler.pacing import paced
from scheduler.schedules.schedule import count_fires

DAYS_SHOWN = 7
JOBS_SHOWN = 10


@handles("usage")
async def usage(context: Context, request: Request) -> Reply:
    first_day = first_day_of_record(context)
    by_day = await context.db.usage.by_day(context.only_owner, first_day)
    # SQLite sums while the jobs are read.
    visible, totals = await asyncio.gather(
        visible_jobs(context), context.db.usage.by_job(context.only_owner, first_day)
    )
    jobs, by_job = [job for job in visible if job.uses_model], {spent.job_id: spent for spent in totals}
    now, fires = context.now, cache(count_fires)  # many jobs share a schedule
    forecasts = {
        job.id: forecast(job, by_job[job.id], now, fires) async for job in paced(jobs) if job.id in by_job
    }
    unknown = [job.name for job in jobs if job.id not in by_job and job.state is JobState.ACTIVE]
    total, to_come = sum(by_day.values(), Cost()), sum(forecasts.values(), Cost())

    def amount(cost: Cost) -> str:
        """Where nothing has a price, that is said once."""
        return tokens(cost.tokens) + (f" ({price(cost)})" if total.priced_tokens and cost.tokens else "")

    spent_money = f" ({price(total)})" if total.priced_tokens else ""
    blocks = [
        f"**{tokens(total.tokens)} tokens{spent_money}** in the last 30 days. "
        f"The next 30, as scheduled: about {amount(to_come)}."
    ]
    if unknown:
        blocks[0] += f" Not counted, as they have spent nothing yet: {some_names(unknown)}"
    if by_job:
        lines = [
            f"{escape(spent.job_name)} · {amount(spent.total)} in {plural(spent.fires, 'fire')}"
            + (f" · {amount(ahead)} to come" if (ahead := forecasts.get(spent.job_id, Cost())).tokens else "")
            for spent in totals[:JOBS_SHOWN]
        ]
        days = [(date.fromisoformat(name), spent) for name, spent in list(by_day.items())[:DAYS_SHOWN]]
        blocks.append("\n".join(["**By job**", *lines]))
        blocks.append(
            "\n".join(["**By day**", *(f"{on:%a} {on.day} {on:%b} · {amount(spent)}" for on, spent in days)])
        )
    if total.unpriced_tokens:
        fix = " A route's `price` in the config gives it." if context.operator else ""
        blocks.append(f"The cost of {tokens(total.unpriced_tokens)} tokens is unknown.{fix}")
    listed = [
        {
            "job": spent.job_name,
            "fires": spent.fires,
            "tokens_in": spent.tokens_in,
            "tokens_out": spent.tokens_out,
        }
        | _figures(spent.total, forecasts.get(spent.job_id, Cost()))
        async for spent in paced(totals if context.caller.reads_data else ())
    ]
    data = {
        "tokens": total.tokens,
        **_figures(total, to_come),
        "days": {name: spent.tokens for name, spent in by_day.items()},
        "cost_by_day": {name: spent.known for name, spent in by_day.items()},
        "jobs": listed,
    }
    return Reply("\n\n".join(blocks), {"usage": data})


def _figures(spent: Cost, to_come: Cost) -> dict[str, Any]:
    return {
        "cost": spent.known,
        "unpriced_tokens": spent.unpriced_tokens,
        "forecast": to_come.tokens,
        "forecast_cost": to_come.known,
    }
