"""From a request to a job's definition, with every check that needs the config or the other jobs."""

from collections.abc import Collection, Mapping
from dataclasses import fields, replace

from commands.access.scope import check_scope, only_retimes, with_defaults
from commands.core.context import Context
from commands.core.lookup import job_called, no_such_job
from commands.grammar import OPTIONS, Request, apply_options, parse_script, parse_when
from commands.grammar.when import check_retiming
from commands.jobs.costs import check_budget
from commands.kinds.table import handling_of
from runner.config import RunnerConfig
from runner.kinds.runners import runner_of
from runner.kinds.traits import Kind
from runner.run import Failure
from runner.spec import RunOptions
from runner.tools import catalogue
from runner.web.headers import check_header
from scheduler.model.job import Definition, Job
from scheduler.model.options import Options
from scheduler.model.refusal import Refusal, nearest
from scheduler.model.states import JobState
from scheduler.notifications.words import code, escape, series
from scheduler.rules.fires import spent
from scheduler.rules.payloads import check_template
from scheduler.schedules.schedule import After, Schedule, Webhook, next_fire, rezone
from scheduler.settings import Settings

MAX_LESSONS, MAX_LESSON = 20, 500
_RUN_OPTIONS = {option.name for option in fields(RunOptions)}


async def define(context: Context, request: Request, kind: Kind, name: str) -> Definition:
    check_rights(context, request.options, trusted=context.operator)
    tz = request.options.get("tz") or await context.zone()
    room = Options(to=context.settings.default_room if context.operator else None)
    definition = Definition(
        name=name,
        kind=kind,
        task=request.body or "",
        schedule=await _schedule(context, request.when or "", tz, None),
        tz=tz,
        options=apply_options(room, request.options, kind, tz, context.typed_at),
    )
    definition = with_defaults(context, definition)
    check_scope(context, request, definition)
    check(context, definition, trusted=context.operator)
    return definition


async def redefine(context: Context, job: Job, request: Request) -> Definition:
    """The job with only what the request names changed."""
    check_rights(context, request.options, trusted=job.trusted)
    old = await stored_definition(context, job)
    tz = request.options.get("tz", old.tz) or await context.zone()
    if request.when:
        check_retiming(request.when, old.schedule, tz, context.typed_at)
        schedule = await _schedule(context, request.when, tz, job)
    else:
        schedule = old.schedule if tz == old.tz or spent(job) else _rezoned(context, job, old.schedule, tz)
    task = old.task if request.body is None else request.body
    definition = replace(
        old,
        name=request.options.get("name") or old.name,
        task=parse_script(task) if old.kind.traits.task_is_command and request.body else task,
        schedule=schedule,
        tz=tz,
        options=apply_options(old.options, request.options, old.kind, tz, context.typed_at),
    )
    if not only_retimes(request, definition):
        check_scope(context, request, definition)
    check(context, definition, trusted=job.trusted)
    return definition


def _rezoned(context: Context, job: Job, schedule: Schedule, tz: str) -> Schedule:
    moved = rezone(schedule, tz)
    if moved != schedule and next_fire(moved, tz, context.typed_at) is None:
        raise Refusal(
            "invalid",
            f"In {escape(tz)} its time has passed. Give a new one too: `edit {job.name} in 1h tz={tz}`",
        )
    return moved


async def stored_definition(context: Context, job: Job) -> Definition:
    """That of a broken job is from its versions, which are a second copy: its own row may have been damaged."""
    if job.state is not JobState.BROKEN:
        return Definition(**job.parts())
    if version := await context.db.versions.get(job.id, job.version):
        return version.definition
    raise Refusal(
        "conflict",
        f"No readable version of {code(job.name)} is left. Send `remove {job.name}` and make it again.",
    )


def check(context: Context, definition: Definition, *, trusted: bool) -> None:
    """Refuses what could not run."""
    options = definition.options
    if definition.lessons:
        _check_lessons(definition)
    handling_of(definition.kind).check(definition)
    check_against_config(definition, context.settings, trusted=trusted)
    _check_calendar(definition)
    if options.auth == "token" and definition.schedule != Webhook(None):
        raise Refusal(
            "invalid", "`auth=token` is for a job that fires `on webhook`. For any other: `auth=signature`"
        )
    if isinstance(definition.schedule, Webhook) and definition.kind.traits.task_is_template:
        check_template(definition.task)
    try:
        if definition.kind.traits.has_process:
            runner_of(definition.kind).check(options)
        check_header(options, definition.briefing())
    except Failure as failure:
        raise Refusal("invalid", str(failure)) from None
    first = next_fire(definition.schedule, definition.tz, context.typed_at)
    if options.expires and first and context.typed_at < options.expires <= first:
        raise Refusal("invalid", "It would expire before it next fires. Give a later `expires=`, or none.")


