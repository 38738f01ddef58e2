"""Codex is held to a fire's budget, outages and journal, like any other model."""

import json
import os
import shlex

import pytest

from runner.spec import Outcome
from tests.support.programs import require
from tests.support.scripted_model import call, together

ANSWER = {"type": "item.completed", "item": {"type": "agent_message", "text": "Fixed."}}
COSTLY = {"type": "turn.completed", "usage": {"input_tokens": 9000, "output_tokens": 1}}


@pytest.fixture
def codex_prints(job, monkeypatch):
    require("bwrap")
    program = job.workspace.parent / "codex"
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("CODEX_HOME", str(program.parent))
    job.settings["models"] = {"plan": {"provider": "codex"}}

    def install(*events):
        lines = shlex.join(map(json.dumps, events))
        program.write_text(f"#!/bin/sh\ncat > prompt; echo >> launches; printf '%s\\n' {lines}")
        program.chmod(0o755)

    return install


def failed(message):
    return {"type": "turn.failed", "error": {"message": message}}


async def test_a_coding_agent_spends_the_budget(job, model, codex_prints):
    codex_prints(ANSWER, COSTLY)
    job.options |= {"budget": 5000, "tools": ("codex_run",)}
    model.script(together(call("codex_run", task="One."), call("codex_run", task="Two.")))
    ending = await job.run()
    assert (ending.outcome, ending.retryable, len(model.requests)) == (Outcome.ERROR, False, 1)
    assert (job.workspace / "launches").read_text() == "\n"


async def test_a_codex_route_is_not_launched_again_once_the_budget_is_spent(job, codex_prints):
    codex_prints(ANSWER, COSTLY)
    job.options |= {"budget": 5000, "model": "plan"}
    await job.run()
    ending = await job.go_on("retry", "the check failed")
    assert (ending.retryable, "budget" in ending.reason) == (False, True)


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ("You’ve hit your usage limit. Try again at 6:04 PM.", Outcome.OUTAGE),
        ("exceeded retry limit, last status: 429 Too Many Requests", Outcome.OUTAGE),
        ("unexpected status 401 Unauthorized", Outcome.OUTAGE),
        ("stream disconnected before completion: error sending request", Outcome.OUTAGE),
        ("unexpected status 400 Bad Request: no such model", Outcome.ERROR),
    ],
)
async def test_an_outage_on_a_codex_route_is_not_the_jobs_fault(job, codex_prints, message, outcome):
    codex_prints(failed(message))
    job.options["model"] = "plan"
    ending = await job.run()
    assert (ending.outcome, message in ending.reason) == (outcome, True)


async def test_a_retry_on_a_codex_route_is_told_what_was_done(job, codex_prints):
    pushed = {"type": "command_execution", "command": "git push", "exit_code": 0}
    edited = {"type": "file_change", "changes": [{"path": "a.py", "kind": "update"}], "status": "completed"}
    codex_prints(*({"type": "item.completed", "item": item} for item in (pushed, edited)), failed("Broke"))
    job.options["model"] = "plan"
    await job.run()
    await job.go_on("retry")
    prompt = (job.workspace / "prompt").read_text()
    assert "ran git push (exit 0)" in prompt
    assert "changed a.py" in prompt


async def test_a_codex_route_is_not_silent_about_a_mailbox_that_could_not_be_read(job, codex_prints):
    job.options |= {"model": "plan", "mail": ("gone",)}
    codex_prints(ANSWER, COSTLY)
    assert (await job.run()).unverified == ("mailbox gone could not be read.",)
    codex_prints({**ANSWER, "item": {"type": "agent_message", "text": "[SILENT]"}}, COSTLY)
    ending = await job.run(fire_id="fire2")
    assert (ending.outcome, ending.source_down) == (Outcome.ERROR, True)
    assert ending.reason.startswith("could not read mailbox gone: The config has no")


async def test_a_codex_route_does_not_pass_for_having_sent_a_file(job, codex_prints):
    job.options["model"] = "plan"
    codex_prints(ANSWER, COSTLY)
    assert (await job.run(task="Plot the load and send me the chart.")).unverified == ("No file was sent.",)
