"""What `given=` hands a run: things that the bot knows, and that no job can read for itself."""

from collections import Counter, defaultdict

from runner.spec import UNCONFIRMED, Data
from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.words import moment
from scheduler.rules.payloads import label
from scheduler.settings import DAY, Settings
from scheduler.store.database import Database

RUNS, REMINDERS = "runs", "reminders"
_NOTES_A_JOB = 3
_MOST_RUNS = 5_000


async def given_data(
    db: Database, settings: Settings, job: Job, earlier: Run | None, now: float
) -> tuple[Data, ...]:
    """`earlier` is the run that this one follows. A field of its event is always exactly one line."""
    fields = {each.label: each.text for each in earlier.carry.data} if earlier else {}
    data = []
    for name in job.options.given:
        if name == RUNS:
            data.append(Data("The runs of the last 24 hours", await _runs(db, settings, job, now)))
        elif name == REMINDERS:
            data.append(Data("The reminders of the next 24 hours", await _reminders(db, job, now)))
        else:
            data.append(Data(label(name), " ".join(fields.get(label(name), "").split())))
    return tuple(data)


async def coming_reminders(db: Database, job: Job, now: float, until: float = float("inf")) -> list[str]:
    return [
        f"{moment(each.next_fire, job.tz, now)}: {each.task[:200]}"
        for each in await db.jobs.coming_reminders(job.owner)
        if each.next_fire is not None and each.next_fire <= until
    ]


async def _reminders(db: Database, job: Job, now: float) -> str:
    return "\n".join(await coming_reminders(db, job, now, now + DAY)) or "None."


async def _runs(db: Database, settings: Settings, job: Job, now: float) -> str:
    """A few lines for each job, those with trouble first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    for job_id, ended, doubted, note, count in await db.runs.outcomes(now - DAY, _MOST_RUNS):
        status = UNCONFIRMED if doubted else ended
        counts[job_id][status] += count
        if note:
            notes[job_id][f"  {status}: {note}"] = None
    everyones = settings.is_operator(job.owner)
    others = (await db.jobs.by_ids(counts.keys() - {job.id})).values()
    lines = []
    for other in sorted(others, key=lambda each: (counts[each.id].keys() == {Status.OK}, each.name)):
        if everyones or other.owner == job.owner:
            where = f" (workspace {other.options.workspace})" if other.options.workspace else ""
            tally = ", ".join(f"{count} {status}" for status, count in counts[other.id].most_common())
            lines += [f"{other.name}{where}: {tally}", *list(notes[other.id])[:_NOTES_A_JOB]]
    return "\n".join(lines) or "No job ran."
