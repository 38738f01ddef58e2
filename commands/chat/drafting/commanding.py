"""From a wish to the command that a user would have typed."""

import re
from itertools import count

from commands.chat.drafting import texts
from commands.chat.drafting.times import retimed, spot_period
from commands.chat.drafting.wish import MAKES, NEEDS_JOB, Do, Missing, Wish
from commands.core.context import Context
from commands.core.lookup import find_job, job_called
from commands.grammar import Request, parse_when
from commands.grammar.mistake import Mistake, Reading, Unclear
from commands.grammar.phrases.sentence import speaks_of_time
from commands.grammar.values import as_name
from commands.grammar.when import reading_of
from runner.web.access import addresses_in
from scheduler.model.job import Job, as_lesson
from scheduler.model.refusal import Refusal
from scheduler.model.states import DISABLED, FINISHED
from scheduler.notifications.words import code, series
from scheduler.schedules.schedule import Schedule

WATCH_EVERY = "every 1h"
_NAMES_SHOWN = 8
_SIMPLY = {
    Do.RUN: "run",
    Do.REMOVE: "remove",
    Do.SHOW: "show",
    Do.WHY: "why",
    Do.REPORT: "report",
    Do.USAGE: "usage",
    Do.STATUS: "status",
}
_RENAMING = re.compile(r"\b(?:rename\b.*?\b(?:to|as|it)|call it) ['\"“]?([\w .-]+?)['\"”.!]*$", re.IGNORECASE)
_NEW_TEXT = re.compile(
    r"(?:\b(?:task|text|prompt|message)\b.*?\bto\b|\b(?:should|to|it) say\b):? ['\"“]?(.+?)['\"”]?(?: instead)?$",
    re.IGNORECASE | re.DOTALL,
)


async def command_for(context: Context, wish: Wish) -> str:
    """Raises `Missing`, or `Unclear` with whole commands to choose from."""
    if wish.do in MAKES:
        return await _making(context, wish)
    if wish.do is Do.LIST:
        return f"agenda {period}" if (period := spot_period(wish.words)) else "list"
    if wish.do not in NEEDS_JOB:
        return _SIMPLY.get(wish.do, wish.words)
    if wish.job == "all":
        return f"{wish.do} all {wish.when}".strip()
    if not wish.job:
        names = (await context.db.jobs.names(context.caller.user))[:_NAMES_SHOWN]
        if not names:
            raise Refusal("not_found", "You have no jobs yet. To make one: `help`")
        raise Missing(f"Which job? Reply with its name, such as {series(list(map(code, names)), 'or')}")
    job = await _job_of(context, wish)
    known = await context.db.jobs.named(job.name)
    return await _changing(context, wish, job, job.name if len(known) == 1 else job.id)


async def schedule_wanted(context: Context, wish: Wish) -> tuple[Schedule, str]:
    """And its zone."""
    job = await _job_of(context, wish) if wish.job else None
    tz = job.tz if job else await context.zone()
    when = wish.when or (WATCH_EVERY if wish.do is Do.WATCH else "")
    if job and when:
        when = retimed(job.schedule, when, tz, context.now)
    return parse_when(when, tz, context.now, context.settings.min_interval), tz


async def _job_of(context: Context, wish: Wish) -> Job:
    return await find_job(context, Request("show", target=wish.job))


async def _timed(context: Context, wish: Wish, before: str, after: str = "") -> str:
    if not wish.when and wish.do is not Do.WATCH:
        raise Missing("When? Reply with a time, such as `tomorrow 9am` or `weekdays 8:30`")
    try:
        schedule, tz = await schedule_wanted(context, wish)
    except Unclear as unclear:
        shown = f"{code(f'{before}…{after}')}\n{unclear.question}"
        raise Unclear(shown, unclear.within(before, after).readings) from None
    except Mistake as mistake:
        raise Missing(f"{mistake.cause} Reply with another time.") from None
    return before + reading_of(schedule, tz, context.now).text + after


