"""Which entries of a list a task is about."""

from dataclasses import replace

import pytest

from runner.kinds.agent.guide.planning.steps import Steps, without_else
from runner.spec import Outcome, Plan
from tests.support.scripted_model import in_form

YES, NO = in_form(answer="yes"), in_form(answer="no")
SUBS = ["Ines: paid", "Tom: outstanding", "Priya: paid", "Mai: not yet"]


def picking(lines, *chosen):
    return in_form(**{line: "yes" if line.startswith(chosen) else "no" for line in lines})


@pytest.fixture
def home(job, model):
    model.enforces_schema = True
    job.options["workspace"], job.settings["workspaces"] = "home", {"home": job.workspace}
    return job.workspace


@pytest.fixture
def subs(home):
    (home / "subs.txt").write_text("\n".join(SUBS))
    plan = Plan(guided=True, open=False, tells=True, selects=True, files=("subs.txt",))
    return {"task": "Who has not paid? subs.txt", "plan": plan}


async def test_a_report_that_the_lines_bear_out_is_kept(job, model, subs):
    model.script("Tom and Mai.", picking(SUBS, "Tom", "Mai"))
    assert ((await job.run(**subs)).report, len(model.requests)) == ("Tom and Mai.", 2)


@pytest.mark.parametrize("first", ["Only Mai.", "Everyone has."])
async def test_an_entry_that_was_left_out_is_put_in(job, model, subs, first):
    model.script(first, picking(SUBS, "Tom", "Mai"), *[YES] * (1 + ("Mai" not in first)), "Tom and Mai.")
    ending = await job.run(**subs)
    assert (ending.outcome, ending.report, ending.unverified) == (Outcome.OK, "Tom and Mai.", ())
    assert "Priya" not in job.last.text


async def test_one_that_was_taken_along_is_left_out(job, model, subs):
    model.script("Tom, Priya and Mai.", picking(SUBS, "Tom", "Mai"), NO, "Tom and Mai.")
    assert (await job.run(**subs)).report == "Tom and Mai."


async def test_two_answers_outweigh_a_wrong_pick(job, model, subs):
    model.script("Tom and Mai.", picking(SUBS, "Ines", "Tom"), NO, YES)
    assert (await job.run(**subs)).report == "Tom and Mai."


async def test_code_lists_them_if_the_model_leaves_one_out_again(job, model, subs):
    model.script("Only Mai.", picking(SUBS, "Tom", "Mai"), YES, "Only Mai.")
    assert (await job.run(**subs)).report == "Tom: outstanding\nMai: not yet"


@pytest.mark.parametrize(
    ("asked", "selects"),
    [
        ("tell which are free", True),
        ("only if it is vegetarian", True),
        ("tell the gist", False),
        ("tell which is cheapest", False),
        ("only if score < 50", False),
        ("tell who is next", False),
    ],
)
def test_lines_are_not_asked_about_figures_or_places(asked, selects):
    assert Steps(["read a.txt", asked], {}, ["a.txt"]).plan().selects is selects


async def test_a_pick_that_passes_over_the_named_line_removes_no_other(job, model, home):
    hosts = ["ads.example", "puzzles.example", "popups.example"]
    (home / "hosts.txt").write_text("\n".join(hosts) + "\n")
    model.script(picking(hosts, "ads", "popups"))
    model.default = lambda request: YES
    plan = Plan(guided=True, open=False, changes=("hosts.txt",), edit="remove")
    await job.run(task="remove puzzles.example from hosts.txt", plan=plan)
    assert (home / "hosts.txt").read_text() == "ads.example\npopups.example\n"


def test_a_last_condition_with_nothing_to_follow_is_an_else():
    ruled = ["read a.csv", "only if stock is low", "tell which"]
    both = ["read a.csv", "only if stock is low", "only if it is Monday"]
    assert (without_else([*ruled, "only if no need to write"]), without_else(both)) == (ruled, both)


def test_a_bare_update_after_an_edit_is_no_further_deed():
    assert Steps(["modify a.csv", "trigger update"], {}, ["a.csv"]).deeds == []
    assert Steps(["read a.csv", "trigger update"], {}, ["a.csv"]).deeds == ["update"]


async def test_a_change_that_the_steps_do_not_have_must_be_of_a_definite_kind(job, model, home):
    (home / "disks.txt").write_text("media is full")
    plan = in_form(steps=["read disks.txt", "tell what is full"])
    model.script(plan, in_form(answer="WRITE"), in_form(do="other"), "Media is full.")
    assert (await job.run(task="Warn me about disks.txt")).plan.changes == ()


async def test_an_entry_that_the_task_names_counts_as_told(job, model, subs):
    model.script("Yes, Priya has.", picking(SUBS, "Priya"))
    ending = await job.run(**subs | {"task": "Has Priya paid? subs.txt"})
    assert (ending.report, len(model.requests)) == ("Yes, Priya has.", 2)


async def test_a_finding_that_an_entry_is_missing_is_not_replaced_by_entries(job, model, subs):
    plan = replace(subs["plan"], condition="Is Okafor listed?", on="no", quiet=True)
    model.script(in_form(thinking="Hm.", data_says="Nothing.", answer="no"), "No.", "Okafor is missing.")
    ending = await job.run(task="Shout if Okafor is missing from subs.txt", plan=plan)
    assert (ending.report, len(model.requests)) == ("Okafor is missing.", 3)


async def test_a_report_is_not_cut_to_its_quotation_when_no_line_is_picked(job, model, home):
    names = ["Ann", "Bob", "Cyd", "Dov", "Eve", "Fay", "Gus", "Hal"]
    lines, report = [*(f"{name}: owes" for name in names), "Ivo: paid"], ", ".join(names)
    (home / "subs.txt").write_text("\n".join(lines))
    found = in_form(thinking="Hm.", answer="yes", data_says="Ann: owes")
    model.script(found, "Yes.", report, picking(lines), "Ann.")
    plan = Plan(guided=True, open=False, tells=True, selects=True, condition="Does anyone owe?")
    assert (await job.run(task="Say who owes, if anyone. subs.txt", plan=plan)).report == report
