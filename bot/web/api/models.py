"""What the API takes and gives. The OpenAPI document is made from these."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from commands.grammar import MAX_TASK
from commands.grammar.option_types import MAX_VALUE
from commands.grammar.when import MAX_WHEN
from commands.present.views import JobView, PlanView, RecipeView, RunView
from runner.kinds.traits import DEFAULT_KIND, Kind
from scheduler.model.refusal import Code
from scheduler.model.states import JobState, Status

_STORABLE = r"^[^\x00]*$"
Word = Annotated[str, Field(min_length=1, max_length=MAX_WHEN, pattern=_STORABLE)]
Task = Annotated[str, Field(max_length=MAX_TASK, pattern=_STORABLE)]
Value = Annotated[str, Field(max_length=MAX_VALUE, pattern=_STORABLE)] | bool | int | float | None
Values = Annotated[dict[Word, Value], Field(max_length=100)]


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True)  # until it is used: most bots have no API token


class Input(Model):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Body(Input):
    model_config = ConfigDict(strict=True)


class Definition(Body):
    name: Word | None = Field(None, examples=["standup"])
    when: Word | None = Field(None, description="As in chat.", examples=["weekdays 08:45"])
    task: Task | None = Field(None, description="Or a script's command.", examples=["Summarise the commits"])
    tz: Word | None = Field(None, examples=["Europe/Berlin"])
    options: Values = Field({}, description="As in chat. null clears one.", examples=[{"timeout": "10m"}])


class NewJob(Definition):
    """Without `when` it runs once, now. Without `name` it is named for its first words."""

    kind: Kind = DEFAULT_KIND


class JobChange(Definition):
    """What is left out stays as it is."""

    enabled: bool | None = Field(None, description="false pauses it; true resumes or revives it.")
    repin: bool = Field(False, description="Adopts the model that is served now.")


class LeverChange(Body):
    governor: Values = Field(description="null restores a default.", examples=[{"max_concurrent": 2}])


class RecipeFields(Body):
    fields: Values = Field({}, description="The recipe's fields, `when`, and any job option.")


class JobFilter(Input):
    state: JobState | None = None


class RunPage(Input):
    status: Status | None = None
    limit: int = Field(20, ge=1, le=100)
    before: Word | None = Field(None, description="The `next` of the page before.")


class Hook(Model):
    url: str
    secret: str = Field(description="Shown only in this answer.")


class OneJob(Model):
    job: JobView
    run: RunView | None = Field(None, description="The run that this call started or stopped, or the latest.")
    always_allowed: list[str] = Field(
        [], description="The calls that it may make without asking, until an edit."
    )
    plan: PlanView | None = Field(None, description="How its model understood the task, once it has run.")
    webhook: Hook | None = None
    recipe_changed: bool = False


class Jobs(Model):
    jobs: list[JobView]


class Runs(Model):
    runs: list[RunView]
    next: str | None


class Output(Model):
    run: RunView
    report: str = Field(description="Markdown.")


class Levers(Model):
    governor: dict[str, bool | int]


class FailedFile(Model):
    file: str
    problem: str


class Recipes(Model):
    recipes: list[RecipeView]
    failed: list[FailedFile]


class EnabledRecipe(OneJob):
    jobs: list[JobView] = Field(description="`job`, and the script that follows it, if the recipe has one.")


class Problem(Model):
    code: Code | Literal["unauthorized"]
    message: str = Field(description="Markdown. It names the cause and the fix.")


class Error(Model):
    error: Problem