async def _making(context: Context, wish: Wish) -> str:
    if wish.do is Do.REMIND:
        return await _timed(context, wish, "remind ", f": {texts.reminder_text(wish.words) or 'Reminder'}")
    name, task = await _free_name(context, texts.name_for(wish.words)), texts.task_text(wish.words)
    if wish.do is Do.SCHEDULE:
        if not task:
            raise Missing("What shall it do? Reply with the task.")
        return await _timed(context, wish, f"schedule {name} ", f"{wish.options}: {task}")
    if not (url := next(iter(addresses_in(wish.words).values()), None)):
        raise Missing("Which page? Reply with its address.")
    judged = f": {task}" if texts.needs_judgement(wish.words) else ""
    return _sure(await _timed(context, wish, f"watch {name} ", f" url={url}{_terms(wish.words)}{judged}"))


def _sure(command: str) -> str:
    if not (limit := re.search(rf"(?<= (?:above|below)=){texts.TWO_WAY_NUMBER}(?!\S)", command)):
        return command
    before, after = command[: limit.start()], command[limit.end() :]
    commands = [before + number + after for number in (limit[0], limit[0].replace(".", ""))]
    raise Unclear(f"Which do you mean by {code(limit[0])}?", [Reading(code(each), each) for each in commands])


def _terms(words: str) -> str:
    return "".join(f" {key}={value}" for key, value in texts.watch_terms(words).items())


async def _free_name(context: Context, name: str) -> str:
    numbers, free = count(2), name
    while await job_called(context, free):
        free = f"{name}-{next(numbers)}"
    return free


async def _changing(context: Context, wish: Wish, job: Job, name: str) -> str:
    match wish.do:
        case Do.MOVE:
            return await _timed(context, wish, f"edit {name} ")
        case Do.PAUSE:
            if not wish.when and speaks_of_time(wish.words.lower().replace(job.name, "")):
                raise Missing("Until when? Reply with a day, or with how long, such as `for 3 days`")
            return f"pause {name} {wish.when}".strip()
        case Do.STOP:
            if job.nag:
                return f"done {name}"
            running = (await context.db.runs.live([job.id]))[job.id] and not job.kind.traits.watches
            return (
                f"{'stop' if running else 'remove' if job.once or job.state in FINISHED else 'pause'} {name}"
            )
        case Do.RESUME:
            return f"{'enable' if job.state in DISABLED else 'resume'} {name}"
        case Do.CHANGE:
            return _rewording(texts.as_meant(wish.words), job, name)
    return f"{_SIMPLY[wish.do]} {name}"


def _rewording(words: str, job: Job, name: str) -> str:
    if renaming := _RENAMING.search(words):
        return f"edit {name} name={as_name(renaming[1])}"
    if job.kind.traits.task_is_command:
        raise Refusal("forbidden", f"A script's command is never drafted. Type it: `edit {name}: COMMAND`")
    if job.kind.traits.watches and (terms := _new_limit(words, job) or _terms(words)):
        return _sure(f"edit {name}{terms}")
    if text := _NEW_TEXT.search(words):
        return f"edit {name}: {texts.tidied(text[1])}"
    if job.uses_model:
        return f"teach {name}: {as_lesson(texts.tidied(words.rstrip('?')))}"
    raise Refusal("invalid", f"I could not tell what to change. See `show {name}` and `help edit`")


def _new_limit(words: str, job: Job) -> str:
    """A number alone replaces the one threshold that a watch has."""
    limits = [key for key in ("above", "below") if getattr(job.options, key) is not None]
    numbers = re.findall(r"(?<![\w.,-])[0-9][0-9.,]*", words.replace(job.name, ""))
    names_side = re.search(r"(?i)\b(?:above|below|over|under|than)\b", words)
    return _terms(f"{limits[0]} {numbers[-1]}") if len(limits) == 1 and numbers and not names_side else ""
