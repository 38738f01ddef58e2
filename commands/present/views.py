"""Jobs, runs and recipes as programs see them. Times are UTC, ISO 8601."""

from collections.abc import Collection
from dataclasses import replace

from typing_extensions import TypedDict

from commands.core.context import Context
from commands.grammar import option_texts, when_text
from commands.recipes.recipe import FieldType, Recipe
from runner.kinds.traits import Kind
from scheduler.model.job import Job
from scheduler.model.job_records import KeptPlan
from scheduler.model.run import Lane, Run, Trigger
from scheduler.model.states import JobState, Status
from scheduler.notifications.words import iso
from scheduler.pacing import paced
from scheduler.schedules.schedule import After


class JobView(TypedDict):
    id: str
    name: str
    kind: Kind
    task: str
    lessons: list[str]
    state: JobState
    reason: str
    tz: str
    when: str
    options: dict[str, str]
    next_fire: str | None
    owner: str
    model: str | None
    failures: int
    version: int


class RunView(TypedDict):
    id: str
    job: str
    job_id: str
    fire: str
    trigger: Trigger
    lane: Lane
    status: Status
    reason: str
    attempt: int
    count: int
    late: bool
    due_at: str
    started_at: str | None
    finished_at: str | None
    tokens_in: int
    tokens_out: int
    cost: float | None
    unpriced_tokens: int
    model: str
    route: str
    fallback_for: str | None
    silent: bool
    unchanged: bool
    summary: str
    sources: list[str]
    unverified: list[str]
    files: list[str]
    question: str | None
    url: str


class PlanView(TypedDict):
    sources: list[str]
    calls: list[str]
    unclear: list[str]
    condition: str
    on: str
    quiet: bool
    learnt: list[str]
    unchanged_fires: int
    saved_requests: int
    saved_tokens: int


class FieldView(TypedDict):
    type: FieldType
    about: str
    default: str | None


class RecipeView(TypedDict):
    id: str
    summary: str
    when: str
    fields: dict[str, FieldView]
    enabled: int
    outdated: list[str]


def job_view(job: Job) -> JobView:
    return JobView(
        id=job.id,
        name=job.name,
        kind=job.kind,
        task=job.task,
        lessons=list(job.lessons),
        state=job.state,
        reason=job.reason,
        tz=job.tz,
        when=when_text(job.schedule, job.tz),
        options=option_texts(job.options, job.tz),
        next_fire=_time(job.next_fire),
        owner=job.owner,
        model=job.pin.name if job.pin else None,
        failures=job.failures,
        version=job.version,
    )


async def job_views(jobs: Collection[Job]) -> list[JobView]:
    names = {job.id: job.name for job in jobs}
    return [
        job_view(
            replace(job, schedule=After(names[job.follows])) if job.follows and job.follows in names else job
        )
        async for job in paced(jobs)
    ]


def run_view(context: Context, job: Job, run: Run) -> RunView:
    return RunView(
        id=run.id,
        job=job.name,
        job_id=job.id,
        fire=run.fire,
        trigger=run.trigger,
        lane=run.lane,
        status=run.status,
        reason=run.reason,
        attempt=run.attempt,
        count=run.count,
        late=run.late,
        due_at=iso(run.due_at),
        started_at=_time(run.started_at),
        finished_at=_time(run.finished_at),
        tokens_in=run.tokens_in,
        tokens_out=run.tokens_out,
        cost=run.own_cost.known,
        unpriced_tokens=run.own_cost.unpriced_tokens,
        model=run.model,
        route=run.route,
        fallback_for=run.carry.stands_in_for or None,
        silent=run.silent,
        unchanged=run.unchanged,
        summary=run.summary,
        sources=list(run.sources),
        unverified=list(run.unverified),
        files=[file.name for file in run.files],
        question=run.question.text if run.question else None,
        url=context.scheduler.links.url("report" if context.caller.via_api else "run", run.id, context.now),
    )


def plan_view(kept: KeptPlan) -> PlanView:
    plan, learnt = kept.plan, kept.learnt
    return PlanView(
        sources=list(plan.sources),
        calls=list(plan.calls),
        unclear=list(plan.unclear),
        condition=plan.condition,
        on=plan.on,
        quiet=plan.quiet,
        learnt=learnt.reads,
        unchanged_fires=learnt.unchanged,
        saved_requests=learnt.saved.requests,
        saved_tokens=learnt.saved.tokens,
    )


def recipe_view(name: str, recipe: Recipe, enabled: int, outdated: list[str]) -> RecipeView:
    fields = {
        key: FieldView(type=field.type, about=field.about, default=field.default)
        for key, field in recipe.fields.items()
    }
    return RecipeView(
        id=name, summary=recipe.summary, when=recipe.when, fields=fields, enabled=enabled, outdated=outdated
    )


def _time(instant: float | None) -> str | None:
    return None if instant is None else iso(instant)
