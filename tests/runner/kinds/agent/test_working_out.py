"""What code works out for the model, on a scripted server that enforces schemas."""

from datetime import UTC, datetime, timedelta

import pytest

from runner.kinds.agent.guide.facts.dating import period_in
from runner.spec import Outcome, Plan
from tests.runner.kinds.agent.test_guide import home, planned, steps
from tests.support.programs import require
from tests.support.scripted_model import call, in_form

__all__ = ["home"]
pytestmark = pytest.mark.usefixtures("at_night")


@pytest.fixture(autouse=True)
def enforcing(model):
    model.enforces_schema = True


async def test_code_counts_and_adds_up_the_lines_that_the_model_picks(job, model, home):
    (home / "spent.md").write_text("# Spent\n- 3/1 tea 1,25\n- 4/1 rent 700\n- 5/1 tea 2,50\n")
    model.script(
        in_form(**{"- 3/1 tea 1,25": "yes", "- 4/1 rent 700": "no", "- 5/1 tea 2,50": "yes"}),
        "Tea cost 3.75.",
    )
    ending = await job.run(task="What did tea cost? spent.md", plan=planned(counts=True))
    assert ("They are 2. Their amounts add up to 3.75." in job.last.text, ending.unverified) == (True, ())


async def test_the_table_of_a_page_is_ranked_by_a_query(job, model, home):
    (home / "fuel.md").write_text("Prices\n\n| Shop | Per litre |\n|---|---|\n| A | 1.72 |\n| B | 1.659 |\n")
    query = in_form(sql="SELECT shop FROM data ORDER BY per_litre LIMIT 1")
    model.script(steps("read fuel.md", "tell the cheapest"), in_form(answer="READ"), query, "B.")
    await job.run(task="Where is it cheapest? fuel.md")
    assert "shop = B" in job.last.text


async def test_the_files_of_a_folder_are_a_table(job, model, home):
    require("bwrap")
    for name in ("In box/a.pdf", "In box/b c.PDF", "In box/d.txt", "In box/.e.pdf", "out/f.pdf"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("x")
    query = in_form(sql="SELECT count(*) AS pdfs FROM data WHERE extension = 'pdf'")
    model.script(in_form(look_at="the list of files"), query, "There are 2.")
    ending = await job.run(task="How many PDFs has my in box?", plan=planned(needs="facts", counts=True))
    assert ("pdfs = 2" in job.last.text, "f.pdf" in job.last.text, ending.unverified) == (True, False, ())


@pytest.mark.parametrize(("unit", "number", "count"), [("commits", 2, 2), ("years", 50, 3)])
async def test_authors_are_ranked_over_the_commits_that_are_shown(job, model, home, unit, number, count):
    require("bwrap")
    commit = "git commit -q --allow-empty -m x --author 'Ann Lee <a@example.org>'"
    model.script(call("shell", command=f"git init -q . && for n in 1 2 3; do {commit}; done"))
    await job.run(plan=Plan())
    model.script(in_form(look_at="git commits"), in_form(unit=unit, number=number), "Ann Lee.")
    await job.run(task="Who did most?", fire_id="fire2", plan=planned(needs="facts", counts=True))
    assert f"The most active is Ann Lee with {count}" in job.last.text


async def test_a_list_is_cut_to_the_period_and_its_dates_are_explained(job, model, home):
    days = {
        name: f"{datetime.now(UTC) + timedelta(days=n):%Y-%m-%d}"
        for name, n in {"old": -4, "tax": 3, "far": 19}.items()
    }
    (home / "due.md").write_text(
        "".join(f"- {day}: {name}\n" for name, day in days.items()) + "- some day: loft\n"
    )
    await job.run(task="What is due? due.md", tz="UTC", plan=planned(period="next 7 days"))
    assert f"due.md:\n- {days['tax']} (in 3 days): tax\n- some day: loft\nAll other" in job.last.text


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("tell posts of the last 24 hours", "last 24 hours"),
        ("compare the last 7 days with the past 30 days", "days"),
        ("tell the gist", ""),
    ],
)
def test_only_a_single_span_bounds_a_task(words, period):
    assert period_in(words) == period


async def test_an_answer_from_what_the_model_had_found_too_little_is_flagged(job, model, site):
    site.pages["/usage"] = "Please sign in."
    model.script("NOT ENOUGH", "There is plenty left.")
    ending = await job.run(task=site.url("/usage"), plan=planned(sources=(site.url("/usage"),)))
    assert (ending.outcome, ending.unverified) == (Outcome.OK, ("What it read may not answer this.",))


async def test_it_is_not_flagged_once_the_model_has_read_on(job, model, site):
    site.pages |= {"/usage": "See /more.", "/more": "Plenty is left."}
    model.script("NOT ENOUGH", call("fetch", url=site.url("/more")), "There is plenty left.")
    ending = await job.run(task=site.url("/usage"), plan=planned(sources=(site.url("/usage"),)))
    assert (ending.report, ending.unverified) == ("There is plenty left.", ())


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


async def test_of_a_long_text_the_model_gets_what_bears_on_the_task(job, model, home):
    filler = [f"Part {n} says much about the weather and the walls of the hall." for n in range(9000)]
    (home / "faq.md").write_text(
        "\n".join([*filler[:5000], "## Notice period", "It is 45 days.", *filler[5000:]])
    )
    await job.run(task="What is the notice period? faq.md", plan=planned())
    assert ("## Notice period\nIt is 45 days." in job.last.text, len(model.requests)) == (True, 1)


@pytest.mark.parametrize(("reply", "flagged"), [("answers", False), ("information is missing", True)])
async def test_a_report_that_found_nothing_is_no_plain_ok(job, model, site, reply, flagged):
    site.pages["/pool"] = "The pool opens at seven."
    model.script("The sauna is not listed.", in_form(reply=reply))
    ending = await job.run(task=site.url("/pool"), plan=planned(sources=(site.url("/pool"),), needs="facts"))
    assert (ending.report, bool(ending.unverified)) == ("The sauna is not listed.", flagged)


async def test_a_file_that_was_written_is_no_command_that_was_run(job, model, home):
    model.script(call("write_file", path="printer", content="x"), "It is printing.", "It is printing.")
    ending = await job.run(task="Print it", plan=Plan(guided=True, needs="command"))
    assert ending.unverified == ("It only wrote things down.",)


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


async def test_times_get_their_part_of_the_day_if_the_task_names_one(job, model, home):
    (home / "day.md").write_text("- 09:30 Dentist\n- 19:00–20:30 Choir\n")
    await job.run(
        task="Is the evening free? day.md", plan=planned(period=period_in("tell if the evening is free"))
    )
    assert "Dentist (in the morning)\n- 19:00–20:30 Choir (in the evening)" in job.last.text


@pytest.mark.parametrize(("second", "unverified"), [("At 18:35.", ()), ("At 14:40.", ("14:40",))])
async def test_an_unconfirmed_report_is_asked_for_once_more_from_the_data(
    job, model, site, second, unverified
):
    site.pages["/ferry"] = "It leaves at 18:35."
    model.script("At 14:35.", second)
    ending = await job.run(task=site.url("/ferry"), plan=planned(sources=(site.url("/ferry"),)))
    assert (ending.report, ending.unverified, len(model.requests)) == (second, unverified, 2)
    assert ("It is not 14:35." in job.last.text, job.last.schema) == (True, None)
