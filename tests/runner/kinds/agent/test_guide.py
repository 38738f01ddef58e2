"""The narrow steps, on a scripted server that enforces schemas."""

import json

import pytest

from runner.journal import tool_calls
from runner.kinds.agent.guide.planning.steps import Steps, without_else
from runner.spec import UNCONFIRMED, Memory, Outcome, Plan
from scheduler.notifications.voice.doubts import doubts
from tests.support.programs import require
from tests.support.scripted_model import call, in_form

YES, NO = in_form(answer="yes"), in_form(answer="no")
ONLY, ALWAYS = in_form(answer="ONLY"), in_form(answer="ALWAYS")
IF_RED = in_form(rule="Is it red? If yes, tell.")
DISKS = json.dumps([{"mount": "/", "used": 41}, {"mount": "/srv", "used": 93}])


@pytest.fixture(autouse=True)
def enforcing(model):
    model.enforces_schema = True


@pytest.fixture
def home(job):
    job.options["workspace"], job.settings["workspaces"] = "home", {"home": job.workspace}
    return job.workspace


def steps(*each):
    return in_form(steps=each)


def planned(**parts):
    return Plan(guided=True, open=False, **{"tells": True, **parts})


def agreeing(answer):
    reasoned = in_form(thinking="Let me see.", answer=answer, data_says="The build is red.")
    return reasoned, f"{answer.capitalize()}, it is so."


async def test_a_source_is_classed_once_and_then_read_before_the_only_request(job, model, site):
    site.pages["/news"], task = "Otters are back.", f"Sum up ({site.url('/news')})."
    model.script(steps("read e.org/news", "tell the gist"), "Otters!", "Otters again!")
    first = await job.run(task=task)
    assert (first.report, first.plan.sources, first.sources) == ("Otters!", *[(site.url("/news"),)] * 2)
    assert "Otters" not in model.requests[0].text
    second = await job.run(task=task, fire_id="fire2", plan=first.plan)
    assert (second.report, second.plan, len(model.requests), len(model.probes)) == (
        "Otters again!",
        None,
        3,
        1,
    )
    assert (job.last.tools, "Otters are back." in job.last.text) == ([], True)


@pytest.mark.parametrize(("answer", "called"), [("yes", True), ("no", False)])
async def test_an_address_for_its_effect_is_called_only_when_the_condition_holds(
    job, model, site, answer, called
):
    site.pages |= {"/ci": "red", "/wake": "ok"}
    plan = steps("read e.org/ci", "only if it is red", "trigger f.org/wake")
    model.script(plan, ONLY, IF_RED, *agreeing(answer))
    ending = await job.run(task=f"If {site.url('/ci')} is red, ping {site.url('/wake')}")
    assert (ending.outcome, ending.silent, site.visits) == (
        Outcome.OK,
        not called,
        ["/ci", *["/wake"] * called],
    )
    assert (ending.plan.calls, ending.sources) == ((site.url("/wake"),), (site.url("/ci"),))


async def test_a_rehearsal_calls_nothing(job, model, site):
    ending = await job.run(
        task="Ping it.", rehearsal=True, plan=planned(calls=(site.url("/wake"),), tells=False)
    )
    assert ("would call" in ending.report, site.visits) == (True, [])


@pytest.mark.parametrize(
    "plan", [steps("tell it"), steps("only if it is Monday", "read e.org/ring"), "I do not follow."], ids=str
)
async def test_an_address_in_doubt_is_not_fetched_ahead(job, model, site, plan):
    model.script(plan)
    model.default = lambda request: ALWAYS if request.schema else call("ask", question="Shall I?")
    ending = await job.run(task=f"On Mondays: {site.url('/ring')}")
    assert (ending.outcome, ending.plan.unclear, site.visits) == (
        Outcome.NEEDS_HUMAN,
        (site.url("/ring"),),
        [],
    )


async def test_reading_ahead_keeps_to_the_host_rules(job, model, site):
    site.pages["/news"] = "Private."
    ending = await job.run(task=site.url("/news"), operator=False, plan=planned(sources=(site.url("/news"),)))
    assert (ending.source_down, site.visits, model.requests) == (True, [], [])


async def test_a_missing_file_fails_without_a_report_being_asked_for(job, model, home):
    model.script(steps("read minutes.md", "tell the gist"))
    ending = await job.run(task="Sum up minutes.md")
    assert (ending.source_down, "minutes.md" in ending.reason, len(model.requests)) == (True, True, 1)


