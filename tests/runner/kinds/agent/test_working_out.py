"""What code works out for the model, on a scripted server that enforces schemas."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from runner.kinds.agent.guide.facts.dating import period_in
from runner.spec import Outcome, Plan
from tests.runner.kinds.agent.test_guide import home, planned, steps
from tests.support.programs import require
from tests.support.scripted_model import call, in_form, say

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
        ("tell what is overdue, or due in the next 7 days", "overdue"),
        ("tell who has not paid in the last 30 days", "days"),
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


@pytest.fixture
def set_day(monkeypatch):
    def to(*day):
        class Then(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime(*day, 3, 7, tzinfo=tz)

        monkeypatch.setattr("runner.kinds.agent.prompt.datetime", Then)

    return to


@pytest.mark.parametrize(
    ("today", "period", "entry", "shown"),
    [
        ((2030, 12, 30), "next 7 days", "- Jan 3: tax", "Jan 3 (in 4 days)"),
        ((2031, 1, 2), "last 7 days", "- Dec 30: tax", "Dec 30 (3 days ago)"),
        ((2030, 12, 30), "next 7 days", "- Ann, born 1990-01-03", "Ann"),
        ((2030, 6, 1), "next 7 days", "- Otters, until 2030-09-20", "Otters"),
        ((2030, 6, 1), "next 7 days", "- tax, noted 2030-02-20\n  due 2030-06-03", "tax"),
        ((2030, 6, 1), "next 7 days", "- tax, noted 2030-02-20, due 03/06/2030", "tax"),
        ((2030, 6, 1), "next 7 days", "- Fair on Monday | https://a.example/1 | 2030-05-25", "Fair"),
    ],
)
async def test_a_cut_to_a_period_keeps_what_may_lie_in_it(job, home, set_day, today, period, entry, shown):
    set_day(*today)
    (home / "due.md").write_text(f"{entry}\n- 2030-03-15: bygone\n")
    await job.run(task="What is on? due.md", tz="UTC", plan=planned(period=period))
    assert (shown in job.last.text, "bygone" in job.last.text) == (True, False)


async def test_a_condition_that_held_is_not_decided_again_after_a_crash(job, model, site, set_day):
    site.pages |= {"/cert": "It ends on 2030-06-18.", "/renew": "ok"}
    cert, renew = site.url("/cert"), site.url("/renew")
    model.script(in_form(values=[{"name": "days left", "value": 17}]))
    plan = planned(
        sources=(cert,), calls=(renew,), condition="Is it within 20 days?", period="days", tells=False
    )
    fire = {"task": f"{cert} {renew}", "plan": plan}
    set_day(2030, 6, 1)
    await job.run(**fire)
    lines = job.journal.read_bytes().splitlines(keepends=True)
    replied = next(n for n, line in enumerate(lines) if json.loads(line)["type"] == "reply")
    job.journal.write_bytes(b"".join(lines[:replied]))
    set_day(2030, 6, 5)
    ending = await job.go_on("retry", **fire)
    assert (f"Called `{renew}`" in ending.report, site.visits, len(model.requests)) == (
        True,
        ["/cert", "/renew"],
        1,
    )


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        (["- 5 Jan dentist", "- 9 Jan choir"], None),
        (["- bug #12", "- bug #40"], None),
        (["- flour 2 kg", "- salt 300 g"], None),
        (["- tea $5", "- jam €7"], None),
        (["- hall 40%", "- den 55%"], None),
        (["- tea $12", "- refund -$5"], "7"),
        (["- 5 Jan tea 2.50", "- 9 Jan jam 4"], "6.5"),
        (['- "tea" 3', '- "tea" 3'], "6"),
    ],
)
async def test_only_amounts_of_one_kind_are_added_up(job, model, home, lines, total):
    (home / "l.md").write_text("\n".join([*lines, "- other"]))
    model.script(in_form(**{line.replace('"', " "): "yes" for line in lines}, **{"- other": "no"}))
    await job.run(task="Count l.md", plan=planned(counts=True))
    assert "They are 2." + f" Their amounts add up to {total}." * bool(total) + "\n" in job.last.text


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ("tea;3\njam;4\nTotal;7", "spent = 7"),
        ("Esso;3\nShell;4\nTotal;5", "spent = 12"),
        ("tea;1,25\njam;2.50", "more than numbers"),
        ("tea;$3\njam;€4", "more than numbers"),
    ],
)
async def test_a_sum_of_a_column_is_true_or_refused(job, model, home, rows, shown):
    (home / "a.csv").write_text(f"item;cost\n{rows}\n")
    model.script(in_form(sql="SELECT sum(cost) AS spent FROM data"))
    await job.run(task="Add up a.csv", plan=planned(counts=True))
    assert shown in model.requests[1].text


async def test_odd_names_do_not_shift_the_table_of_files(job, model, home):
    require("bwrap")
    (home / "v1.2").mkdir()
    for name in ("a\tb.pdf", "c\nd.pdf", '"e.pdf', "-f.pdf", "v1.2/README"):
        (home / name).write_text("xy")
    sql = "SELECT sum('pdf' = extension) AS pdfs, count(extension) AS typed, sum(bytes) AS size FROM data"
    model.script(in_form(look_at="the list of files"), in_form(sql=sql))
    await job.run(task="How many PDFs are there?", plan=planned(needs="facts", counts=True))
    assert "pdfs = 4, typed = 4, size = 10" in job.last.text


async def test_a_report_may_start_with_not_enough(job, model, site):
    site.pages["/rain"] = "It stayed dry."
    model.script("Not enough rain fell.")
    ending = await job.run(task=site.url("/rain"), plan=planned(sources=(site.url("/rain"),)))
    assert (ending.report, ending.unverified) == ("Not enough rain fell.", ())


async def test_a_report_is_not_lost_to_the_budget_for_that_question(job, model, site):
    site.pages["/pool"], job.options["budget"] = "The pool is shut.", 1000
    model.script(replace(say("It is not open."), tokens=(900, 50)))
    ending = await job.run(task=site.url("/pool"), plan=planned(sources=(site.url("/pool"),), needs="facts"))
    assert (ending.outcome, ending.report, len(model.requests)) == (Outcome.OK, "It is not open.", 1)


@pytest.mark.parametrize(
    ("mine", "theirs", "shown"),
    [
        (
            "Mill 07:35\nPark 07:52\nQuay 08:10\n",
            "# Bus\n- Mill 07:35\n- Park 07:58\n- Quay 08:10\n",
            "a.txt:\nPark 07:52\n",
        ),
        ("- tea\n- ink\n- salt\n- \n", "- tea\n- ink\n- oil\n", "a.txt:\nsalt\n"),
        ("198.51.100.4\n", "home IN A 198.51.100.41\n", "198.51.100.4 is nowhere in b.txt."),
        ('{"free": ["Mon", "Thu", "Sat"]}', '{"free": ["Tue", "Thu", "Sun"]}', "in common: Thu\n"),
    ],
)
async def test_lists_are_compared_whatever_their_form(job, model, home, mine, theirs, shown):
    (home / "b.txt").write_text(theirs)
    (home / "a.txt").write_text(mine)
    model.default = "They differ."
    await job.run(task="Compare a.txt and b.txt", plan=planned(compares=True))
    assert shown.replace("a.txt:", "but not in b.txt:") in job.last.text


async def test_the_lines_of_a_long_page_are_not_counted_in_place_of_reading_it(job, model, home):
    walks = (f"## Walk {number}\n\nIt starts at the ford, and is long." for number in range(900))
    (home / "walks.md").write_text("\n\n".join([*walks, "## Otter Gill\n\nIt is 14.2 km."]))
    model.script(in_form(word="ALL"), "It is 14.2 km.")
    await job.run(task="How long is Otter Gill? walks.md", plan=planned(counts=True))
    assert ("It is 14.2 km.\n</data>" in job.last.text, "lines in all" in job.last.text) == (True, False)


async def test_saying_that_the_task_is_done_is_no_answer(job, model, home):
    (home / "yarn.txt").write_text("teal is low")
    done = "The task is complete. No further action is needed."
    model.script(done, in_form(step={"report": done}))
    ending = await job.run(task="What is low? yarn.txt", plan=planned(needs="facts"))
    assert (ending.outcome, "gave no answer" in ending.reason) == (Outcome.ERROR, True)


async def test_a_count_that_code_made_is_confirmed(job, model, home):
    calls = ["Vet, missed", "Mum, answered", "Garage, missed", "School, missed", "Bank, answered"]
    (home / "calls.txt").write_text("\n".join(calls))
    model.script(
        in_form(**{each: "yes" if "missed" in each else "no" for each in calls}), "There are 3 missed calls."
    )
    ending = await job.run(task="Count the missed calls in calls.txt", plan=planned(counts=True))
    assert (ending.report, ending.unverified) == ("There are 3 missed calls.", ())


async def test_two_lists_of_quantities_are_matched_by_name(job, model, home):
    (home / "a.txt").write_text("30 x board\n8 x fence post\n24 x joist hanger\n")
    (home / "b.txt").write_text("1. Fence post, came: 8\n2. Joist hanger, came: 18\n3. Board, came: 30\n")
    model.script("6 hangers are short.")
    ending = await job.run(task="Compare a.txt and b.txt", plan=planned(compares=True))
    assert ("24 x joist hanger: b.txt has 6 less\n</data>" in job.last.text, ending.unverified) == (True, ())


async def test_a_note_on_one_source_that_speaks_of_the_other_is_dropped(job, model, home):
    (home / "a.txt").write_text("The home record is at the old address. " * 9)
    (home / "b.txt").write_text("The new address.")
    model.script("It matches b.txt.", "They differ.")
    await job.run(task="Compare a.txt and b.txt", plan=planned(compares=True))
    assert ("It matches" in job.last.text, "old address" in job.last.text) == (False, True)


async def test_a_stray_line_is_not_counted_with_the_headings_that_the_task_names(job, model, home):
    (home / "wg.conf").write_text("[Interface]\n" + "[Peer]\n" * 4)
    model.script(in_form(**{"[Interface]": "yes", "[Peer]": "yes"}), "There are 4.")
    await job.run(task="How many peers are in wg.conf?", plan=planned(counts=True))
    assert "They are 4." in job.last.text


@pytest.mark.parametrize(("again", "outcome"), [("reminder", Outcome.OK), ("action", Outcome.ERROR)])
async def test_a_reminder_is_no_action(job, model, again, outcome):
    model.script(in_form(needs="action"), in_form(needs=again), "Time to descale it.")
    assert (await job.run(task="Descale the kettle")).outcome is outcome


async def test_quantities_in_different_units_are_not_subtracted(job, model, home):
    (home / "a.txt").write_text("mail 512 MB\nwiki 300 MB\nchat 100 MB\n")
    (home / "b.txt").write_text("mail 2 GB\nwiki 1 GB\nchat 3 GB\n")
    model.script(in_form(values=[]), "They differ.")
    await job.run(task="Compare a.txt and b.txt", plan=planned(compares=True))
    assert ("mail 2 GB" in job.last.text, "Compared by code" in job.last.text) == (True, False)


@pytest.mark.parametrize(("task", "count"), [("How many saws?", 3), ("How many saws and planes?", 4)])
async def test_a_stray_line_from_another_section_is_not_counted(job, model, home, task, count):
    (home / "shed.md").write_text("# Shed\n## Planes\n- Jack\n- Block\n## Saws\n- Bow\n- Fret\n- Rip\n")
    picks = {"- Jack": "yes", "- Block": "no", "- Bow": "yes", "- Fret": "yes", "- Rip": "yes"}
    model.script(in_form(**picks), f"You have {count}.")
    await job.run(task=f"{task} shed.md", plan=planned(counts=True))
    assert f"They are {count}." in job.last.text


async def test_a_short_table_whose_queries_fail_is_read_as_it_is_under_a_warning(job, model, home):
    (home / "fuel.csv").write_text("shop,price\nA,1.72\nB,1.65\n")
    model.script(*[in_form(sql="SELECT cost FROM data")] * 2, "B asks 1.65.")
    ending = await job.run(task="What does B ask? fuel.csv", plan=planned())
    assert (ending.report, bool(ending.unverified), job.last.tools) == ("B asks 1.65.", True, [])


@pytest.mark.parametrize(
    ("task", "read"),
    [
        ("What does the Rota say?", ["rota.csv"]),
        ("Sum up the shed and the loft", ["loft.md", "shed.txt"]),
        ("Who mentions the shed?", []),
        ("Which files mention the rota?", []),
        ("What is on the rotary line?", []),
    ],
)
async def test_a_table_or_several_notes_may_be_named_without_their_endings(job, model, home, task, read):
    for name in ("rota.csv", "loft.md", "shed.txt"):
        (home / name).write_text(f"Inside {name}")
    await job.run(task=task, plan=planned(needs="facts"))
    assert re.findall(r"Inside (\S+)", model.requests[0].text) == read


async def test_a_single_line_that_code_has_found_gets_no_second_opinion(job, model, home):
    (home / "a.txt").write_text("fig: ripe\npear: hard\n")
    model.script(in_form(look_at="a search in the files"), in_form(word="ripe"), "The fig.")
    ending = await job.run(task="Which is ripe?", plan=planned(needs="facts", selects=True))
    assert (ending.report, len(model.requests)) == ("The fig.", 3)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "02:00 Ebb\n07:07 Flood\n04:07-05:00 Slack",
            "02:00 Ebb (already past)\n07:07 Flood (later, in 240 minutes)\n04:07-05:00 Slack (next, in 60 minutes)",
        ),
        ("2:00 Ebb\n7:07 Flood", "2:00 Ebb\n7:07 Flood\n<"),
        ("Mon 02:00 Ebb\nTue 07:07 Flood", "Mon 02:00 Ebb\nTue 07:07 Flood\n<"),
    ],
)
async def test_code_says_which_time_of_the_day_is_next(job, model, home, text, shown):
    (home / "tides.txt").write_text(text)
    await job.run(task="What is next in tides.txt?", plan=planned(period=period_in("tell the next tide")))
    assert shown in model.requests[0].text
