"""What the model is told. The instructions never vary, so that a server can cache them."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from commands.chat.offers import IMPORT
from commands.core.context import Context
from commands.grammar import fold, when_text
from commands.present.wording import with_leader_named
from scheduler.model.job import Job
from scheduler.model.states import FINISHED

JOBS_SHOWN = 15
TASK_SHOWN = 1_000

INSTRUCTIONS = """\
Turn the request into one command for a scheduler. Answer with it alone, on one line. If the request \
neither makes nor changes a job, answer: none

schedule NAME WHEN: TASK (an AI agent does the task and reports)
remind WHEN: TEXT (only sends the text)
watch NAME WHEN url=URL (reports changes; may add below=N, above=N or contains="TEXT")
edit JOB WHEN
edit JOB: WHOLE NEW TASK
pause JOB for 2d
resume JOB

NAME is one new word. Keep the user's language in TASK and TEXT. WHEN is one of:
daily 08:00 | weekdays 08:00 | weekly mon,thu 18:00 | monthly 1 09:00 | yearly 03-14 09:00
every 30m | in 2h | at 2031-03-05 15:00 | cron 0 9-17 * * 1-5 | after JOB

Request: each Friday at 5pm sum up the week's AI papers
Command: schedule papers weekly fri 17:00: Sum up the week's AI papers
Request: ping me in half an hour about the oven
Command: remind in 30m: The oven
Request: tell me when https://shop.example/tv drops under 400
Command: watch tv every 1h url=https://shop.example/tv below=400
Request: make backup run at 7 (Jobs: backup weekdays 06:00)
Command: edit backup weekdays 07:00
Request: thanks a lot
Command: none"""


async def jobs_meant(context: Context, text: str) -> tuple[list[Job], list[Job]]:
    """The jobs that the text names or replies to, and the newest of the caller's others."""
    words = {word.strip(".-_") for word in re.findall(r"[\w.-]+", fold(text))}
    about = context.about and context.about.job_id
    named = [job for job in await context.db.jobs.named_any(words) if job.id != about]
    replied_to = (await context.db.jobs.by_ids([about] if about else [])).values()
    meant = [job for job in (*replied_to, *named) if job.removed_at is None and context.may_see(job)][:3]
    own, taken = await context.db.bulk.glances(context.caller.user), {job.id for job in meant}
    others = [job for job in own if job.state not in FINISHED and job.id not in taken]
    newest = [job.id for job in sorted(others, key=lambda job: -job.created_at)[:JOBS_SHOWN]]
    by_id = await context.db.jobs.by_ids(newest)
    return meant, [by_id[job_id] for job_id in newest]


async def request_for(context: Context, text: str, meant: list[Job], others: list[Job]) -> str:
    now = datetime.fromtimestamp(context.now, ZoneInfo(await context.zone()))
    # Models are poor at counting days.
    week = ", ".join(f"{now + timedelta(days=ahead):%a %Y-%m-%d}" for ahead in range(2, 8))
    lines = [f"Now: {now:%a %Y-%m-%d %H:%M}. Tomorrow: {now + timedelta(days=1):%a %Y-%m-%d}. Then: {week}"]
    if others:
        lines.append("Jobs: " + "; ".join([await _outline(context, job) for job in others]))
    for job in meant:
        label = "The request is about" if context.about and context.about.job_id == job.id else "Job"
        task = f": {job.task}" if 0 < len(job.task) <= TASK_SHOWN else ""
        lines.append(f"{label}: {await _outline(context, job)}{task}")
    if context.about and context.about.offer and not context.about.offer.startswith(IMPORT):
        lines.append(f"The request corrects this command: {context.about.offer}")
    return "\n".join([*lines, f"Request: {text}", "Command:"])


async def _outline(context: Context, job: Job) -> str:
    return f"{job.name} {when_text(await with_leader_named(context, job.schedule), job.tz)}"