@pytest.mark.parametrize(("limit", "silent"), [(90, False), (95, True)])
async def test_code_compares_the_figures(job, model, site, limit, silent):
    site.pages["/disks"] = DISKS
    model.script(
        in_form(values=[{"name": "/", "value": 41}, {"name": "/srv", "value": 93}]), "/srv is at 93."
    )
    plan = planned(sources=(site.url("/disks"),), condition=f"Is any disk over {limit}% full?", quiet=True)
    ending = await job.run(task=site.url("/disks"), plan=plan)
    assert (ending.outcome, ending.silent, ending.unverified) == (Outcome.OK, silent, ())


async def test_a_figure_that_the_model_left_out_breaks_the_silence(job, model, site):
    site.pages["/disks"] = DISKS
    model.script(in_form(values=[{"name": "/", "value": 41}] * 2))
    ending = await job.run(
        task=site.url("/disks"),
        plan=planned(sources=(site.url("/disks"),), condition="Is the use > 90?", quiet=True),
    )
    assert not ending.silent
    assert doubts(ending.unverified, str) == 'I am not sure of the answer to "Is the use > 90?".'


def test_a_files_name_is_not_found_inside_anothers():
    assert Steps(["modify old-todo.md"], {}, ["old-todo.md", "todo.md"]).plan().changes == ("old-todo.md",)


def test_an_address_with_a_blank_is_left_to_the_model():
    plan = Steps(["trigger e.org/push"], {"e.org/push": "https://a.example/push?t={temp}"}, []).plan()
    assert (plan.calls, plan.open) == ((), True)


async def test_a_change_keeps_its_condition_though_the_owner_always_wants_word(job, model, home, site):
    site.pages["/ci"] = "green"
    model.script(
        steps("read e.org/ci", "only if it is red", "modify log.md"), ALWAYS, IF_RED, *agreeing("no")
    )
    ending = await job.run(task=f"Tell me how {site.url('/ci')} is. If red, note it in log.md")
    assert ("Nothing was called or changed" in ending.report, (home / "log.md").exists()) == (True, False)


async def test_a_call_before_the_condition_does_not_hang_on_it(job, model, site):
    model.script(steps("read e.org/ci", "trigger f.org/beat", "only if it is red"), ONLY)
    plan = (await job.run(task=f"Read {site.url('/ci')}, ping {site.url('/beat')}, tell me only if red")).plan
    assert (plan.open, plan.condition) == (True, "")


async def test_figures_are_compared_in_one_unit(job, model, site):
    site.pages["/disk"] = "free: 512 MB"
    model.script(in_form(values=[{"name": "free", "value": 512}]), "512 MB are left.")
    plan = planned(sources=(site.url("/disk"),), condition="free space < 10 GB", quiet=True)
    assert (await job.run(task=site.url("/disk"), plan=plan)).report == "512 MB are left."


@pytest.mark.parametrize("report", ["[SILENT]", "NOT ENOUGH", "[FAILED] I cannot."])
async def test_what_was_found_and_done_stands_whatever_the_model_then_writes(job, model, site, report):
    site.pages |= {"/ci": "The build is red.", "/wake": "ok"}
    ci, wake = site.url("/ci"), site.url("/wake")
    model.script(*agreeing("yes"), report)
    ending = await job.run(
        task=f"{ci} {wake}", plan=planned(sources=(ci,), calls=(wake,), condition="it is red")
    )
    assert (ending.report, site.visits) == (f"The build is red.\n\nCalled `{wake}`", ["/ci", "/wake"])


async def test_a_file_that_could_not_be_read_is_not_written_over(job, model, home):
    (home / "log.txt").write_bytes(b"one\0two\n")
    model.default = lambda request: in_form(text="three") if request.schema else "[FAILED] No."
    await job.run(task="Add a line to log.txt", plan=planned(changes=("log.txt",), edit="add"))
    assert (home / "log.txt").read_bytes() == b"one\0two\n"


async def test_a_command_that_may_be_half_done_is_not_tried_again(job, model, home):
    require("bwrap")
    model.default = lambda request: (
        in_form(command="echo b >> l; false") if request.schema else "[FAILED] No."
    )
    ending = await job.run(task="Tidy up", plan=planned(changes=("",)))
    assert (ending.outcome, (home / "l").read_text()) == (Outcome.ERROR, "b\n")


