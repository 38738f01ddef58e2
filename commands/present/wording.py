"""Phrases about jobs and runs that several replies share."""

from dataclasses import replace

from commands.core.context import Context
from commands.core.reply import Reply
from commands.grammar import option_texts
from commands.kinds.table import handling_of
from commands.present.views import job_view
from runner.spec import UNCONFIRMED
from runner.words import one_line
from scheduler.model.endpoint import Outage
from scheduler.model.job import Definition, Job
from scheduler.model.run import Run
from scheduler.model.states import JobState, Status
from scheduler.notifications.voice import events
from scheduler.notifications.voice.alerts import way_back
from scheduler.notifications.voice.common import lateness, sentence, symbol, title, with_doubts
from scheduler.notifications.words import code, duration, escape, moment
from scheduler.rules.events import next_reminder
from scheduler.schedules.schedule import After, Schedule, describe, upcoming

NOTE_CHARS = 70
_PLAIN_WORDS = {
    JobState.DEAD_LETTER: "disabled",
    Status.SKIPPED_DRIFT: "skipped (model changed)",
    Status.NEEDS_HUMAN: "asked you",
}


def plainly(state: JobState | Status) -> str:
    return _PLAIN_WORDS.get(state, state)


async def with_leader_named(context: Context, schedule: Schedule) -> Schedule:
    """`after` is stored with the other job's id, and shown with its name."""
    if isinstance(schedule, After) and (leader := await context.db.jobs.get(schedule.job)):
        return After(leader.name)
    return schedule


async def in_words(context: Context, job: Definition) -> str:
    words = escape(describe(await with_leader_named(context, job.schedule), job.tz))
    return f"{words} ({escape(job.tz)})"


def fires_line(fires: list[float], tz: str, now: float) -> str:
    return "Next: " + " · ".join(moment(fire, tz, now) for fire in fires) if fires else ""


def until(end: float | None, tz: str, now: float) -> str:
    """To follow `paused`."""
    return f" until {moment(end, tz, now)}" if end else ""


def outlook(job: Job, now: float) -> str:
    """The next three fires, or why there are none."""
    match job.state:
        case JobState.ACTIVE if own := handling_of(job.kind).outlook:
            return own(job, now)
        case JobState.ACTIVE if job.once and job.next_fire is not None and job.next_fire > now:
            left = job.next_fire - now
            about = duration(round(left / 60) * 60 if left > 110 else max(left, 1))
            return f"Next: {moment(job.next_fire, job.tz, now)}, in {about}"
        case JobState.ACTIVE if job.next_fire is not None:
            fires = [job.next_fire, *upcoming(job.schedule, job.tz, job.next_fire, 2)]
            return fires_line(
                [fire for fire in fires if fire < (job.options.expires or fire + 1)], job.tz, now
            )
        case JobState.PAUSED:
            return f"It is paused{until(job.paused_until, job.tz, now)}. To go on: `resume {job.name}`"
        case JobState.DEAD_LETTER | JobState.BROKEN:
            return f"It is {plainly(job.state)}: {sentence(job.reason)} {way_back(job)}"
        case JobState.EXPIRED:
            return f"It has expired. To go on: `edit {job.name} expires=`"
        case JobState.DONE if not job.unlisted:
            return f"It is done. To have it again: `edit {job.name} in 1h`"
    return ""


def shown_options(job: Definition) -> dict[str, str]:
    """Only UTC can hold the fraction of a second that `expires=30d` gives, and no reader needs it."""
    expires = job.options.expires
    return option_texts(replace(job.options, expires=expires and int(expires)), job.tz)


def lesson_lines(job: Definition) -> list[str]:
    lines = [f"{number}. {escape(lesson)}" for number, lesson in enumerate(job.lessons, 1)]
    return ["\n**Lessons**", *lines] if lines else []


async def next_event(context: Context, job: Job) -> str:
    """The outlook of a reminder that follows calendars, once it has read them."""
    if not (job.follows_calendar and job.state is JobState.ACTIVE):
        return ""
    agenda = await context.db.agendas.get(job.id)
    if agenda.failing_since is not None:
        return f"It has not been able to read its calendar since {moment(agenda.failing_since, job.tz, context.now)}."
    return events.outlook(job, next_reminder(job, agenda), context.now) if agenda.since else ""


async def about_job(context: Context, job: Job, *lines: str) -> Reply:
    shown = replace(job, schedule=await with_leader_named(context, job.schedule))
    return Reply("\n".join(filter(None, lines)), {"job": job_view(shown)}, job_id=job.id)


def run_state(run: Run, now: float) -> str:
    if run.status is Status.RUNNING:
        return f"running · {duration(now - (run.started_at or now))}"
    if run.unconfirmed:
        return UNCONFIRMED
    folded = run.count > 1 and run.took is None and not run.live
    return f"{plainly(run.status)} ×{run.count:,}" if folded else plainly(run.status)


def run_line(run: Run, tz: str, now: float, of: Job | None = None) -> str:
    """`✅ standup · today 08:45 · ok · k3f9x2ab`, and under it what it said."""
    note = run.reason or ("nothing to report" if run.silent else run.summary)
    parts = (
        of and title(of),
        moment(run.started_at or run.due_at, tz, now),
        run_state(run, now),
        run.aside and run.trigger,
        run.started_at is not None and lateness(run),
        code(run.id),
    )
    said = with_doubts(one_line(note, NOTE_CHARS), run)
    return f"{symbol(run)} {' · '.join(part for part in parts if part)}\n{said}".rstrip()


def outage_text(outage: Outage, tz: str, now: float) -> str:
    since = moment(outage.since, tz, now)
    return f"{escape(outage.name)} has not worked since {since}: {sentence(outage.reason)}"
