"""`teach` and `unteach`: a job's standing instructions, which are part of its definition."""

from dataclasses import replace

from commands.access.scope import check_scope
from commands.core.context import Context
from commands.core.lookup import find_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.handlers.editing import revised, without_requests
from commands.jobs.definitions import check, stored_definition
from commands.present.wording import about_job, lesson_lines
from scheduler.model.job import Job, as_lesson
from scheduler.model.refusal import Refusal
from scheduler.notifications.voice.common import title
from scheduler.notifications.words import code, plural


@handles("teach")
async def teach(context: Context, request: Request) -> Reply:
    job, lesson = await find_job(context, request), as_lesson(request.body or "")
    if lesson.casefold() in map(str.casefold, job.lessons):
        return await about_job(context, job, f"{title(job)} has that lesson already.", *lesson_lines(job))
    step = f"To take it back: `unteach {job.name} {len(job.lessons) + 1}`"
    return await _with_lessons(context, request, job, (*job.lessons, lesson), "has a new lesson", step)


@handles("unteach")
async def unteach(context: Context, request: Request) -> Reply:
    job = await find_job(context, request)
    number = int(request.words[0]) if request.words else int(len(job.lessons) == 1)
    if not 1 <= number <= len(job.lessons):
        which = f" Which one? Such as `unteach {job.name} 1`" if job.lessons else ""
        has = f"{code(job.name)} has {plural(len(job.lessons), 'lesson')}.{which}"
        raise Refusal("invalid", "\n".join([has, *lesson_lines(job)]))
    left = job.lessons[: number - 1] + job.lessons[number:]
    step = f"To have it again: `undo {job.name}`"
    return await _with_lessons(context, request, job, left, f"has dropped lesson {number}", step)


async def _with_lessons(
    context: Context, request: Request, job: Job, lessons: tuple[str, ...], happened: str, step: str
) -> Reply:
    definition = replace(await stored_definition(context, job), lessons=lessons)
    check_scope(context, request, definition)
    check(context, definition, trusted=job.trusted)
    job = await revised(context, job, definition, job.pin, parent=job.version)
    job, withdrawn = await without_requests(context, job)
    return await about_job(context, job, f"✅ {title(job)} {happened}.", *withdrawn, step, *lesson_lines(job))
