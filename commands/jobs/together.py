"""Making or changing many jobs in one statement. What is passed over here is left to be done one by one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from commands.core.context import Context
from commands.jobs.saving import check_room_for, new_jobs, next_version
from runner.spec import Pin
from scheduler.model.job import Definition, Job
from scheduler.model.refusal import Refusal
from scheduler.model.states import IN_SERVICE
from scheduler.pacing import paced
from scheduler.rules.fires import activated
from scheduler.schedules.schedule import After
from scheduler.store.queries.staged import differing, new_row, revised_row


@dataclass(frozen=True, slots=True)
class Batch:
    name: str
    jobs: dict[str, Job]  # by name
    columns: tuple[str, ...] = ()  # that an edit changes

    def but(self, ids: set[str]) -> dict[str, Job]:
        return {name: job for name, job in self.jobs.items() if job.id not in ids} if ids else self.jobs


async def stage_new(
    context: Context, wanted: Sequence[tuple[Definition, Pin | None]], settled: Callable[[Job], Job]
) -> Batch:
    """Call before the transaction. `settled` gives an active job the state that it is to start in."""
    drawn = await new_jobs(context, wanted)
    jobs = {job.name: settled(activated(job, context.typed_at)) async for job in paced(drawn)}
    return Batch(await context.stage(map(new_row, jobs.values())), jobs)


async def create_staged(context: Context, batch: Batch) -> dict[str, Job]:
    """The jobs that were made, by name."""
    transaction = await context.write()
    if not batch.jobs:
        return {}
    try:
        await check_room_for(context, *batch.jobs.values())
    except Refusal:
        return {}  # one by one, it will show which is refused
    return batch.but(await transaction.db.staged.create(batch.name, context.caller.user, transaction.now))


async def stage_revisions(context: Context, changes: Sequence[tuple[Job, Definition, Pin | None]]) -> Batch:
    """Call before the transaction, with each job as it was read."""
    pairs = [
        (next_version(job, definition, pin, context.now), job)
        async for job, definition, pin in paced(changes)
        if job.state in IN_SERVICE
        and definition.name == job.name
        and (definition.schedule == job.schedule or not isinstance(definition.schedule, After))
    ]
    columns = tuple(sorted({column async for pair in paced(pairs) for column in differing(*pair)}))
    name = await context.stage(revised_row(*pair, columns) for pair in pairs)
    context.after_commit(pairs.clear)  # until then, the tick would wait while thousands are freed
    return Batch(name, {new.name: new for new, _ in pairs}, columns)


async def revise_staged(context: Context, batch: Batch) -> dict[str, Job]:
    """The jobs that were changed, by name."""
    transaction = await context.write()
    left = await transaction.db.staged.revise(batch.name, batch.columns, context.caller.user, transaction.now)
    return batch.but(left)
