"""What an import changes, in words."""

from collections import defaultdict
from collections.abc import Mapping

from commands.transfer.plan import Change, Plan, place_number
from scheduler.model.job import Job
from scheduler.model.states import JobState
from scheduler.notifications.voice.common import some_names
from scheduler.notifications.words import code, escape, plural, series
from scheduler.schedules.schedule import Webhook, describe

_VALUE_SHOWN = 120
_NO_SECRET = "its webhook's address and secret. For new ones: `rekey JOB`"
_SANDBOX = (
    "Commands run in a sandbox, without the network or your files, until `net=on` or `workspace=` says so."
)


def counts(plan: Plan) -> str:
    new = sum(change.job is None for change in plan.changes)
    numbers = {
        "new": new,
        "changed": len(plan.changes) - new,
        "unchanged": len(plan.unchanged),
        "left out": len(plan.left_out),
    }
    return ", ".join(f"{number:,} {what}" for what, number in numbers.items() if number) or "no jobs"


def details(plan: Plan, jobs: Mapping[str, Job], shown: int | None) -> list[str]:
    """Paragraphs. `jobs` are as the import leaves them, and each list has at most `shown` lines."""
    changed = [change for change in plan.changes if change.job]
    new = [change for change in plan.changes if not change.job]
    left_out, lost = sorted(plan.left_out, key=place_number), _not_carried_over(plan)
    lists = (
        ("Changed", [_changed(change, jobs[change.entry.name]) for change in changed[:shown]], len(changed)),
        ("New", [_new(change, jobs[change.entry.name]) for change in new[:shown]], len(new)),
        ("Left out", left_out[:shown], len(left_out)),
        ("Not carried over", lost[:shown], len(lost)),
    )
    paragraphs = [_listed(title, lines, count) for title, lines, count in lists if count]
    if plan.listing.foreign and plan.changes:
        commands = any(job.runs_commands for job in jobs.values())
        paragraphs += [*([_SANDBOX] if commands else []), *plan.listing.advice]
    return paragraphs


def next_step(plan: Plan) -> str:
    if plan.listing.foreign:
        name = plan.changes[0].entry.name
        return f"Turn each off where it ran before, then: `try {name}` · `resume {name}`"
    edited = [change.entry.name for change in plan.changes if change.job]
    return f"To take a change back: `undo {edited[0]}`" if edited else "See `list`"


def _not_carried_over(plan: Plan) -> list[str]:
    """One line for each set of jobs that lack the same things."""
    lacking, lacked = defaultdict(list), defaultdict(list)
    for change in plan.changes:
        hook = change.job is None and isinstance(change.definition.schedule, Webhook)
        for what in (_NO_SECRET,) if hook else change.entry.lost:
            lacking[what].append(change.entry.name)
    for what, names in lacking.items():
        lacked[tuple(names)].append(what)
    return [f"{some_names(names)}: {series(things)}" for names, things in lacked.items()]


def _listed(title: str, lines: list[str], count: int) -> str:
    more = [f"and {plural(count - len(lines), 'other')}"] if count > len(lines) else []
    return "\n- ".join([f"**{title}**", *lines, *more])


def _new(change: Change, job: Job) -> str:
    """A file may be someone else's, so what it runs and what it may reach are shown."""
    options = {key: text for key, text in change.differences.items() if key in change.entry.options}
    parts = (
        f"**{escape(job.name)}**",
        escape(f"{describe(change.definition.schedule, job.tz)} ({job.tz})"),
        job.state is not JobState.ACTIVE and job.state,
        " ".join(_value(key, text) for key, text in options.items() if key not in ("tz", "note")),
        bool(job.lessons) and plural(len(job.lessons), "lesson"),
        job.kind.traits.task_is_command and _short(job.task),
    )
    return " · ".join(part for part in parts if part)


def _changed(change: Change, job: Job) -> str:
    differences = dict(change.differences)
    if "when" in differences:
        differences.pop("since", None)
    parts = [_value(key, text) for key, text in differences.items()]
    if change.job and (change.switches or job.state is not change.job.state):
        parts.append(f"now {job.state}")
    return f"**{escape(job.name)}** · {series(parts)}"


def _value(key: str, text: str) -> str:
    if key == "task":
        return f"task {_short(text)}"
    return _short(text if key == "when" else f"{key}={text}")


def _short(text: str) -> str:
    """Both ends, since a command's last line matters as much as its first."""
    text, half = text.replace("\n", " ↵ "), _VALUE_SHOWN // 2
    return code(text if len(text) <= _VALUE_SHOWN else f"{text[:half]}…{text[-half:]}")
