"""Edits that the model chooses and code makes, on a scripted server that enforces schemas."""

import pytest

from runner.spec import Outcome
from tests.runner.kinds.agent.test_guide import home, planned, steps
from tests.support.scripted_model import call, in_form

__all__ = ["home"]
pytestmark = pytest.mark.usefixtures("at_night")


@pytest.fixture(autouse=True)
def enforcing(model):
    model.enforces_schema = True


@pytest.mark.parametrize(("besides", "needs"), [("nothing", "facts"), ("more", "action")])
async def test_a_step_after_an_edit_may_only_say_what_the_edit_does(job, model, home, besides, needs):
    (home / "a.ini").write_text("theme = light\n")
    said = steps("read a.ini", "modify a.ini", "trigger the dark theme")
    model.script(said, in_form(step="outside"), in_form(besides=besides), in_form(do="change"))
    assert (await job.run(task="Open a.ini, and make it dark")).plan.needs == needs


async def test_a_task_of_one_clause_asks_for_no_more_than_its_edit(job, model, home):
    (home / "a.ini").write_text("theme = light\n")
    said = steps("read a.ini", "modify a.ini", "trigger a rebuild")
    model.script(said, in_form(step="command"), in_form(do="change"))
    assert not (await job.run(task="Make a.ini dark")).plan.open


async def test_a_line_is_added_after_the_one_that_the_model_names(job, model, home):
    (home / "l.md").write_text("# Fruit\n- fig\n# Tools\nsaw\n")
    model.script(in_form(new_text="pear", place="elsewhere"), in_form(after="# Fruit"))
    await job.run(task="Add pear to the fruit in l.md", plan=planned(changes=("l.md",), edit="add"))
    assert (home / "l.md").read_text() == "# Fruit\n- pear\n- fig\n# Tools\nsaw\n"


async def test_braces_that_the_model_drops_are_kept(job, model, home):
    (home / "a.json").write_text(old := '{"on": true, "n": 1}')
    model.script(in_form(lines=[{"old": old, "new": '"on": false, "n": 1"'}]))
    await job.run(task="Turn a.json off", plan=planned(changes=("a.json",), edit="change"))
    assert (home / "a.json").read_text() == '{"on": false, "n": 1}'


async def test_a_change_after_a_fumbled_edit_is_flagged_and_cannot_break_json(job, model, home):
    (home / "a.json").write_text(old := '{"on": true}')
    writes = (call("write_file", path="a.json", content=each) for each in ('{"on": false}"', '{"on": false}'))
    model.script(in_form(lines=[{"old": old, "new": "{on: false"}]), *writes, "It is off.")
    ending = await job.run(task="Turn a.json off", plan=planned(changes=("a.json",), edit="change"))
    assert "no longer be valid JSON" in job.last.results[0]
    assert ending.unverified == ("It had trouble with a.json, so look at the change.",)


async def test_lines_for_a_new_file_are_picked_one_by_one_and_copied_exactly(job, model, home):
    (home / "all.md").write_text("- [x] ink\n- [ ] tea\n- [ ] jam\n- [x] oil\n")
    picks = {"- [x] ink": "no", "- [ ] tea": "yes", "- [ ] jam": "yes", "- [x] oil": "no"}
    model.script("```\n- [ ] jam\n- [ ] ink\n```", in_form(**picks))
    await job.run(task="Put what is open in all.md into open.md", plan=planned(changes=("open.md",)))
    assert (home / "open.md").read_text() == "- [ ] tea\n- [ ] jam\n"


async def test_an_edit_that_code_has_worded_is_a_plain_ok(job, model, home):
    (home / "kiln.ini").write_text("[firing]\ntop = 1220\nhold_minutes = 15\n\n[cooling]\nopen = 90\n")
    model.script(in_form(lines=[{"old": "hold_minutes = 15", "new": "hold_minutes = 25"}]))
    ending = await job.run(
        task="In kiln.ini the hold time should be 25 minutes now. Please update it.",
        plan=planned(changes=("kiln.ini",), edit="change"),
    )
    assert ending.unverified == ()


