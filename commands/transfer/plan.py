"""What a listing would change, with every check that can be made before the transaction."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from commands.core.context import Context
from commands.grammar import MAX_TASK, apply_options, option_texts, parse_when, parse_zone, when_text
from commands.grammar.mistake import echo
from commands.grammar.text import UNSTORABLE
from commands.grammar.when import Place, read_when
from commands.jobs.definitions import check, check_rights
from commands.jobs.pins import pin_for
from commands.transfer.entry import Entry, Listing
from commands.transfer.exporting import as_written, own_jobs, pause_of
from commands.transfer.secrecy import LEFT_OUT, concealer
from runner.spec import Pin
from scheduler.model.job import Definition, Job
from scheduler.model.job_records import Pause
from scheduler.model.options import Options
from scheduler.model.refusal import Refusal
from scheduler.model.states import IN_SERVICE
from scheduler.notifications.words import code, iso
from scheduler.pacing import paced
from scheduler.schedules.schedule import At, Calendar, Every, Schedule
from scheduler.settings import DAY

_PROBLEMS_SHOWN = 10
_YEARS_ON = 3001 * DAY  # by then, any time that is relative to today means another


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    entry: Entry
    definition: Definition  # `after` holds a name: that job may not exist yet
    job: Job | None  # as it is now
    differences: dict[str, str]  # the new values, as typed
    pause: Pause | None
    pin: Pin | None = None

    @property
    def switches(self) -> bool:
        """Whether it pauses or resumes a job that exists."""
        job = self.job
        return job is not None and job.state in IN_SERVICE and not _same_pause(pause_of(job), self.pause)


@dataclass(slots=True)
class Plan:
    listing: Listing
    changes: list[Change] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


class _LeftAlone(Refusal):
    """No fault of the file's, so the rest of it still applies."""


async def plan(context: Context, listing: Listing) -> Plan:
    conceal = await asyncio.to_thread(concealer, context.settings.runner)
    planner = _Planner(context, listing.foreign, await context.zone(), conceal)
    jobs = await own_jobs(context, (entry.name for entry in listing.entries))
    planned, problems = Plan(listing), list(listing.problems)
    async for entry in paced(listing.entries):
        try:
            if change := await planner.change(entry, jobs.get(entry.name)):
                planned.changes.append(change)
            else:
                planned.unchanged.append(entry.name)
        except Refusal as refusal:
            harmless = isinstance(refusal, _LeftAlone)
            (planned.left_out if harmless else problems).append(f"{entry.label}: {refusal.message}")
    if problems and not (listing.foreign and (planned.changes or planned.unchanged)):
        raise nothing_imported(problems)
    planned.left_out += problems
    return planned


def nothing_imported(problems: list[str]) -> Refusal:
    shown = sorted(problems, key=place_number)[:_PROBLEMS_SHOWN]
    more = [f"and {len(problems) - len(shown):,} more"] if len(problems) > len(shown) else []
    return Refusal("invalid", "\n- ".join(["Nothing was imported.", *shown, *more]))


def place_number(problem: str) -> int:
    return int(re.findall("[0-9]+", problem)[0])


