"""Which of its two routes a fire is to take. Pure."""

from collections.abc import Collection
from dataclasses import replace

from runner.models.prices import has_unknown_cost
from runner.spec import Dollars, Outcome, RunResult
from scheduler.model.endpoint import Outage
from scheduler.model.job import Job
from scheduler.model.run import Run, Trigger
from scheduler.rules.fires import route_of
from scheduler.settings import Settings


def fallback_of(job: Job, settings: Settings) -> str | None:
    """The route that may stand in for this job's. A worker's routes are not known here."""
    config, options = settings.runner, job.options
    own = config.route_of(options.model)
    if not (own and own.fallback and options.fallback) or options.worker or job.drift:
        return None
    other = config.models[own.fallback]
    if isinstance(options.budget, Dollars) and has_unknown_cost(config, own.fallback):
        return None
    # Codex brings its own tools and cannot ask, so it would not keep to what such a job was given.
    confined = options.tools or options.hosts or options.mode == "strict" or job.via_api
    if other.server.is_program and (confined or not (job.trusted and settings.is_operator(job.owner))):
        return None
    return own.fallback


def route_for(
    job: Job,
    run: Run,
    settings: Settings,
    down: Collection[Outage],
    drifted: Collection[str],
    kept_near: Collection[str],
) -> str:
    """`drifted` has the fallbacks that serve another model than their pin's.

    `kept_near` has the routes whose fallback would pass on data that may not leave.
    """
    own, other = route_of(job, settings), fallback_of(job, settings)
    if other is None or own in kept_near:
        return own
    models = settings.runner.models
    if run.carry.worked_on and (models[own].server.is_program or models[other].server.is_program):
        # What Codex has done is not in the journal call by call, and it cannot go on from one that is.
        return other if run.carry.worked_on[-1] == other else own

    def is_down(route: str) -> bool:
        return any(outage.covers(route, "", job.options.model) for outage in down)

    usable = not is_down(other) and (other not in drifted or run.trigger is Trigger.TRY)
    return other if is_down(own) and usable else own


def with_work_noted(run: Run, result: RunResult) -> Run:
    untouched = result.untouched or (result.outcome is Outcome.DRIFT and not result.tokens_in)
    if not run.route or untouched:
        return run
    earlier = (route for route in run.carry.worked_on if route != run.route)
    return replace(run, carry=replace(run.carry, worked_on=(*earlier, run.route)))


def outlasts_outage(job: Job, run: Run, settings: Settings) -> bool:
    """Someone waits for an aside, so it goes on only if it can do so at once. A rehearsal is of one model."""
    first = run.attempt == 1 and not run.carry.stands_in_for and run.trigger is not Trigger.TRY
    return not run.aside or (first and fallback_of(job, settings) is not None)
