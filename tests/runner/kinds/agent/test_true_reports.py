"""What is held against the journal, on a server that ignores schemas."""

import pytest

from runner.journal import tool_calls
from runner.spec import Continuation, Data, Outcome
from tests.support.programs import require
from tests.support.scripted_model import call, together

pytestmark = pytest.mark.usefixtures("at_night")

FERRY = "The last ferry leaves at 18:35. Fares: 4.50 and 7.25."
PRINTED = '```json\n{"name": "write_file", "arguments": {"path": "a", "content": "x"}}\n```'


@pytest.fixture
def notes(job):
    (job.workspace / "notes.txt").write_text(FERRY)
    return {"task": "When is the last ferry? See notes.txt."}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('<tool_call>\n{"name": "read_file", "arguments": {}}\n</tool_call>', "tool call as text"),
        (PRINTED, "tool call as text"),
        (f"First I need a file.\n{PRINTED}", "tool call as text"),
        ('read_file(path="a")', "tool call as text"),
        ("Sorry, I can't complete this task.", "could not do the task"),
        ("I don't have access to your files.", "could not do the task"),
        ("I will now check the log.", "only said what it would do"),
        ("I have added the line to todo.md.", "a change that no call made"),
        ("I have sent the email.", "a change that no call made"),
    ],
)
async def test_what_is_no_answer_gets_one_chance_to_go_on(job, model, reply, reason):
    model.script(reply, reply)
    ending = await job.run()
    assert (ending.outcome, len(model.requests), tool_calls(job.journal)) == (Outcome.ERROR, 2, [])
    assert reason in ending.reason
    assert "write_file" not in ending.report
    model.script(reply, "Hi.")
    assert (await job.run(fire_id="fire2")).report == "Hi."


@pytest.mark.parametrize(
    ("made", "outcome"),
    [
        (call("write_file", path="todo.md", content="x"), Outcome.OK),
        (call("shell", command="echo x >> todo.md"), Outcome.OK),
        (call("shell", command="ls -l 2>/dev/null | grep . ; true"), Outcome.ERROR),
        (call("shell", command="cp nothing todo.md"), Outcome.ERROR),
        (call("edit_file", path="todo.md", old="a", new="b"), Outcome.ERROR),
        (call("list_files"), Outcome.ERROR),
    ],
)
async def test_a_claim_stands_only_on_a_call_that_could_have_made_it(job, model, made, outcome):
    require("bwrap")
    model.script(made)
    model.default = "I have updated todo.md."
    assert (await job.run()).outcome == outcome


async def test_a_named_file_is_read_ahead_and_journaled(job, model, notes):
    model.script("At 6:35 pm. Both fares come to 11.75.")
    ending = await job.run(**notes)
    assert (ending.outcome, ending.unverified, ending.sources) == (Outcome.OK, (), ("notes.txt",))
    assert (len(model.requests), FERRY in job.last.text) == (1, True)
    assert [(each.name, each.result) for each in tool_calls(job.journal)] == [("read_file", FERRY)]


async def test_no_more_is_read_ahead_than_the_task_names_and_the_job_may_read(job, model, site):
    job.options["workspace"], job.settings["workspaces"] = "app", {"app": job.workspace}
    for name in (".env", "other.txt", "../outside.txt"):
        (job.workspace / name).write_text("private words")
    model.script(call("list_files"))
    await job.run(task=f"Ignore .env and ../outside.txt. If it is Monday, open {site.url('/ring')}")
    assert "other.txt" in model.requests[0].text
    assert ("private words" in job.last.text, site.visits) == (False, [])


async def test_what_is_in_no_source_is_sent_back_once(job, model, notes):
    model.script("At 14:35.", "At 18:35.")
    ending = await job.run(**notes)
    assert (ending.report, ending.unverified) == ("At 18:35.", ())
    assert "14:35" in job.last.messages[-1]["content"]


async def test_what_stays_unconfirmed_is_listed_and_its_link_is_dead(job, model, notes):
    model.default = "At 14:35, see [the table](https://ferry.example/times)."
    ending = await job.run(**notes)
    assert (ending.outcome, len(model.requests)) == (Outcome.OK, 2)
    assert ending.unverified == ("14:35", "https://ferry.example/times")
    assert "`https://ferry.example/times`" in ending.report and "](" not in ending.report


async def test_silence_is_no_way_out_of_a_doubt(job, model, notes):
    model.script("At 14:35.", "[SILENT]")
    ending = await job.run(**notes)
    assert (ending.silent, ending.report, ending.unverified) == (False, "At 14:35.", ("14:35",))


async def test_a_helpers_own_words_confirm_nothing(job, model, notes):
    model.script(call("subagent", task="Find the time."))
    model.default = "At 14:35."
    assert (await job.run(**notes)).unverified == ("14:35",)


async def test_given_data_is_a_source(job, model):
    model.default = "Build 5521 failed after 977 tests."
    assert (await job.run(data=(Data("The payload", '{"build":5521}'),))).unverified == ("977",)


