"""`agenda`: what fires on a day or in a week."""

from datetime import datetime, time, timedelta
from operator import itemgetter
from zoneinfo import ZoneInfo

from commands.core.context import Context
from commands.core.lookup import visible_jobs
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.grammar.phrases.period import WEEK_AHEAD, days_of
from runner.words import one_line
from scheduler.model.job import Job
from scheduler.model.states import JobState
from scheduler.notifications.voice.common import title
from scheduler.notifications.words import escape, iso, moment
from scheduler.pacing import paced
from scheduler.rules.fires import spent
from scheduler.schedules.schedule import count_fires, next_fire
from scheduler.schedules.timetable import wall_time

JOBS_SHOWN = 30
_TEXT_SHOWN = 60


@handles("agenda")
async def agenda(context: Context, request: Request) -> Reply:
    zone, now = await context.zone(), context.now
    first, count = days_of(request.words[0] if request.words else WEEK_AHEAD, wall_time(now, zone).date())
    days = [first + timedelta(days=ahead) for ahead in (0, count - 1, count)]
    start, _, end = (datetime.combine(day, time(), ZoneInfo(zone)).timestamp() for day in days)
    due = [
        (fire, job)
        async for job in paced(await visible_jobs(context))
        if (fire := _first_fire(job, start)) and fire < _until(job, end)
    ]
    due.sort(key=itemgetter(0))  # and then by name, as they came
    period = " to ".join(f"{day:%a} {day.day} {day:%b}" for day in dict.fromkeys(days[:2]))
    lines = [f"**{period}**" if due else f"Nothing is due: {period}. See `list`"]
    for fire, job in due[:JOBS_SHOWN]:
        more = count_fires(job.schedule, job.tz, fire, _until(job, end) - 0.001)
        what = f"🔔 {escape(one_line(job.task, _TEXT_SHOWN))}" if job.kind.traits.rings else title(job)
        lines.append(f"{moment(fire, zone, now)} · {what}" + f" · and {more:,} more" * bool(more))
    if len(due) > JOBS_SHOWN:
        lines.append(f"And {len(due) - JOBS_SHOWN:,} more jobs.")
    wanted = due if context.caller.reads_data else []
    listed = [{"job": job.name, "first": iso(fire)} async for fire, job in paced(wanted)]
    return Reply("\n".join(lines), {"agenda": listed})


def _until(job: Job, end: float) -> float:
    return min(end, job.options.expires or end)


def _first_fire(job: Job, start: float) -> float | None:
    since = job.paused_until if job.state is JobState.PAUSED else job.next_fire
    if since and job.once and not spent(job) and not next_fire(job.schedule, job.tz, since - 0.001):
        return since if since >= start else None  # its time falls in its pause, and is made up
    return since and next_fire(job.schedule, job.tz, max(start, since) - 0.001)
