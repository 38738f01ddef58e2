import pytest

from runner.journal import tool_calls
from runner.spec import Outcome
from tests.support.scripted_model import Reply, call, fail, say, together


@pytest.mark.parametrize(
    "provider", ["openai-compatible", "openai", "anthropic", "xai", "openrouter", "mistral"]
)
async def test_the_agent_reads_a_file_and_reports(job, model, provider):
    job.route["provider"] = provider
    model.name = "qwen/qwen3"
    (job.workspace / "notes.txt").write_text("The launch is on Tuesday.")
    model.script(call("read_file", path="notes.txt"), "Tuesday.")
    ending = await job.run()
    assert (ending.outcome, ending.report) == (Outcome.OK, "Tuesday."), ending.reason
    assert job.last.results == ["The launch is on Tuesday."]
    assert [tokens for tokens in job.tokens if any(tokens)] == [(100, 10), (100, 10)]
    assert ending.served.resolved == "Qwen3-14B"
    [made] = tool_calls(job.journal)
    assert (made.name, made.arguments, made.run_id) == ("read_file", {"path": "notes.txt"}, "run1")


@pytest.mark.parametrize(
    "reply",
    [
        "[SILENT]",
        "**[SILENT]**",
        "[silent]\n",
        "`[SILENT]`.",
        "<think>Nothing new.</think>\n[SILENT]",
        call("end_run", status="nothing_to_report"),
    ],
)
async def test_nothing_to_say_is_a_silent_ok(job, model, reply):
    model.script(reply)
    ending = await job.run()
    assert (ending.outcome, ending.silent, ending.report) == (Outcome.OK, True, "")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "text",
    [
        "The job answers [SILENT] when nothing changed.",
        "I could not find any new issues.",
        "The parser now strips `<think>` and `<tool_call>` tags.",
        "The template ends with:\n\n```\n<think>\n```\n\nThat is the bug.",
        '{"name": "release", "version": 3}',
    ],
)
async def test_an_answer_that_only_resembles_a_marker_is_delivered_whole(job, model, text):
    model.script(text)
    ending = await job.run()
    assert (ending.outcome, ending.silent, ending.report) == (Outcome.OK, False, text)


@pytest.mark.usefixtures("either_wire")
@pytest.mark.parametrize("text", ["<think>Hm.</think>All well.", "Hm.\n</think>\n\nAll well."])
async def test_reasoning_is_never_shown(job, model, text):
    model.script(text)
    assert (await job.run()).report == "All well."


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "empty"),
        ("<think>Let me see", "empty"),
        (say("Three comm", finish="length"), "cut off"),
        (Reply(body={"error": {"message": "upstream broke"}}), "upstream broke"),
        (Reply(body={"choices": []}), "no usable answer"),
        (Reply(body="<html>"), "base_url"),
        (fail(404, "no such model"), "no such model"),
        (call("end_run", status="failed", reason="gh is not logged in"), "gh is not logged in"),
        ("**[FAILED]** The site is gone.", "The site is gone"),
    ],
)
async def test_work_that_was_not_done_is_an_error(job, model, reply, reason):
    model.script(reply)
    ending = await job.run()
    assert ending.outcome == Outcome.ERROR
    assert reason in ending.reason
    assert len(model.requests) == 1


async def test_a_call_in_a_cut_off_answer_is_not_executed(job, model):
    model.script(Reply(calls=(("write_file", {"path": "a", "content": "ha"}),), finish="length"))
    assert (await job.run()).outcome == Outcome.ERROR
    assert not (job.workspace / "a").exists()


async def test_the_model_is_told_of_its_mistakes_and_goes_on(job, model):
    broken = Reply(calls=(("read_file", '{"path": '),))
    model.script(together(call("rm"), call("read_file", file="a"), call("read_file", path="a"), broken))
    assert (await job.run()).outcome == Outcome.OK
    unknown, misnamed, missing, unparsed = job.last.results
    assert "no tool rm" in unknown
    assert "The parameters are: path" in misnamed
    assert missing.startswith("Error")
    assert unparsed.startswith("Error")


async def test_calls_beside_end_run_are_still_executed(job, model):
    model.script(together(call("end_run", status="nothing_to_report"), call("remember", note="v2")))
    ending = await job.run()
    assert (ending.silent, ending.notes) == (True, "v2")


@pytest.mark.usefixtures("either_wire")
async def test_half_a_surrogate_pair_from_the_model_does_no_harm(job, model):
    model.script(Reply(text="Look \ud83d", calls=(("list_files", {"path": "\ud83d"}),)), "Fine \ud83d")
    ending = await job.run()
    assert ending.outcome == Outcome.OK, ending.reason