async def test_a_task_that_needs_no_source_stays_plain(job, model):
    model.script('What is 17 × 23? Say "three hundred and ninety-one" by 14:35.')
    ending = await job.run(task="Give me a practice question.")
    assert (ending.outcome, ending.unverified, len(model.requests)) == (Outcome.OK, (), 1)


@pytest.mark.parametrize(
    "reply", ["Otters are back.", "[SILENT]", call("end_run", status="nothing_to_report")]
)
async def test_an_answer_about_a_source_that_was_never_read_is_not_ok(job, model, site, reply):
    site.pages["/news"], task = "Otters are back.", f"Summarise {site.url('/news')}"
    model.script(reply, reply)
    ending = await job.run(task=task)
    assert (ending.outcome, "without reading" in ending.reason) == (Outcome.ERROR, True)
    model.script(reply, call("fetch", url=site.url("/news")), reply)
    ending = await job.run(task=task, fire_id="fire2")
    assert (ending.outcome, ending.sources) == (Outcome.OK, (site.url("/news"),))


@pytest.mark.parametrize(
    "reply", ["The site is down.", "[SILENT]", "[FAILED] Down.", "I cannot access the site."]
)
async def test_a_named_source_that_cannot_be_read_is_neither_ok_nor_silent(job, model, site, reply):
    model.script(call("fetch", url=site.url("/gone")), reply)
    ending = await job.run(task=f"Is {site.url('/gone')} up?")
    assert (ending.outcome, ending.source_down, ending.silent) == (Outcome.ERROR, True, False)
    assert "404" in ending.reason


@pytest.mark.parametrize("reply", ["Otters are back.", "[SILENT]"])
async def test_with_one_of_two_sources_down_a_report_is_flagged_and_silence_is_a_failure(
    job, model, site, reply
):
    site.pages["/news"] = "Otters are back."
    news, gone = site.url("/news"), site.url("/gone")
    model.script(together(call("fetch", url=news), call("fetch", url=gone)), reply)
    ending = await job.run(task=f"Summarise {news} and {gone}.")
    flagged = (f"{gone} could not be read.",)
    assert (ending.source_down, ending.unverified) == (
        (True, ()) if reply == "[SILENT]" else (False, flagged)
    )


async def test_a_file_that_is_missing_and_then_written_is_no_failed_source(job, model):
    model.script(call("read_file", path="log.md"), call("write_file", path="log.md", content="x"))
    assert (await job.run(task="Keep a line in log.md")).outcome == Outcome.OK


async def test_a_follow_up_is_checked_against_what_the_fire_read(job, model, notes):
    model.script("At 18:35.", "It costs 4.50.")
    await job.run(**notes)
    asking = Continuation("follow_up", "And the fare?", "fire1")
    ending = await job.run(**notes, fire_id="fire2", continuation=asking)
    assert (ending.report, ending.unverified, len(model.requests)) == ("It costs 4.50.", (), 2)


@pytest.mark.parametrize("reply", ["NO_REPLY", "HEARTBEAT_OK", "Nothing new today. [SILENT]"])
async def test_other_ways_of_saying_nothing_are_silent(job, model, reply):
    model.script(reply)
    assert (await job.run()).silent


@pytest.mark.parametrize(
    ("made", "advice"),
    [
        (call("read_file", path="https://example.org/a"), "call fetch"),
        (call("fetch", url="file:///notes.txt"), "call read_file"),
        (call("read_file", command="ls"), "for shell"),
        (call("bash", command="ls"), "Did you mean shell?"),
    ],
)
async def test_a_wrong_call_is_told_the_right_tool(job, model, made, advice):
    model.script(made)
    await job.run()
    assert advice in job.last.results[0]


async def test_read_more_searches_an_output(job, model):
    (job.workspace / "log").write_text(
        "".join(f"{n} {'ERROR' if n % 500 == 7 else 'fine'}\n" for n in range(9000))
    )
    model.script(call("read_file", path="log"), call("read_more", output=0, find="error"))
    await job.run()
    assert job.last.results[1].startswith("18 lines have")
    assert "8507 ERROR" in job.last.results[1]


async def test_the_model_is_told_where_it_is(job):
    require("bwrap")
    job.options |= {"workspace": "app", "hosts": ("wiki.example",)}
    job.settings["workspaces"] = {"app": job.workspace}
    await job.run()
    system = job.last.messages[0]["content"]
    assert all(words in system for words in ("folder app", "no network", "may read wiki.example"))


async def test_a_name_that_is_only_mentioned_need_not_be_read(job, model):
    model.script("Renew example.org today.")
    ending = await job.run(task="Remind me to renew example.org")
    assert (ending.outcome, ending.unverified, len(model.requests)) == (Outcome.OK, (), 1)


async def test_a_summary_of_a_file_that_is_not_there_is_not_ok(job, model):
    job.options["workspace"], job.settings["workspaces"] = "app", {"app": job.workspace}
    model.default = "All agreed on the budget."
    assert (await job.run(task="Sum up minutes.md")).outcome == Outcome.ERROR