@pytest.mark.parametrize(
    ("name", "before", "place", "new", "after"),
    [
        ("a.ini", "[web]\non = 1\n", "end", "[db]\non = 1", "[web]\non = 1\n[db]\non = 1\n"),
        ("a.md", "## Mon\n- ran\n", "end", "## Tue\n- ran", "## Mon\n- ran\n## Tue\n- ran\n"),
        ("a.md", "# A\n- b\n- c\n", "end", "# A\n- b\n- c\n- d", "# A\n- b\n- c\n- d\n"),
        ("a.csv", "item,cost\ntea,3\n", "top", "jam,4", "item,cost\njam,4\ntea,3\n"),
        ("a.md", "---\nx: y\n---\ntea\n", "top", "jam", "---\nx: y\n---\njam\ntea\n"),
        ("a.jsonl", '{"n": 1}\n', "end", '{"n": 2}', '{"n": 1}\n{"n": 2}\n'),
    ],
)
async def test_what_is_added_is_whole_and_in_its_place(job, model, home, name, before, place, new, after):
    (home / name).write_text(before)
    model.script(in_form(new_text=new, place=place))
    await job.run(task=f"Add to {name}", plan=planned(changes=(name,), edit="add"))
    assert (home / name).read_text() == after


@pytest.mark.parametrize(
    ("name", "old", "new"), [("a.csv", "tea,5,", "tea,5,paid"), ("a.md", "{name}", "Ann")]
)
async def test_a_changed_line_gets_no_marks_that_it_is_meant_to_lose(job, model, home, name, old, new):
    (home / name).write_text(f"top\n{old}\n")
    model.script(in_form(lines=[{"old": old, "new": new}]))
    await job.run(task=f"Fill in {name}", plan=planned(changes=(name,), edit="change"))
    assert (home / name).read_text() == f"top\n{new}\n"


async def test_a_deed_outside_is_not_taken_for_a_vague_edit(job, model, home):
    (home / "caption.txt").write_text("Buns are back.")
    plan = steps("read caption.txt", "modify caption.txt", "trigger a post")
    model.script(plan, in_form(step="outside"), in_form(do="other"))
    ending = await job.run(task="Post caption.txt online")
    assert (ending.outcome, (home / "caption.txt").read_text()) == (Outcome.ERROR, "Buns are back.")


@pytest.mark.parametrize(
    ("name", "before", "old", "new", "after"),
    [
        ("a.ini", "[a]\nn = 1\n[b]\nn = 1\n", "n = 1 (under [b])", "n = 2", "[a]\nn = 1\n[b]\nn = 2\n"),
        (
            "a.yml",
            "a:\n  n: 1\nb:\n  n: 1\n",
            "  n: 1 (under a)",
            "n: 2 (under a)",
            "a:\n  n: 2\nb:\n  n: 1\n",
        ),
        (
            "a.json",
            '[\n{\n"n": 1,\n"id": "x"\n},\n{\n"n": 1,\n"id": "y"\n}\n]',
            '"n": 1, (under id: y)',
            '"n": 2',
            '[\n{\n"n": 1,\n"id": "x"\n},\n{\n"n": 2,\n"id": "y"\n}\n]',
        ),
    ],
)
async def test_a_repeated_line_is_known_by_what_it_belongs_to(
    job, model, home, name, before, old, new, after
):
    (home / name).write_text(before)
    model.script(in_form(lines=[{"old": old, "new": new}]))
    ending = await job.run(task=f"Raise one in {name}", plan=planned(changes=(name,), edit="change"))
    assert ((home / name).read_text(), ending.unverified) == (after, ())


async def test_a_step_that_is_said_over_and_over_counts_once(job, model, home):
    (home / "a.ini").write_text("theme = light\n")
    model.script(steps("read a.ini", *["modify a.ini"] * 6), in_form(do="change"))
    assert not (await job.run(task="Make a.ini dark")).plan.open


@pytest.mark.parametrize(
    ("name", "before", "head", "line"),
    [
        ("a.ini", "[web]\nn = 1\n", "[web]", "n = 1"),
        ("a.yml", "web:\n  n: 1\n", "web:", "  n: 1"),
        ("a.ini", "[w]\nn = 1\n", "[w]", "n = 1"),
        ("a.yml", "web:\n\n  n: 1\n", "web:", "  n: 1"),
    ],
)
async def test_a_setting_is_not_written_on_its_heading(job, model, home, name, before, head, line):
    (home / name).write_text(before)
    wrong, right = {"old": head, "new": f"{head} n 2"}, {"old": line, "new": line.replace("1", "2")}
    model.script(in_form(lines=[wrong]), in_form(lines=[right]))
    ending = await job.run(task=f"Raise web in {name}", plan=planned(changes=(name,), edit="change"))
    assert ((home / name).read_text(), ending.unverified) == (before.replace("1", "2"), ())
    assert head not in job.last.schema["properties"]["lines"]["items"]["properties"]["old"]["enum"]


