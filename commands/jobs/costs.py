"""What a job's fires are likely to cost, and whether a budget in money can hold."""

from collections.abc import Callable
from statistics import median

from commands.core.context import Context
from runner.config import RunnerConfig
from runner.models.prices import cost_of, has_unknown_cost, is_priced, may_cost
from runner.spec import Dollars
from runner.tools.catalogue import bills_elsewhere
from scheduler.engine.caps.levers import IN_CENTS, read_levers
from scheduler.model.cost import Cost
from scheduler.model.job import Definition, Job
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.notifications.words import code, day, money, plural, tokens
from scheduler.schedules.schedule import After, Webhook, count_fires
from scheduler.settings import DAY
from scheduler.store.queries.usage import Spent

MONTH = 30 * DAY
ASSUMED_READ, ASSUMED_WRITTEN = 5_000, 500  # for a fire, while no job has a record
JOBS_COMPARED = 100


def first_day_of_record(context: Context) -> str:
    return day(context.now - MONTH + DAY, context.settings.timezone)


def forecast(job: Job, spent: Spent, now: float, fires: Callable[..., int] = count_fires) -> Cost:
    """Its fires to come at its mean cost so far. Where no schedule says how often the model runs, its pace so far."""
    if job.state is not JobState.ACTIVE and job.paused_until is None:
        return Cost()
    start, end = _month_ahead(job, now)
    if _thinks_on_demand(job):
        return spent.total * (max(0, end - start) / min(MONTH, max(DAY, now - job.created_at)))
    return (
        spent.total * (fires(job.schedule, job.tz, start, end) / max(1, spent.fires))
        if start < end
        else Cost()
    )


async def likely_cost(context: Context, job: Job) -> str:
    """One line, or none for a job that costs nothing."""
    config, model = context.settings.runner, job.options.model
    if not job.uses_model or job.options.worker:
        return ""
    passed_on = bool(job.pin and job.pin.passed_on)
    if has_unknown_cost(config, model, passed_on=passed_on):
        unpriced = [each for each in config.with_helpers(model) if not is_priced(config, each)]
        return await _unknown_cost(context, unpriced[-1], passed_on=passed_on)
    if not may_cost(config, model):
        return ""
    read, written, basis = await _tokens_of_a_fire(context, job)
    if not (each := cost_of(config, model, read, written)):
        return ""  # only its sub-agents could cost, and it may start none
    if isinstance(budget := job.options.budget, Dollars):
        each = min(each, budget.amount)
    elif budget:
        each *= min(1, budget / (read + written))
    size = f"{tokens(read + written)} tokens ({basis})"
    start, end = _month_ahead(job, context.now)
    fires = (
        0
        if job.once or _thinks_on_demand(job) or start >= end
        else count_fires(job.schedule, job.tz, start, end)
    )
    if not fires:
        return f"Cost: about {money(each)}{'' if job.once else ' each time that the model runs'}, for {size}."
    return f"Cost: about {money(each * fires)} a month, for {plural(fires, 'fire')} of {size}."


async def _unknown_cost(context: Context, model: str | None, *, passed_on: bool) -> str:
    config = context.settings.runner
    fix = f" {how_to_price(config, model)}" if context.operator else ""
    levers = await read_levers(context.db, context.settings)
    if any(levers[name] for name in IN_CENTS):
        return f"⚠️ Its cost is unknown and a cap on money is set, so it will wait.{fix}"
    route = config.models.get(config.route_name(model))
    # Any other is most likely a server of one's own.
    return f"Cost: unknown.{fix}" if passed_on or (route and (route.hosted or route.price)) else ""


def check_budget(definition: Definition, config: RunnerConfig) -> None:
    options = definition.options
    if not isinstance(options.budget, Dollars):
        return
    in_tokens = "give the budget in tokens: `budget=50k`"
    if tool := bills_elsewhere(options, config):
        raise Refusal("invalid", f"What `{tool}` costs is not known here, so {in_tokens}")
    # On a server of one's own, the budget is for what its fallback or its sub-agents spend.
    route = config.models.get(config.route_name(options.model))
    others = (
        [route.fallback, route.subagent_route] if route and route.is_nearby and not route.may_cost else []
    )
    if not any(is_priced(config, each) for each in (options.model, *filter(None, others))):
        fix = how_to_price(config, options.model)
        raise Refusal("invalid", f"A budget in money needs the model's price. {fix} Or {in_tokens}")


def how_to_price(config: RunnerConfig, model: str | None) -> str:
    route = config.models.get(name := config.route_name(model))
    where = "a route for that model" if route and route.price else code(f"[models.{name}]")
    return f"Give {where} a `price` in the config."


def _month_ahead(job: Job, now: float) -> tuple[float, float]:
    return max(now, job.paused_until or now), min(now + MONTH, job.options.expires or now + MONTH)


def _thinks_on_demand(job: Job) -> bool:
    return bool(job.kind.traits.watches or job.options.cmd or isinstance(job.schedule, After | Webhook))


async def _tokens_of_a_fire(context: Context, job: Job) -> tuple[int, int, str]:
    db, first_day = context.db, first_day_of_record(context)
    own = await db.usage.of_jobs([job.id], first_day)
    records = own or await db.usage.of_jobs(
        await db.bulk.last_on_a_model(job.owner, JOBS_COMPARED), first_day
    )
    if not (like := [each for each in records if each.fires]):
        return ASSUMED_READ, ASSUMED_WRITTEN, "a guess"
    read = median(each.tokens_in / each.fires for each in like)
    written = median(each.tokens_out / each.fires for each in like)
    return max(1, round(read)), round(written), "its mean so far" if own else "like your other jobs"
