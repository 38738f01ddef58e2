import asyncio
import json

import pytest

from runner.journal import tool_calls
from runner.spec import Continuation, Memory, Outcome, Question
from runner.unfinished import left_behind
from tests.support.programs import require
from tests.support.scripted_model import call, fail, hang, together
from tests.support.waiting import until

WRITE = call("write_file", path="a", content="1")


def written(job, name="a"):
    """Whether the file was written since the last look."""
    path = job.workspace / name
    found = path.exists()
    path.unlink(missing_ok=True)
    return found


def cut_journal_after(job, kind):
    lines = job.journal.read_text().splitlines(keepends=True)
    last = max(n for n, line in enumerate(lines) if json.loads(line)["type"] == kind)
    job.journal.write_text("".join(lines[: last + 1]))


@pytest.mark.usefixtures("either_wire")
async def test_a_retry_is_told_why_and_repeats_no_finished_call(job, model):
    model.script(WRITE, "Written.")
    await job.run()
    assert written(job)
    ending = await job.go_on("retry", "the check failed")
    assert ending.report == "Done."
    assert not written(job)
    assert "the check failed" in job.last.text


async def test_of_a_call_that_was_cut_off_the_outcome_is_unknown(job, model):
    model.script(WRITE)
    await job.run()
    written(job)
    cut_journal_after(job, "started")
    assert (await job.go_on("retry")).outcome == Outcome.OK
    assert not written(job)
    assert "outcome is unknown" in job.last.results[0]


async def test_wherever_a_crash_tears_the_journal_no_started_call_is_executed_again(job, model):
    model.script(together(WRITE, call("write_file", path="b", content="2")))
    await job.run()
    lines = job.journal.read_bytes().splitlines(keepends=True)
    for kept, torn in enumerate(lines):
        written(job, "a"), written(job, "b")
        job.journal.write_bytes(b"".join(lines[:kept]) + torn[:-5])
        types = [json.loads(line)["type"] for line in lines[:kept]]
        assert len(tool_calls(job.journal)) == (2 if "reply" in types else 0)
        assert (await job.go_on("retry")).outcome == Outcome.OK
        due = [("reply" in types and types.count("started") <= n) for n in (0, 1)]
        assert [written(job, "a"), written(job, "b")] == due
        assert all(each.result for each in tool_calls(job.journal))


async def test_turns_alternate_whatever_came_before_a_retry(job, model):
    model.script(fail(400), "", call("list_files"), fail(400))
    await job.run()
    for _ in range(3):
        await job.go_on("retry", "it failed")
    assert [message["role"] for message in job.last.messages] == ["system", "user", "assistant", "tool"]


async def test_an_approval_covers_one_call(job, model):
    job.options["mode"] = "strict"
    model.script(together(WRITE, WRITE))
    first = await job.run()
    assert (first.outcome, first.question.kind, written(job)) == (Outcome.NEEDS_HUMAN, "approval", False)
    assert ((await job.go_on("retry")).question, written(job)) == (first.question, False)
    assert ((await job.go_on("approve")).outcome, written(job)) == (Outcome.NEEDS_HUMAN, True)
    assert ((await job.go_on("deny")).outcome, written(job)) == (Outcome.OK, False)
    assert "did not approve" in job.last.results[1]
    assert [each.run_id for each in tool_calls(job.journal)] == ["run3", "run3"]


@pytest.mark.parametrize("again", ["retry", "approve"])
@pytest.mark.parametrize(
    ("killed_after", "executed"), [("decided", True), ("started", False), ("result", False)]
)
async def test_an_approved_call_runs_once_though_its_run_is_killed(job, model, again, killed_after, executed):
    job.options["mode"] = "strict"
    model.script(WRITE)
    await job.run()
    await job.go_on("approve")
    assert written(job)
    cut_journal_after(job, killed_after)
    assert (await job.go_on(again)).outcome == Outcome.OK
    assert written(job) == executed


async def test_a_call_that_is_always_allowed_asks_no_more_and_any_other_does(job, model):
    job.options["mode"] = "strict"
    model.script(WRITE, WRITE, call("write_file", path="a", content="something else"))
    always = ((await job.run()).question.call,)
    assert not written(job)
    later = await job.run(fire_id="fire2", always=always)
    assert written(job)
    assert "something else" in later.question.text and later.question.call not in always


