"""`recipes` and `recipe`."""

import shutil
from collections.abc import Mapping
from dataclasses import replace

from commands.core.context import Context
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import MAX_TASK, OPTIONS, Request, fold, parse_name
from commands.grammar.mistake import Mistake, Unclear
from commands.grammar.table import kind_made_by
from commands.grammar.text import quoted
from commands.handlers.creating import confirmation, with_first_look
from commands.jobs.definitions import define
from commands.jobs.pins import pin_for
from commands.jobs.saving import create
from commands.present.views import RecipeView, recipe_view
from commands.present.wording import about_job
from commands.recipes.catalogue import Catalogue, load
from commands.recipes.recipe import Recipe, Values
from scheduler.model.job import Job
from scheduler.model.job_records import Origin
from scheduler.model.refusal import Refusal, nearest
from scheduler.notifications.voice.common import sentence, some_names, title
from scheduler.notifications.words import code, escape, series

# What is typed for the job holds for the script that follows it too.
_SHARED_OPTIONS = ("tz", "to", "urgent", "workspace", "worker", "notify")


@handles("recipes")
async def list_recipes(context: Context, request: Request) -> Reply:
    catalogue = await load(context)
    origins = await context.db.origins.all()
    jobs = (await context.db.jobs.by_ids(origins)).values()
    made = [(job.name, origins[job.id]) for job in jobs if job.removed_at is None and context.may_see(job)]
    views = []
    for name, recipe in sorted(catalogue.recipes.items()):
        own = [(job, catalogue.has_changed(origin)) for job, origin in made if origin.recipe == name]
        views.append(recipe_view(name, recipe, len(own), [job for job, changed in own if changed]))
    failed = catalogue.failed if context.operator and context.caller.workspaces is None else {}
    parts = [
        f"**Recipes** · {sum(view['enabled'] for view in views)} enabled",
        *(_entry(view, catalogue.recipes[view["id"]]) for view in views),
        *(f"⚠️ {code(str(path))} did not load: {sentence(problem)}" for path, problem in failed.items()),
    ]
    files = [{"file": str(path), "problem": problem} for path, problem in failed.items()]
    return Reply("\n\n".join(parts), {"recipes": views, "failed": files})


def _entry(view: RecipeView, recipe: Recipe) -> str:
    enabled = f" · {view['enabled']} enabled" if view["enabled"] else ""
    optional = [code(f"{name}=") for name, field in recipe.fields.items() if field.default is not None]
    lines = [
        f"**{escape(view['id'])}** · {escape(recipe.when)}{enabled}",
        escape(recipe.summary),
        code(_command(view["id"], recipe, {})) + (f" It also takes {series(optional)}" if optional else ""),
        f"It has changed since these were made: {some_names(view['outdated'])}" if view["outdated"] else "",
    ]
    return "\n".join(filter(None, lines))


def _command(name: str, recipe: Recipe, typed: Mapping[str, str]) -> str:
    required = {key: field.example for key, field in recipe.fields.items() if field.default is None}
    pairs = required | {key: value for key, value in typed.items() if value}
    return " ".join([f"recipe {name}", *(f"{key}={quoted(value)}" for key, value in pairs.items())])


@handles("recipe")
async def enable_recipe(context: Context, request: Request) -> Reply:
    name = request.target or ""
    recipe = _find(await load(context), name)
    values = _values(name, recipe, request.options)
    typed = {key: text for key, text in request.options.items() if text and key not in recipe.fields}
    when, making = typed.pop("when", recipe.when), recipe.request(values)
    making = replace(making, when=when, options={**making.options, **typed})
    _check_can_run(context, name, recipe, making)
    try:
        job = await _make(context, making, name)
    except Unclear as unclear:
        others = {key: text for key, text in request.options.items() if key != "when"}
        raise unclear.within(f"{_command(name, recipe, others)} when=") from None
    await context.db.origins.put(job.id, Origin(name, recipe.digest))
    reply, jobs, step = await confirmation(context, job, "is set"), [job], f"To see it work: `run {job.name}`"
    if recipe.then:
        following = recipe.then.request(job.name, values)
        shared = {key: typed[key] for key in _SHARED_OPTIONS if key in typed}
        shared |= {"net": typed["net"]} if "net" in typed and "net" in following.options else {}
        following = replace(following, options={**following.options, **shared})
        jobs.append(await _make(context, following, f"{job.name}-{recipe.then.name}"))
        step = f"A second job, {title(jobs[1])}, acts on its answer."
    views = [(await about_job(context, each)).data["job"] for each in jobs]
    reply = replace(reply, data=reply.data | {"jobs": views})
    if job.kind.traits.watches and not recipe.then:
        return await with_first_look(context, job, reply)
    return replace(reply, text=f"{reply.text}\n\n{step}")


async def _make(context: Context, request: Request, name: str) -> Job:
    """The parser has read none of these options, and so has not turned `tz=Berlin` into a zone."""
    read = {key: OPTIONS[key].read(text) for key in ("name", "tz") if (text := request.options.get(key))}
    request = replace(request, options={**request.options, **read})
    definition = await define(
        context, request, kind_made_by(request.command), read.get("name") or parse_name(name)
    )
    return await create(context, definition, await pin_for(context, definition))


def _find(catalogue: Catalogue, name: str) -> Recipe:
    if name in catalogue.recipes:
        return catalogue.recipes[name]
    if any(fold(path.stem) == name for path in catalogue.failed):
        raise Refusal("conflict", f"The file of {code(name)} did not load. For the cause: `recipes`")
    near = nearest(name, catalogue.recipes)
    fix = f"Did you mean `recipe {near}`?" if near else "See `recipes`"
    raise Refusal("not_found", f"There is no recipe {code(name)}. {fix}")


def _values(name: str, recipe: Recipe, typed: Mapping[str, str]) -> Values:
    known = [*recipe.fields, "when", *OPTIONS]
    for key in typed:
        if key not in known:
            near = nearest(key, known)
            fields = series([code(f"{each}=") for each in [*recipe.fields, "when"]])
            fix = f"Did you mean `{near}=`?" if near else f"It takes {fields}, and any job option."
            raise Refusal("invalid", f"{code(name)} has no field {code(key)}. {fix}")
    missing = [
        f"`{key}` ({escape(field.about)})"
        for key, field in recipe.fields.items()
        if field.default is None and not typed.get(key)
    ]
    if missing:
        raise Mistake(f"{code(name)} needs {series(missing)}.", _command(name, recipe, typed))
    values = {}
    for key, field in recipe.fields.items():
        try:
            values[key] = field.read(typed.get(key) or field.default or "")
        except Mistake as mistake:
            fixed = _command(name, recipe, {**typed, key: mistake.fix or field.default or field.example})
            raise Mistake(f"`{key}`: {mistake.cause}", fixed) from None
    return values


def _check_can_run(context: Context, name: str, recipe: Recipe, making: Request) -> None:
    reserved = recipe.then or any(OPTIONS[key].operators_only for key in recipe.options)
    if reserved and not context.operator:
        raise Refusal("forbidden", f"{code(name)} is for operators. What you can do: `help`")
    if len(making.body or "") > MAX_TASK:
        raise Refusal("limit", f"With those fields the task is over {MAX_TASK:,} characters. Shorten them.")
    absent = [code(program) for program in recipe.needs if not shutil.which(program)]
    if absent and not making.options.get("worker"):
        raise Refusal(
            "conflict", f"{code(name)} needs {series(absent)} on the bot's machine. Install that first."
        )
