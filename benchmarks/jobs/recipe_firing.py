"""One fire of a bundled recipe, with a stand-in for GitHub."""

from dataclasses import dataclass

from benchmarks.jobs import with_nightbell
from benchmarks.jobs.job import Job
from tests.support.api import deliver
from tests.support.github import TOKEN, stand_in


@dataclass(frozen=True)
class Recipe(Job):
    """Its task is the whole `recipe` command. Its calls are the labels that are set, as `label NAME`."""

    before: tuple[str, ...] = ()  # commands
    pulls: tuple[dict, ...] = ()
    event: dict | None = None  # fires it, in place of `run`
    followers: tuple[str, ...] = ()  # the jobs that run after it

    @property
    def source_text(self):
        issue = self.event["issue"] if self.event else {}
        titles = [pull["title"] for pull in self.pulls]
        return "\n".join([super().source_text, *titles, issue.get("title", ""), issue.get("body", "")])


async def fire(stage, recipe):
    async with stand_in() as github:
        github.pulls = list(recipe.pulls)
        workspace = {"path": str(stage.workspace)}
        if recipe.pulls or recipe.event:
            workspace["env"] = list(github.environment)
        async with with_nightbell.started(
            stage,
            variables=github.environment | {"NO_PROXY": "127.0.0.1"},
            workspaces={with_nightbell.WORKSPACE: workspace},
            secrets={"GITHUB_TOKEN": {"value": TOKEN}},
        ) as bot:
            for command in recipe.before:
                await bot.say(command)
                await with_nightbell.comes_to_rest(bot, stage.cap)
            # gh finds the stand-in through a proxy of its own.
            made = await bot.say(stage.site.fill_in(recipe.task) + " net=on" * ("env" in workspace))
            start = deliver(made["webhook"], recipe.event) if recipe.event else bot.say(f"run {recipe.name}")
            outcome = await with_nightbell.outcome_of(bot, [recipe.name, *recipe.followers], start, stage.cap)
    return outcome, [f"label {label}" for *_, body in github.writes for label in body.get("labels", ())]