@dataclass(slots=True)
class _Planner:
    context: Context
    foreign: bool
    zone: str
    conceal: Callable[[str], str]
    pins: dict[object, Pin | None] = field(default_factory=dict)

    async def change(self, entry: Entry, job: Job | None) -> Change | None:
        old = job and await as_written(self.context, job)
        new = self._define(entry, old)
        was, wanted = _as_typed(old) if old else {}, _as_typed(new)
        differences = {key: wanted.get(key, "") for key in wanted | was if wanted.get(key) != was.get(key)}
        if job and self.foreign:
            if differences.keys() & {"kind", "when", "task"}:
                raise _LeftAlone("conflict", "A job here has that name and differs. It stays as it is.")
            return None
        over = entry.pause and entry.pause.until and entry.pause.until <= self.context.now
        change = Change(
            entry=entry, definition=new, job=job, differences=differences, pause=None if over else entry.pause
        )
        if not differences:
            return change if change.switches else None
        self._check(change)
        return replace(change, pin=await pin_for(self.context, new, job, asked=self.pins))

    def _define(self, entry: Entry, old: Definition | None) -> Definition:
        if old and old.kind is not entry.kind and not self.foreign:
            raise Refusal(
                "conflict",
                f"The job here is of the kind `{old.kind}`. Rename this one, or: `remove {old.name}`",
            )
        was = _as_typed(old) if old else {}
        typed = {
            key: self._with_secrets(key, text, was.get(key, ""))
            for key, text in (entry.options | {"task": entry.task}).items()
        }
        task = typed.pop("task")
        tz = parse_zone(typed["tz"]) if typed.get("tz") else old.tz if old else self.zone
        room = self.context.settings.default_room if self.context.operator else None
        base = Options(to=room if old is None or old.options.to == room else None)
        # Without a year it would be another time at each import.
        if typed.get("expires") and not re.search(r"\b[0-9]{4}-[0-9]{2}-[0-9]{2}", typed["expires"]):
            raise Refusal("invalid", "In a file, `expires` needs a date, such as `2031-03-05`.")
        # Read at the epoch, so that an expiry that has passed is no error.
        options = apply_options(base, typed, entry.kind, tz, 0)
        schedule = self._schedule(entry, tz, old.schedule if old else None)
        known = {self.conceal(lesson): lesson for lesson in (old.lessons if old else ())}
        lessons = tuple(self._with_secrets("lessons", each, known.get(each, "")) for each in entry.lessons)
        return Definition(
            name=entry.name,
            kind=entry.kind,
            task=task,
            schedule=schedule,
            tz=tz,
            options=options,
            lessons=lessons,
        )

    def _with_secrets(self, key: str, text: str, stored: str) -> str:
        """What is stored, if the file says the same but for secrets and white space at its end."""
        if self.conceal(stored).rstrip() == text.rstrip():
            return stored
        if LEFT_OUT in text:
            raise Refusal("invalid", f"Its {code(key)} holds `{LEFT_OUT}`. Put the secret back there.")
        if UNSTORABLE.search(text):
            raise Refusal("invalid", f"Its {code(key)} holds a character that is not text. Take it out.")
        return text.rstrip()

    def _schedule(self, entry: Entry, tz: str, old: Schedule | None) -> Schedule:
        place = read_when(entry.when)
        schedule = place(tz, self.context.now)
        floats = self._floats(place, schedule, tz)
        if isinstance(schedule, At) and floats:
            raise Refusal(
                "invalid",
                f"{echo(entry.when)} would mean another time at each import. "
                "Give a date, such as `at 2031-03-05 09:00`.",
            )
        if isinstance(schedule, Calendar) and isinstance(old, Calendar) and floats:
            return old if replace(schedule, start=old.start) == old else schedule  # its turns stay
        if not isinstance(schedule, Every):
            return schedule
        if entry.since is not None and not (self.foreign and old):
            return replace(schedule, anchor=entry.since)
        if isinstance(old, Every) and old.seconds == schedule.seconds and floats:
            return replace(schedule, anchor=old.anchor)
        return schedule

    def _floats(self, place: Place, schedule: Schedule, tz: str) -> bool:
        """Whether what it means depends on the day of the import."""
        try:
            return schedule != place(tz, self.context.now + _YEARS_ON)
        except Refusal:
            return True

    def _check(self, change: Change) -> None:
        context, new, job = self.context, change.definition, change.job
        trusted = context.operator and (job is None or job.trusted)
        if new.kind.traits.task_is_command and not trusted:
            raise Refusal("forbidden", "Scripts are for operators.")
        check_rights(context, change.differences, trusted=trusted)
        if not new.task and new.kind.traits.needs_task:
            raise Refusal("invalid", "It has no `task`.")
        if len(new.task) > MAX_TASK:
            raise Refusal("limit", f"Its task is over {MAX_TASK:,} characters. Shorten it.")
        if not isinstance(new.schedule, At):
            parse_when(change.entry.when, new.tz, context.now, context.settings.min_interval)
        elif new.schedule.instant <= context.now and (self.foreign or (job and job.schedule != new.schedule)):
            raise _LeftAlone("invalid", "Its time has passed.")
        check(context, new, trusted=trusted)


def _as_typed(job: Definition) -> dict[str, str]:
    since = {"since": iso(job.schedule.anchor)} if isinstance(job.schedule, Every) else {}
    when = when_text(job.schedule, job.tz)
    options = option_texts(job.options, job.tz)
    lessons = {"lessons": "\n".join(job.lessons)} if job.lessons else {}
    return {"kind": job.kind, "when": when, **since, "tz": job.tz, **options, "task": job.task, **lessons}


def _same_pause(one: Pause | None, other: Pause | None) -> bool:
    """A file holds instants to the millisecond."""
    if one is None or other is None:
        return one is other
    return one.by_all == other.by_all and iso(one.until or 0) == iso(other.until or 0)
