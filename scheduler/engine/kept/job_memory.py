"""What a job keeps from run to run: an agent's memory, and what a watch last saw."""

from dataclasses import replace

from runner.learnt import MOST_TOLD, News
from runner.spec import UNCONFIRMED, Outcome, RunResult
from runner.tools.catalogue import holds_private
from runner.workspace.changes import without_listing
from scheduler.engine.job_inputs import REMINDERS, RUNS
from scheduler.engine.kept.watch_numbers import note_number
from scheduler.engine.transaction import Transaction
from scheduler.model.job import Job
from scheduler.model.job_records import Seen
from scheduler.model.options import Options
from scheduler.model.run import Run, Trigger
from scheduler.notifications.voice.doubts import brief_doubts
from scheduler.notifications.words import day
from scheduler.store.database import Database

RECENT_RUNS = 5
RECENT_CHARS = 400


async def last_seen(db: Database, job: Job) -> str | None:
    seen = await db.seen.get(job.id)
    return seen.value if seen and seen.source == source(job.options) else None


async def choices_of(db: Database, job: Job) -> list[str]:
    """A selector for each of the prices that a watch last put to its owner."""
    from runner.kinds.watch.seen import Seen as Look

    look = Look.unpacked(packed) if (packed := await last_seen(db, job)) else None
    return look.choices if look else []


async def is_private(db: Database, job: Job, earlier: Run | None) -> bool:
    """`earlier` is the run whose report this one is given."""
    if holds_private(job.options) or {RUNS, REMINDERS} & set(job.options.given):
        return True
    return await db.private_jobs.has(job.id) or bool(earlier and await db.private_jobs.has(earlier.job_id))


def source(options: Options) -> str:
    if options.mail:  # each mailbox has a cursor of its own, which no other edit may lose
        return "mail"
    read = (options.url, options.cmd, options.workspace, options.select, options.json)
    # Named only when set, so that what was stored before there was such an option stays a baseline.
    further = [
        (name, value) for name in ("stock", "ignore", "render", "header") if (value := getattr(options, name))
    ]
    return repr((*read, options.above, options.below, options.contains, options.lacks, *further))


async def remember(
    transaction: Transaction, job: Job, run: Run, result: RunResult, *, fire_goes_on: bool, sent: bool
) -> None:
    """`sent`: its report has gone into the outbox, in this transaction."""
    if run.trigger is Trigger.TRY or job.removed_at is not None:
        return
    earlier = await transaction.db.runs.get(run.carry.report_of) if run.carry.report_of else None
    noted_a_file = run.carry.private and result.notes is not None
    if result.private or noted_a_file or await is_private(transaction.db, job, earlier):
        await transaction.db.private_jobs.add(job.id)
    reported = result.outcome in (Outcome.OK, Outcome.NEEDS_HUMAN) and not fire_goes_on
    if reported and (seen := result.seen or run.carry.seen) is not None:
        then = await _definition(transaction, job, run)
        await transaction.db.seen.put(job.id, Seen(source(then.options), seen))
    if result.number is not None and result.outcome is Outcome.OK:
        await note_number(
            transaction.db, await _definition(transaction, job, run), result.number, transaction.now
        )
    if not run.kind.traits.uses_model or not job.options.memory:
        return
    memory = before = await transaction.db.memories.get(job.id)
    if result.notes is not None:
        memory = replace(memory, notes=result.notes)
    if result.news and not run.aside:
        memory = replace(
            memory, told=_told(memory.told, result.news if sent else replace(result.news, told=()))
        )
    if result.outcome is Outcome.OK and not (result.silent or result.unchanged or run.aside):
        # The mark goes first, where no cut can lose it.
        mark = f" ({UNCONFIRMED}: {brief_doubts(result.unverified, str)})" if result.unverified else ""
        words = without_listing(result.excerpt, run.id).split()
        said = f"{day(transaction.now, job.tz)}{mark}: {' '.join(words)[:RECENT_CHARS]}"
        memory = replace(memory, recent=(*memory.recent, said)[-RECENT_RUNS:])
    if memory != before:
        await transaction.db.memories.put(job.id, memory)


def _told(earlier: tuple[str, ...], news: News) -> tuple[str, ...]:
    gone = {*news.told, *news.outdated}
    return (*(mark for mark in earlier if mark not in gone), *news.told)[-MOST_TOLD:]


async def _definition(transaction: Transaction, job: Job, run: Run) -> Job:
    if run.version == job.version:
        return job
    version = await transaction.db.versions.get(job.id, run.version)
    return replace(job, **version.definition.parts()) if version else job
