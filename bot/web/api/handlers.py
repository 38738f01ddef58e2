"""Each operation, as the commands that it stands for. A docstring is its summary in the OpenAPI document."""

from dataclasses import replace

from bot.web.api import models
from bot.web.api.operation import operation
from commands.access.scope import require_unlimited
from commands.core.context import Context
from commands.core.lookup import find_job, run_called
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import OPTIONS, Request, fold, parse_name, parse_script
from commands.grammar.table import MAKERS
from commands.present.views import run_view
from commands.present.wording import about_job
from scheduler.engine.actions import bring_up_to_now, live_runs
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run
from scheduler.model.states import JobState
from scheduler.notifications.words import code
from scheduler.reports import read_report

_MOMENT = 0.001


@operation("GET", "/jobs", models.Jobs, query=models.JobFilter)
async def list_jobs(context: Context, query: models.JobFilter) -> Reply:
    """List the jobs that the token can see."""
    return await dispatch(context, Request("list", words=(query.state,) if query.state else ()))


@operation("POST", "/jobs", models.OneJob, body=models.NewJob, status=201)
async def make_job(context: Context, body: models.NewJob) -> Reply:
    """Make a job, or submit a one-shot."""
    task = _task(body)
    if task is None and body.kind.traits.needs_task:
        raise Refusal("invalid", "`task` is missing: it is what the job does.")
    if task and body.kind.traits.task_is_command:
        task = parse_script(task)
    request = Request(
        MAKERS[body.kind], when=body.when or f"in {_MOMENT}s", options=_options(body), body=task
    )
    if body.when is None:  # "now" is a one-shot that was asked for a moment ago
        context.caller = replace(context.caller, sent_at=context.now - 2 * _MOMENT)
    reply = await dispatch(context, request)
    transaction = await context.write()
    job = await bring_up_to_now(transaction, await _job(context, reply.data["job"]["name"]))
    runs = await live_runs(transaction, job)
    made = (await about_job(context, job)).data
    return Reply("", reply.data | made | {"run": run_view(context, job, runs[0]) if runs else None})


@operation("GET", "/jobs/{job}", models.OneJob)
async def show_job(context: Context, job: str) -> Reply:
    """Show a job, by its id or its name."""
    return await _tell(context, "show", job)


@operation("PUT", "/jobs/{job}", models.OneJob, body=models.JobChange)
async def change_job(context: Context, job: str, body: models.JobChange) -> Reply:
    """Change what is named, all of it or none."""
    found, options, data = await _job(context, job), _options(body), {}
    # Another model is pinned by the edit itself. Either way the server is asked before the transaction begins.
    same_model = all(
        (options.get(key) or None) == getattr(found.options, key) for key in {"model", "worker"} & {*options}
    )
    if body.repin and same_model:
        await dispatch(context, Request("repin", found.id))
    if body.when or options or body.task is not None:
        if body.task is not None and not _task(body) and found.kind.traits.needs_task:
            raise Refusal("invalid", "`task` is empty. Leave it out to keep the task as it is.")
        task = None if body.task is None else _task(body) or ""
        data = (await dispatch(context, Request("edit", found.id, body.when, options, body=task))).data
    if body.enabled is not None:
        await context.write()
        if switch := _switch((await _job(context, found.id)).state, body.enabled):
            data |= (await dispatch(context, Request(switch, found.id))).data
    return Reply("", data | (await _tell(context, "show", found.id)).data)


def _switch(state: JobState, enabled: bool) -> str | None:
    if state is JobState.ACTIVE:
        return None if enabled else "pause"
    if not enabled:
        return None
    return "resume" if state is JobState.PAUSED else "enable"


@operation("DELETE", "/jobs/{job}", models.OneJob)
async def remove_job(context: Context, job: str) -> Reply:
    """Remove a job, and stop its run."""
    return await _tell(context, "remove", job)