async def test_nested_files_are_compared_in_their_order(job, model, home):
    (home / "a.yml").write_text("web:\n  on: true\ndb:\n  on: false\n")
    (home / "b.yml").write_text("web:\n  on: false\ndb:\n  on: true\n")
    await job.run(task="Do a.yml and b.yml differ?", plan=planned(compares=True))
    assert "--- a.yml\n+++ b.yml\n" in job.last.text and "\n-  on: " in job.last.text


async def test_a_condition_that_is_not_confirmed_silences_nothing(job, model, site):
    site.pages["/pool"] = "Shut."
    plan = steps("read e.org/pool", "only if it is open", "tell when")
    model.script(plan, ALWAYS, "It is shut.")
    ending = await job.run(task=f"When is {site.url('/pool')} open?")
    assert (ending.report, ending.plan.quiet) == ("It is shut.", False)


async def test_sqlite_adds_up_a_table(job, model, home):
    (home / "spent.csv").write_text("Item;Cost\n" + "tea;1,25\nrent;700,00\n" * 400)
    wrong, right = (
        in_form(sql=f"SELECT sum({name}) AS total FROM spent WHERE item = 'Tea'") for name in ("x", "cost")
    )
    model.script(wrong, right, "Tea cost 500.")
    ending = await job.run(task="What did tea cost? spent.csv", plan=planned(counts=True))
    assert (ending.report, ending.unverified) == ("Tea cost 500.", ())
    assert "total = 500" in job.last.text and "700,00" not in job.last.text


async def test_code_counts_the_lines_of_a_log(job, model, home):
    (home / "app.log").write_text(
        "".join(f"10:{n % 60:02} {'ERROR' if n % 100 == 7 else 'fine'}\n" for n in range(9000))
    )
    model.script(in_form(word="error"), "90 errors.")
    ending = await job.run(task="How many errors has app.log?", plan=planned(counts=True))
    assert (ending.report, ending.unverified, "90 lines have" in job.last.text) == ("90 errors.", (), True)


async def test_code_finds_what_two_lists_do_not_share(job, model, home):
    (home / "a.txt").write_text("ash\nbeech\ncedar\n")
    (home / "b.txt").write_text("cedar\nash\n")
    await job.run(task="What is in a.txt but not b.txt?", plan=planned(compares=True))
    assert "not in b.txt:\nbeech\n" in job.last.text and "In both:\nash\ncedar\n" in job.last.text


async def test_code_writes_the_git_command(job, model, home):
    require("bwrap")
    model.script(call("shell", command="git init -q . && git commit -q --allow-empty -m 'Mend the gate'"))
    await job.run(plan=Plan())
    model.script(in_form(look_at="git commits"), in_form(commits="last 1 days"), "The gate is mended.")
    ending = await job.run(task="What was committed?", fire_id="fire2", plan=planned(needs="facts"))
    assert (ending.outcome, "1 commits\n- Mend the gate" in job.last.text) == (Outcome.OK, True)


async def test_code_counts_a_word_over_a_folder(job, model, home):
    (home / "src").mkdir()
    for name, text in {"src/a.py": "# TODO\n# TODO\n", "src/b.py": "# TODO\n", "c.md": "TODO\n"}.items():
        (home / name).write_text(text)
    model.script(in_form(look_at="a search in the files"), in_form(word="TODO"), "There are 3.")
    ending = await job.run(task="Count the TODOs in src/", plan=planned(needs="facts", counts=True))
    assert (ending.report, "3 lines have: TODO" in job.last.text) == ("There are 3.", True)


async def test_an_answer_after_a_step_that_failed_is_flagged(job, model, home):
    (home / "a.csv").write_text("x,y\n1,2\n")
    model.script(*[in_form(sql="SELECT z FROM data")] * 2, "It is fine.")
    ending = await job.run(task="Add up a.csv", plan=planned(counts=True))
    assert ending.unverified == ("Its last step, query, failed.",)


def test_a_second_condition_that_only_asks_for_silence_is_dropped():
    said = ["only if rate > 5", "tell it", "only if rate <= 5", "tell to keep silent"]
    assert Steps(without_else(said), {}, []).plan().condition == "rate > 5"


LIST = "# List\r\n- [x] ink\r\n- [ ] tea\r\n"


