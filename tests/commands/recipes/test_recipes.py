"""The catalogue, and enabling from it."""

import subprocess
from pathlib import Path

import pytest

from commands.recipes.catalogue import BUNDLED
from tests.support.api import workspaces_config
from tests.support.world import DAY, GUEST

OWN = """
summary = "Greets."
when = "daily 09:00"
task = "Greet ${who} ${times} times."

[fields]
who = { about = "whom to greet", example = "Ada" }
times = { type = "number", about = "how often", default = 2 }

[options]
cmd = 'printf %s "$who"'
steps = "${times}"
"""


@pytest.fixture
async def folder(world, tmp_path):
    folder = tmp_path / "recipes"
    folder.mkdir()
    (folder / "greet.toml").write_text(OWN)
    await world.restart(recipes_dir=folder, runner=workspaces_config(world, app=tmp_path))
    return folder


@pytest.fixture(autouse=True)
def _programs_are_installed(monkeypatch):
    monkeypatch.setattr("commands.handlers.recipes.shutil.which", lambda program: program != "absent")


async def test_every_listed_command_makes_its_job(world, folder):
    listed = await world.say("recipes")
    commands = [line.split("`")[1] for line in listed.text.splitlines() if line.startswith("`recipe ")]
    assert (len(commands), listed.data["failed"]) == (len(list(BUNDLED.iterdir())) + 1, [])
    for command in commands:
        await world.say(command)
    assert "8 enabled" in (await world.say("recipes")).text
    await world.say("remove greet")
    assert "7 enabled" in (await world.say("recipes")).text


async def test_fields_the_schedule_and_options_can_be_given(world, folder):
    reply = await world.say(
        "Recipe Greet Who=Ada L times=3 when=weekdays 7:00 name=Hi tz=asia/tokyo notify=always"
    )
    job = reply.data["job"]
    assert (job["name"], job["task"], job["when"]) == ("hi", "Greet Ada L 3 times.", "weekdays 07:00")
    assert (job["tz"], job["options"]["steps"], job["options"]["notify"]) == ("Asia/Tokyo", "3", "always")


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("recipe greet times=3", "needs `who` (whom to greet). Try: `recipe greet who=Ada times=3`"),
        ("recipe greet who=A times=many", "Try: `recipe greet who=A times="),
        ("recipe greet whoo=A", "Did you mean `who=`?"),
        ("recipe gret", "Did you mean `recipe greet`?"),
        ("recipe standup-from-git workspace=ap", "workspace=app"),
        ("recipe issue-triage repo=a/..", "OWNER/NAME"),
        ("recipe issue-triage repo=a/b token=OTHER", "has no `OTHER`"),
    ],
)
async def test_a_refusal_names_the_field_and_makes_nothing(world, folder, command, told):
    assert told in await world.refusal(command)
    assert (await world.say("list")).data["jobs"] == []


async def test_a_file_names_its_zone_as_a_command_would(world, folder):
    (folder / "greet.toml").write_text(f'{OWN}tz = "Tokyo"')
    assert (await world.say("recipe greet who=Ada")).data["job"]["tz"] == "Asia/Tokyo"


async def test_a_time_with_two_meanings_is_chosen_and_the_fields_are_kept(world, folder):
    await world.hear('recipe greet when=every day at 5 who="Ada: steps=3"')
    await world.react((await world.delivered())[0], "1️⃣")
    job = (await world.say("show greet")).data["job"]
    assert (job["when"], job["task"]) == ("daily 17:00", "Greet Ada: steps=3 2 times.")


async def test_a_recipe_of_two_jobs_makes_both_or_neither(world, folder):
    await world.restart(max_jobs=1)
    assert "limit" in await world.refusal("recipe issue-triage repo=a/b")
    assert (await world.say("list")).data["jobs"] == []


@pytest.mark.parametrize("who", ["a'; echo b; '", "$(echo b) `echo b`", "${times} \\ *"])
async def test_a_field_is_never_shell_syntax(world, folder, who):
    command = (await world.say(f'recipe greet who="{who}"')).data["job"]["options"]["cmd"]
    assert subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout == who