@operation("POST", "/jobs/{job}/trigger", models.OneJob, status=202, takes_payload=True)
async def trigger_job(context: Context, job: str, payload: str) -> Reply:
    """Fire a job now, with the body as its payload. 409 while it has a run in flight."""
    # Many clients cannot post without a body.
    body = None if payload.strip() in ("", "{}", "null") else payload
    return await dispatch(context, Request("run", (await _job(context, job)).id, body=body))


@operation("POST", "/jobs/{job}/cancel", models.OneJob)
async def cancel_run(context: Context, job: str) -> Reply:
    """Stop the job's run in flight. 409 if it has none."""
    return await _tell(context, "stop", job)


@operation("POST", "/jobs/{job}/rekey", models.OneJob)
async def rekey_job(context: Context, job: str) -> Reply:
    """Replace a webhook job's secret."""
    return await _tell(context, "rekey", job)


@operation("GET", "/jobs/{job}/runs", models.Runs, query=models.RunPage)
async def list_runs(context: Context, job: str, query: models.RunPage) -> Reply:
    """List a job's runs, newest first."""
    found = await _job(context, job)
    before = query.before and (await _run(context, found, query.before)).id
    runs = await context.db.runs.newest(
        job_id=found.id, status=query.status, before=before, limit=query.limit + 1
    )
    page = [run_view(context, found, run) for run in runs[: query.limit]]
    return Reply("", {"runs": page, "next": page[-1]["id"] if len(runs) > len(page) else None})


@operation("GET", "/jobs/{job}/runs/{run}/output", models.Output)
async def read_output(context: Context, job: str, run: str) -> Reply:
    """Read a run's whole report."""
    found = await _job(context, job)
    its_run = await _run(context, found, run)
    report = await read_report(context.settings, its_run)
    return Reply("", {"run": run_view(context, found, its_run), "report": report})


@operation("GET", "/governor", models.Levers)
async def show_levers(context: Context) -> Reply:
    """Show the governor's levers."""
    return await set_levers(context, models.LeverChange(governor={}))


@operation("PUT", "/governor", models.Levers, body=models.LeverChange)
async def set_levers(context: Context, body: models.LeverChange) -> Reply:
    """Set the levers that are named."""
    require_unlimited(context, "the governor")
    return await dispatch(context, Request("governor", options=_as_typed(body.governor)))


@operation("GET", "/recipes", models.Recipes)
async def list_recipes(context: Context) -> Reply:
    """List the recipes, with their fields."""
    return await dispatch(context, Request("recipes"))


@operation("POST", "/recipes/{recipe}", models.EnabledRecipe, body=models.RecipeFields, status=201)
async def enable_recipe(context: Context, recipe: str, body: models.RecipeFields) -> Reply:
    """Make a job from a recipe."""
    return await dispatch(context, Request("recipe", _name(recipe), options=_as_typed(body.fields)))


async def _tell(context: Context, command: str, job: str) -> Reply:
    return await dispatch(context, Request(command, (await _job(context, job)).id))


async def _job(context: Context, name: str) -> Job:
    return await find_job(context, Request("show", _name(name)))


async def _run(context: Context, job: Job, run_id: str) -> Run:
    found = await run_called(context, _name(run_id))
    if found is None or found[0].id != job.id:
        raise Refusal("not_found", f"{code(job.name)} has no run {code(run_id)}.")
    return found[1]


def _name(part: str) -> str:
    try:
        return parse_name(part)
    except Refusal:
        raise Refusal("not_found", f"Nothing is called {code(part[:100])}.") from None


def _task(body: models.Definition) -> str | None:
    return (body.task or "").strip() or None


def _options(body: models.Definition) -> dict[str, str]:
    """As the parser would give them. The core reads the others when it applies them."""
    options = _as_typed(body.options | body.model_dump(include={"name", "tz"}, exclude_none=True))
    return options | {key: OPTIONS[key].read(options[key]) for key in ("name", "tz") if options.get(key)}


def _as_typed(values: dict[str, models.Value]) -> dict[str, str]:
    def text(value: models.Value) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return "" if value is None else str(value).strip()

    return {fold(key): text(value) for key, value in values.items()}