@pytest.mark.parametrize(
    ("edit", "answer", "after"),
    [
        ("add", in_form(new_text="milk", place="end"), f"{LIST}- [ ] milk\r\n"),
        (
            "add",
            in_form(new_text="- [ ] tea\nmilk\nmilk", place="top"),
            LIST.replace("\n", "\n- [ ] milk\r\n", 1),
        ),
        ("change", in_form(lines=[{"old": "- [ ] tea", "new": "- [x] tea"}]), LIST.replace("[ ]", "[x]")),
    ],
)
async def test_code_makes_the_edit_and_says_what_it_was(job, model, home, edit, answer, after):
    (home / "list.md").write_bytes(LIST.encode())
    model.script(answer)
    ending = await job.run(task="Mend list.md", plan=planned(changes=("list.md",), edit=edit))
    assert ((home / "list.md").read_bytes().decode(), len(model.requests)) == (after, 1)
    assert (ending.report.startswith("`list.md`: "), ending.unverified) == (True, ())


async def test_each_line_is_removed_only_on_a_yes_of_its_own(job, model, home):
    (home / "list.md").write_bytes(LIST.encode())
    model.script(in_form(**{"# List": "yes", "- [x] ink": "yes", "- [ ] tea": "no"}), NO, YES)
    ending = await job.run(task="Tidy list.md", plan=planned(changes=("list.md",), edit="remove"))
    assert (home / "list.md").read_bytes() == b"# List\r\n- [ ] tea\r\n"
    assert ending.report == "`list.md`: removed `- [x] ink`"


async def test_an_edit_waits_for_approval_and_is_then_made_once(job, model, home):
    job.options["mode"] = "strict"
    (home / "list.md").write_text("tea\n")
    model.script(in_form(new_text="milk", place="end"))
    fire = {"task": "Add milk to list.md", "plan": planned(changes=("list.md",), edit="add")}
    assert (await job.run(**fire)).outcome == Outcome.NEEDS_HUMAN
    assert (await job.go_on("approve", **fire)).outcome == Outcome.OK
    assert ((home / "list.md").read_text(), len(model.requests)) == ("tea\nmilk\n", 1)


async def test_wherever_a_crash_tears_the_journal_no_effect_is_repeated(job, model, home, site):
    site.pages["/wake"] = "ok"
    model.default = lambda request: "one" if "You write a file" in request.text else "[FAILED] I cannot tell."
    fire = {
        "task": f"Start log.md, and ping {site.url('/wake')}",
        "plan": planned(changes=("log.md",), calls=(site.url("/wake"),), tells=False),
    }
    await job.run(**fire)
    lines = job.journal.read_bytes().splitlines(keepends=True)
    started = [n for n, line in enumerate(lines) if json.loads(line)["type"] == "started"]
    for kept in range(started[-2] + 1, len(lines)):
        site.visits.clear()
        (home / "log.md").write_text("since")
        job.journal.write_bytes(b"".join(lines[:kept]))
        await job.go_on("retry", **fire)
        assert (home / "log.md").read_text() == "since"
        assert site.visits == ["/wake"] * (started[-2] + 1 < kept <= started[-1])


async def test_a_change_that_was_planned_and_not_made_is_flagged(job, model, home):
    (home / "list.md").write_text("tea\n")
    model.script(in_form(lines=[]), "All is in order.", in_form(step={"report": "All is in order."}))
    ending = await job.run(task="Tidy list.md", plan=planned(changes=("list.md",), edit="remove"))
    assert ending.unverified == ("Nothing was changed or called.",)


async def test_a_task_that_needs_no_source_is_just_written(job, model):
    model.script(in_form(needs="knowledge"), "What is 17 × 23?")
    ending = await job.run(task="A practice question, please.")
    assert (ending.report, ending.unverified, "temperature" in job.last.body) == (
        "What is 17 × 23?",
        (),
        False,
    )


async def test_an_action_without_any_means_fails_at_once(job, model):
    model.script(in_form(needs="action"), in_form(needs="action"))
    ending = await job.run(task="Phone the plumber.")
    assert (ending.outcome, ending.retryable, len(model.requests)) == (Outcome.ERROR, False, 2)


async def test_facts_that_were_never_looked_up_are_not_ok_and_few_tools_are_offered(job, model):
    model.script(in_form(needs="live data"), "Sunny.", in_form(step={"report": "Sunny."}))
    assert (await job.run(task="How is the weather?")).outcome == Outcome.ERROR
    assert model.requests[1].tools == ["shell", "fetch", "remember", "ask", "subagent", "end_run"]


async def test_a_printed_call_is_asked_for_again_under_the_schema(job, model, home):
    (home / "a").write_text("Tuesday")
    printed = 'Let me see.\n{"name": "write_file", "arguments": {"path": "b", "content": "x"}}'
    model.script(printed, in_form(step={"tool": "read_file", "arguments": {"path": "a"}}), "Tuesday.")
    assert (await job.run(plan=Plan(guided=True))).report == "Tuesday."
    assert [bool(request.schema) for request in model.requests] == [False, True, False]
    assert [each.name for each in tool_calls(job.journal)] == ["list_files", "read_file"]