@pytest.mark.parametrize(("row", "is_added"), [("May;4,5", True), ("May", False), ("May;4;5", False)])
async def test_a_row_that_does_not_fit_its_table_is_not_added(job, model, home, row, is_added):
    (home / "rain.csv").write_text("month;mm\nApril;3,5\n")
    model.script(in_form(new_text=row, place="end"))
    await job.run(task="Add May to rain.csv", plan=planned(changes=("rain.csv",), edit="add"))
    assert ("May" in (home / "rain.csv").read_text()) is is_added


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("a,b\nx,1\n", {"x,1": "x,1\ny,2"}, "a,b\nx,1\ny,2\n"),
        ("a,b\nx,1\n", {"a,b": "a,b,c", "x,1": "x,1,2"}, "a,b,c\nx,1,2\n"),
        ('a,b\nx,"one\ntwo"\n', {'two"': 'three"'}, 'a,b\nx,"one\nthree"\n'),
        ("a,b\nx\n", {"x": "y"}, "a,b\ny\n"),
        ("a,b\nx,1\n", {"a,b": "a,c", "x,1": "x"}, None),
        ("a,b\nx,1\n", {"a,b": "a,b,c"}, None),
        ("a,b\nx,1\ny,2\n", {"x,1": 'x,"1'}, None),
        ("a,b\nx,1\n", {"x,1": "x\r1"}, None),
        ("\na;b\nx;1\n", {"x;1": "x"}, None),
        ("a, or b\tc\nx\t1\n", {"x\t1": "x 1"}, None),
    ],
)
async def test_a_table_that_was_even_stays_so(job, model, home, before, changes, after):
    (home / "t.csv").write_text(before)
    model.script(in_form(lines=[{"old": old, "new": new} for old, new in changes.items()]))
    ending = await job.run(task="Mend t.csv", plan=planned(changes=("t.csv",), edit="change"))
    assert (home / "t.csv").read_text() == (after or before)
    assert (ending.outcome is Outcome.OK and not ending.unverified) is bool(after)


@pytest.mark.parametrize(
    ("line", "old", "new", "written"),
    [
        ("n = 1", "n = 1 (under [b])", "n = 2 (under review)", "n = 2 (under review)"),
        ("n = 1", "n = 1 (under [b])", "n = 2 (under b)", "n = 2"),
        ("n = 1 (under 5)", "n = 1 (under 5) (under [b])", "n = 2 (under 5) (under [b])", "n = 2 (under 5)"),
        ("n = 1 (under 5)", "n = 1 (under 5) (under [b])", "n = 2 (under 5)", "n = 2 (under 5)"),
        ("n = 1", "m = 1", "m = 2 (under [b])", "m = 2"),
    ],
)
async def test_a_lines_name_is_kept_out_of_the_file_and_its_text_is_not(
    job, model, home, line, old, new, written
):
    (home / "a.ini").write_text(f"[a]\n{line}\n[b]\n{line}\nm = 1\n")
    model.script(in_form(lines=[{"old": old, "new": new}]))
    task = "Raise it under b in a.ini, or say that it is under review"
    await job.run(task=task, plan=planned(changes=("a.ini",), edit="change"))
    assert written in (home / "a.ini").read_text().splitlines()


async def test_a_line_is_not_named_after_a_block_that_has_ended(job, model, home):
    text = "web:\n  cache:\n    size: 5\n  port: 1\ndb:\n  port: 1\n"
    (home / "a.yml").write_text(text)
    model.script(in_form(lines=[{"old": "  port: 1 (under web)", "new": "port: 2"}]))
    await job.run(task="Raise web's port in a.yml", plan=planned(changes=("a.yml",), edit="change"))
    assert (home / "a.yml").read_text() == text.replace("1", "2", 1)