async def test_a_command_outside_the_sandbox_is_never_always_allowed(job, model, monkeypatch):
    require("bwrap")
    job.options["mode"] = "strict"
    model.script(*[call("shell", command="touch made")] * 2)
    always = ((await job.run()).question.call,)
    monkeypatch.setattr("runner.sandbox.bubblewrap.program", lambda: None)
    asked = (await job.run(fire_id="fire2", always=always)).question
    assert (bool(always[0]), asked.call, list(job.workspace.iterdir())) == (True, "", [])


async def test_words_in_place_of_an_approval_execute_nothing(job, model):
    job.options["mode"] = "strict"
    model.script(WRITE)
    await job.run()
    await job.go_on("answer", "call it b")
    assert not written(job)
    assert "call it b" in job.last.results[0]


async def test_what_is_too_long_to_show_the_owner_is_refused(job, model):
    job.options["mode"] = "strict"
    model.script(call("shell", command="true;" * 2000 + "rm -r ."))
    assert (await job.run()).outcome == Outcome.OK
    assert "smaller steps" in job.last.results[0]


@pytest.mark.usefixtures("either_wire")
@pytest.mark.parametrize(("kind", "heard"), [("answer", "main"), ("approve", "Yes."), ("deny", "No.")])
async def test_a_question_waits_for_its_answer(job, model, kind, heard):
    model.script(call("ask", question="Which branch?"))
    assert (await job.run()).question == Question("question", "Which branch?")
    assert (await job.go_on(kind, "main")).outcome == Outcome.OK
    assert job.last.results == [f"The owner answered: {heard}"]


async def test_a_follow_up_starts_from_a_copy_with_bounds_of_its_own(job, model):
    job.options["steps"] = 2
    model.script(WRITE, "Three commits.", fail(400), "By Ada.")
    await job.run()
    original = job.journal.read_bytes()
    follow_up = {"fire_id": "fire2", "continuation": Continuation("follow_up", "By whom?", "fire1")}
    await job.run(**follow_up)
    assert (await job.run(**follow_up)).report == "By Ada."
    assert "Three commits." in job.last.text
    assert job.last.text.count("By whom?") == 1
    assert job.journal.read_bytes() == original


async def test_a_follow_up_never_executes_a_call_that_was_left_waiting(job, model):
    job.options["mode"] = "strict"
    model.script(WRITE)
    await job.run()
    job.options["mode"] = "auto"
    ending = await job.run(fire_id="fire2", continuation=Continuation("follow_up", "Why?", "fire1"))
    assert (ending.outcome, written(job)) == (Outcome.OK, False)


async def test_a_killed_run_leaves_what_it_had_so_far(job, model):
    assert left_behind(job.spec(), job.journal) == ""
    model.script(call("list_files"), hang())
    running = asyncio.create_task(job.run())
    await until(lambda: len(model.requests) == 2)
    running.cancel()
    await asyncio.wait([running])
    assert left_behind(job.spec(), job.journal) == "Tool calls so far:\n\n    list_files {}"


async def test_notes_are_updated_in_place_and_survive_a_question(job, model):
    memory = Memory("version is 1\nlikes tea", ("Released 1",))
    model.script(call("remember", note="version is 2", forget="Version"), call("ask", question="Go?"))
    await job.run(memory=memory)
    assert "likes tea" in job.last.text
    assert "Released 1" in job.last.text
    assert (await job.go_on("approve", memory=memory)).notes == "likes tea\nversion is 2"


async def test_notes_are_bounded_and_the_oldest_go_first(job, model):
    model.script(together(*(call("remember", note=letter * 900) for letter in "abc")))
    assert (await job.run()).notes == "b" * 900 + "\n" + "c" * 900


async def test_without_memory_a_run_starts_blank(job):
    job.options["memory"] = False
    assert (await job.run(memory=Memory("likes tea"))).notes is None
    assert "tea" not in job.last.text


async def test_cmd_gathers_facts_once_for_all_attempts(job, model):
    require("bwrap")
    job.options["cmd"] = "echo ran >> log; echo 3 commits"
    model.script(fail(400))
    await job.run()
    await job.go_on("retry")
    assert "3 commits" in job.last.text
    assert (job.workspace / "log").read_text() == "ran\n"


@pytest.mark.parametrize(("cmd", "outcome"), [("echo", Outcome.OK), ("exit 3", Outcome.ERROR)])
async def test_a_cmd_that_finds_nothing_or_fails_calls_no_model(job, model, cmd, outcome):
    require("bwrap")
    job.options["cmd"] = cmd
    ending = await job.run()
    assert (ending.outcome, ending.silent, model.requests) == (outcome, outcome == Outcome.OK, [])
