"""Which model a job is pinned to: when it is made or edited, and by `repin`."""

from dataclasses import replace
from typing import NamedTuple

from commands.core.context import Context
from runner.spec import Pin
from scheduler.endpoints import fallbacks
from scheduler.engine import actions
from scheduler.model.job import Definition, Job
from scheduler.model.refusal import Refusal
from scheduler.model.states import FINISHED
from scheduler.notifications.words import code, escape
from scheduler.rules.fallback import fallback_of
from scheduler.store.queries.bulk import Alike, names_in


async def pin_for(
    context: Context,
    definition: Definition,
    job: Job | None = None,
    *,
    asked: dict[object, Pin | None] | None = None,
) -> Pin | None:
    """The pin that the job has, unless it is to use another model. Call before the transaction: it asks the server.

    With one `asked` for many jobs, the server is asked once for each model.
    """
    if not definition.uses_model:
        return None
    options = definition.options
    if job and job.pin and (job.options.model, job.options.worker) == (options.model, options.worker):
        return job.pin
    asked, model = {} if asked is None else asked, (options.model, options.worker)
    if model not in asked:
        asked[model] = await served_now(context, definition)
    served = asked[model]
    if served and not served.listed:
        raise Refusal(
            "invalid",
            f"{code(served.route)} does not list a model {code(served.model)}. "
            f"Name one that it serves: `model={served.route}/MODEL`",
        )
    return served


async def served_now(context: Context, definition: Definition) -> Pin | None:
    executor = context.scheduler.executors.get(definition.options.worker or "")
    served = await executor.resolve(definition.options.model) if executor else None
    return served if served and served.address else None


class Repinned(NamedTuple):
    ids: list[str]
    models: list[str]
    unchanged: list[str]  # the names of the jobs whose endpoint names no model


async def repin(context: Context, one: Job | None) -> Repinned:
    """That job, or all of the caller's. Call before the transaction."""

    async def meant() -> list[Alike]:
        if one is None:
            return await _with_runs_to_come(context)
        return [Alike(job, {job.name: job.id}) for job in (await context.db.jobs.by_ids([one.id])).values()]

    groups = await meant()
    served = await _served(context, [group.first for group in groups])
    unknown = [group for group in groups if not _adoptable(served[_model(group.first)], group.first)]
    if unknown and len(unknown) == len(groups):
        route = escape(context.settings.runner.route_name(unknown[0].first.options.model))
        raise Refusal(
            "conflict", f"Nothing was changed: {route} does not name a model to pin just now. See `status`"
        )
    transaction, ids, models = await context.write(), list[str](), set()
    for group in await meant():
        if (pin := served.get(_model(group.first))) and _adoptable(pin, group.first):
            await transaction.db.bulk.set_pins(group, pin, None)
            ids += group.ids.values()
            models.add(pin.name)
    await transaction.db.plans.drop(ids)
    waiting = {ticket.job_id for ticket in await transaction.db.runs.tickets()}.intersection(ids)
    for job in (await transaction.db.jobs.by_ids(waiting)).values():
        await actions.requeue(transaction, job)
    return Repinned(ids, sorted(models), names_in(unknown))


async def swapped_fallbacks(context: Context, one: Job | None) -> dict[str, Pin]:
    """What each serves now. Their pins are shared by everyone's jobs, so only an operator moves them."""
    if not context.operator or context.caller.workspaces is not None:
        return {}
    return {
        name: kept.drift
        for name, kept in (await fallbacks.drifted(context.db, context.settings.runner)).items()
        if kept.drift
        and kept.drift.listed
        and (one is None or name == fallback_of(replace(one, drift=None), context.settings))
    }


async def _with_runs_to_come(context: Context) -> list[Alike]:
    runs = context.db.runs
    unended = {run.job_id for run in await runs.asking()} | {ticket.job_id for ticket in await runs.tickets()}
    groups = []
    for first, ids in await context.db.bulk.alike(context.only_owner):
        finished = first.state in FINISHED
        groups.append(
            Alike(first, {name: ids[name] for name in ids if ids[name] in unended} if finished else ids)
        )
    return [group for group in groups if group.ids]


def _model(job: Job) -> tuple[str | None, str | None]:
    return job.options.model, job.options.worker


async def _served(context: Context, jobs: list[Job]) -> dict[tuple[str | None, str | None], Pin | None]:
    return {
        model: await served_now(context, job) for model, job in {_model(job): job for job in jobs}.items()
    }


def _adoptable(served: Pin | None, job: Job) -> bool:
    """An endpoint that is merely silent must not cost a job its pin."""
    if served is None or not served.listed:
        return False
    return bool(served.resolved) or job.pin is None or not job.pin.resolved or job.pin.drifted_to(served)