async def test_a_long_task_goes_straight_to_the_model_and_its_tools(job, model, home):
    await job.run(task="Review the design with care. " * 20)
    assert (len(model.requests), {"shell", "edit_file", "subagent"} <= set(job.last.tools)) == (1, True)


async def test_a_model_that_needs_more_goes_on_with_its_tools(job, model, site):
    site.pages |= {"/index": "See /story", "/story": "Otters are back."}
    model.script("NOT ENOUGH", call("fetch", url=site.url("/story")), "Otters are back.")
    ending = await job.run(task=site.url("/index"), plan=planned(sources=(site.url("/index"),)))
    assert (ending.report, site.visits, "See /story" in job.last.text) == (
        "Otters are back.",
        ["/index", "/story"],
        True,
    )


@pytest.mark.parametrize(
    ("report", "unverified"), [("It is 4412.", ("4412",)), ("It is 5190, up from 4412.", ())]
)
async def test_memory_confirms_a_figure_only_beside_a_fresh_one(job, model, site, report, unverified):
    site.pages["/level"], model.default = "Level: 5190", report
    plan, memory = planned(sources=(site.url("/level"),)), Memory(recent=("It is 4412.",))
    assert (await job.run(task=site.url("/level"), plan=plan, memory=memory)).unverified == unverified


async def test_what_was_unconfirmed_is_not_confirmed_by_being_remembered(job, model, site):
    site.pages["/level"], model.default = "Level: 5190", "It is 5190, up from 4412."
    memory = Memory(recent=(f"2031-03-04 ({UNCONFIRMED}: 4412): It is 4412.",))
    ending = await job.run(
        task=site.url("/level"), plan=planned(sources=(site.url("/level"),)), memory=memory
    )
    assert ending.unverified == ("4412",)


async def test_a_server_that_ignores_the_schema_is_asked_no_narrow_question(job, model):
    model.enforces_schema = False
    ending = await job.run()
    assert (ending.plan, [request.schema for request in model.requests]) == (Plan(), [None])


async def test_lessons_reach_the_report_and_never_the_plan(job, model, site, home):
    site.pages["/news"] = "Otters are back."
    (home / "crypto.md").write_text("coins")
    lessons = f"\nStanding instructions:\n- Leave out crypto.md and reddit.com\n- {'Be brief. ' * 45}"
    model.script(steps("read e.org/news", "tell the gist"), "Otters!")
    ending = await job.run(task=f"Sum up {site.url('/news')}{lessons}", lessons=lessons)
    assert (ending.report, ending.plan.open, ending.plan.files) == ("Otters!", False, ())
    assert ["Leave out" in each.text for each in model.requests] == [False, True]
    assert "coins" not in job.last.text


async def test_a_page_that_only_a_lesson_names_is_left_to_the_model(job, model, site):
    site.pages["/news"] = "Otters are back."
    lessons = f"\nStanding instructions:\n- Look at {site.url('/more')} too"
    model.script(steps("read e.org/news", "tell the gist"), "Otters!")
    plan = (await job.run(task=f"Sum up {site.url('/news')}{lessons}", lessons=lessons)).plan
    assert (plan.open, plan.sources, site.visits) == (True, (site.url("/news"),), ["/news"])


@pytest.mark.parametrize(
    ("task", "step", "is_shown"),
    [
        ("Who is on duty?", "tell who is on duty", False),
        ("Who is on duty, and is it the same as last time?", "tell who is on duty", True),
        ("Kuka päivystää, ja onko hän eri?", "tell who, and whether that has changed", True),
        ("Kuka päivystää, ja onko hän eri?", "compare the names", True),
    ],
)
async def test_earlier_reports_are_shown_only_to_a_task_that_looks_back(
    job, model, site, task, step, is_shown
):
    site.pages["/duty"], model.default = "On duty: the east ward", "The east ward."
    model.script(steps("read e.org/duty", step))
    memory = Memory(notes="Wards take turns.", recent=("The west ward.",))
    await job.run(task=f"{task} {site.url('/duty')}", memory=memory)
    assert (task in model.requests[1].text, "Wards take turns." in model.requests[1].text) == (True, True)
    assert ("The west ward." in model.requests[1].text) is is_shown