async def test_a_job_says_that_its_recipe_has_changed_and_stays_as_it_is(world, folder):
    before = (await world.say("recipe greet who=Ada")).data["job"]
    (folder / "greet.toml").write_text(
        f"\ufeff# A comment\n{OWN}".replace("Greets", "Says hello"), newline="\r\n"
    )
    assert "changed" not in (await world.say("show greet")).text
    (folder / "greet.toml").write_text(OWN.replace("Greet $", "Scold $"))
    shown = await world.say("show greet")
    assert "recipe has changed" in shown.text
    assert shown.data["job"] == before
    assert "changed since these were made: greet" in (await world.say("recipes")).text


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("summary =", "summary", "line 2"),
        ('"Greets."', "“Greets.”", "typographic quotes"),
        ("summary", "sumary", "summary: Field required"),
        ("daily 09:00", "seldom", "not a schedule"),
        ("${who} $", "${whom} $", "no field `whom`"),
        ("steps", "stepz", "`stepz` is not an option"),
        ("default = 2", "default = 'x'", "whole number"),
    ],
)
async def test_a_file_that_fails_is_named_and_spares_the_others(world, folder, old, new, problem):
    (folder / "daily-brief.toml").write_text(OWN.replace(old, new))
    listed = await world.say("recipes")
    (failed,) = listed.data["failed"]
    assert problem in failed["problem"]
    assert "daily-brief.toml` did not load" in listed.text
    assert "did not load" in await world.refusal("recipe daily-brief")
    assert (await world.say("recipes", GUEST)).data["failed"] == []
    await world.say("recipe greet who=Ada")


async def test_what_could_not_run_is_refused(world, folder):
    assert "for operators" in await world.refusal("recipe greet who=Ada", GUEST)
    (folder / "greet.toml").write_text(f"needs = ['absent']\n{OWN}")
    assert "needs `absent`" in await world.refusal("recipe greet who=Ada")


async def test_a_question_about_a_triage_report_gives_no_model_the_token(world, folder):
    await world.say("recipe issue-triage repo=a/b")
    await world.say("run issue-triage")
    await world.advance(5)
    (report,) = await world.delivered()
    await world.hear("Why that label?", reply_to=report)
    await world.advance(5)
    script, question = world.executor.specs("issue-triage-post")
    assert (script.options.secrets, script.options.net) == (("GITHUB_TOKEN",), ("api.github.com",))
    assert (question.kind, question.options.secrets, question.options.net) == ("agent", (), False)


async def test_jobs_from_recipes_come_through_an_export_whole(world, folder):
    for command in ("daily-digest", "daily-brief", "issue-triage repo=a/b", "standup-from-git workspace=app"):
        await world.say(f"recipe {command}")

    async def definitions():
        jobs = (await world.say("list")).data["jobs"]
        return [(job["name"], job["when"], job["task"], job["options"]) for job in jobs]

    before, exported = await definitions(), (await world.say("export")).attachment.text
    for name, *_ in before:
        await world.say(f"remove {name}")
    await world.say(f"import:\n{exported}")
    assert await definitions() == before
    assert "rekey issue-triage" in (await world.say("show issue-triage")).text


async def test_the_digest_counts_as_private_and_has_only_the_last_day(world, folder):
    await world.say("script old in 1m: true")
    await world.advance(DAY)
    await world.say("script new in 1m: true")
    await world.say("recipe daily-digest")
    await world.advance(DAY)
    (spec,) = world.executor.specs("daily-digest")
    assert (spec.private, spec.data[0].text) == (True, "new: 1 ok\n  ok: Done.")


async def test_the_manuals_example_is_a_recipe(world, folder):
    manual = (Path(__file__).parents[3] / "docs" / "recipes.md").read_text()
    (folder / "space.toml").write_text(manual.partition("```toml")[2].partition("```")[0])
    assert "backups" in (await world.say("recipe space workspace=app")).data["job"]["task"]