def _check_lessons(definition: Definition) -> None:
    name = definition.name
    if not definition.uses_model:
        raise Refusal("invalid", f"{code(name)} uses no model, so it takes no lessons. See `help edit`")
    if len(definition.lessons) > MAX_LESSONS:
        raise Refusal("limit", f"A job has at most {MAX_LESSONS} lessons. Drop one: `unteach {name} 1`")
    if max(map(len, definition.lessons)) > MAX_LESSON:
        raise Refusal("limit", f"A lesson is at most {MAX_LESSON} characters. Put more into the task.")


def check_against_config(definition: Definition, settings: Settings, *, trusted: bool) -> None:
    if not settings.any_pool:
        _check_known("worker", definition.options.worker, settings.pools, "[temporal.pools]")
    try:
        if not definition.options.worker:  # a worker looks the names up in its own config
            _check_names(definition, settings.runner, trusted=trusted)
    except Failure as failure:
        raise Refusal("invalid", str(failure)) from None


def _check_calendar(definition: Definition) -> None:
    traits, calendar = definition.kind.traits, definition.options.calendar
    if calendar and traits.watches and not definition.task:
        raise Refusal(
            "invalid", "On a watch, `calendar` is for its task. Give it one, or leave the option out."
        )
    if definition.follows_calendar and not (calendar and traits.rings):
        raise Refusal(
            "invalid", "`on calendar` is for a reminder with `calendar=NAME`. Any other job needs a time."
        )
    if calendar and traits.rings and not definition.follows_calendar:
        raise Refusal(
            "invalid",
            "A reminder with `calendar` takes its times from there. "
            f"Give it none, as in `remind calendar={calendar[0]} before=15m`",
        )


def _check_names(definition: Definition, config: RunnerConfig, *, trusted: bool) -> None:
    options = definition.options
    _check_known("workspace", options.workspace, config.workspaces, "[workspaces]")
    for secret in options.secrets:
        _check_known("secrets", secret, config.secrets, "[secrets]")
    for name in options.calendar:
        _check_known("calendar", name, config.calendars, "[calendars]")
    for name in options.mail:
        _check_known("mail", name, config.mailboxes, "[mailboxes]")
    if not definition.uses_model:
        return
    if not config.models:
        raise Refusal("invalid", "The config has no model. Add a `[models.NAME]` table, then: `reload`")
    _check_known("model", config.route_name(options.model), config.models, "[models]")
    catalogue.check(options, trusted, config)
    check_budget(definition, config)


async def check_no_cycle(context: Context, job: Job, schedule: Schedule) -> None:
    chain = [job.name]
    while isinstance(schedule, After) and (leader := await context.db.jobs.get(schedule.job)):
        chain.append(leader.name)
        if leader.id == job.id or leader.name in chain[1:-1]:
            circle = escape(" after ".join(chain))
            raise Refusal(
                "invalid", f"That would be a circle: {circle}. Give one a time: `edit {job.name} daily 09:00`"
            )
        schedule = leader.schedule


async def _schedule(context: Context, when: str, tz: str, job: Job | None) -> Schedule:
    schedule = parse_when(when, tz, context.typed_at, context.settings.min_interval)
    return await leader_named(context, schedule.job, job) if isinstance(schedule, After) else schedule


async def leader_named(context: Context, name: str, job: Job | None) -> After:
    if (leader := await job_called(context, name)) is None:
        raise await no_such_job(context, "after", name)
    if job and not job.trusted and leader.owner != job.owner:
        raise Refusal(
            "forbidden", f"{code(job.name)} is a guest's job, and may only follow that guest's jobs."
        )
    if why := handling_of(leader.kind).cannot_fire:
        raise Refusal(
            "invalid", f"{code(leader.name)} {why}, so no report could start this job. Use `on webhook`"
        )
    return After(leader.id)


def check_rights(context: Context, typed: Mapping[str, str], *, trusted: bool) -> None:
    for name, value in typed.items():
        if name not in OPTIONS or not OPTIONS[name].operators_only:
            continue
        if not context.operator:
            raise Refusal("forbidden", f"`{name}=` is for operators. Send the command without it.")
        if value and not trusted and name in _RUN_OPTIONS:
            raise Refusal(
                "forbidden", f"A guest's job cannot have `{name}=`. Make a job of your own instead."
            )


def _check_known(option: str, name: str | None, known: Collection[str], table: str) -> None:
    if not name or name in known:
        return
    missing = f"The config's {code(table)} has no {code(name)}."
    if near := nearest(name, known):
        raise Refusal("invalid", f"{missing} Did you mean `{option}={near}`?")
    choices = series([f"`{option}={each}`" for each in list(known)[:10]], "or")
    example = code(f'{name} = "~/src/{name}"')
    line = f", as in {example}" if option == "workspace" else ""
    step = f"Use {choices}" if known else f"Add it there{line}, then: `reload`"
    raise Refusal("invalid", f"{missing} {step}")
