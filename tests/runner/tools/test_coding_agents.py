"""Stand-ins for the two programs print what Codex 0.177 and Claude Code 2.1 print."""

import json
import shlex

import pytest

from runner.run import Failure, NeedsApproval
from runner.sandbox import bubblewrap, run_command
from runner.sandbox.command import Needs
from runner.spec import Outcome
from runner.tools.coding import claude_code_run, codex_run, run_on_codex
from tests.runner.runs import make_config, make_run
from tests.support.programs import require

CODEX_DONE = {"type": "turn.completed", "usage": {"input_tokens": 20, "output_tokens": 6}}
CLAUDE_DONE = {"type": "result", "is_error": False, "result": "Fixed.", "usage": {"input_tokens": 4}}


def codex_says(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


@pytest.fixture
def config(tmp_path):
    route = {"provider": "codex", "model": "gpt-x", "reasoning_effort": "low"}
    return make_config(tmp_path, models={"plan": route})


@pytest.fixture
def install(tmp_path, monkeypatch):
    require("bwrap")
    folder = tmp_path / "home/.local/bin"
    folder.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.setenv("PATH", str(folder), prepend=":")

    def install(name, *events, then=""):
        lines = shlex.join(map(json.dumps, events))
        (folder / name).write_text(
            f'#!/bin/sh\necho "$@" > arguments; cat > task\nprintf "%s\\n" {lines}\n{then}'
        )
        (folder / name).chmod(0o755)

    return install


def given(config, name):
    return (config.workspaces["app"].path / name).read_text()


async def test_codex_gets_the_task_as_text_and_its_last_message_is_the_answer(config, install):
    install("codex", codex_says("Looking."), codex_says("Fixed."), CODEX_DONE)
    assert await codex_run(make_run(config), "--trust $(true)") == "Fixed."
    assert given(config, "task") == "--trust $(true)"
    assert given(config, "arguments").endswith("--sandbox workspace-write -\n")


async def test_a_coding_agent_sees_its_login_and_nothing_else_of_the_home(config, install, tmp_path):
    token = "t" * 50
    (folder := tmp_path / "home/.codex").mkdir()
    (folder / "auth.json").write_text(json.dumps({"token": token}))
    (folder / "config.toml").touch()
    install("codex", codex_says(token), CODEX_DONE, then="ls ~/.codex > seen")
    assert await codex_run(make_run(config), "task") == "[secret]"
    assert given(config, "seen") == "auth.json\n"


async def test_a_program_can_make_its_own_sandbox_inside_ours(config):
    command = f"{require('bwrap')} --unshare-user --ro-bind / / true"
    assert (await run_command(make_run(config), command, typed_by_operator=True, needs=Needs(nests=True))).ok


async def test_claude_code_has_a_shell_only_with_net_on(config, install):
    install("claude", CLAUDE_DONE)
    assert await claude_code_run(make_run(config), "task") == "Fixed."
    assert "Bash" not in given(config, "arguments")
    await claude_code_run(make_run(config, net=True), "task")
    assert "--allowedTools Bash" in given(config, "arguments")


@pytest.mark.parametrize(
    ("name", "events", "then", "reason"),
    [
        ("codex", [], "echo 'Error: Not logged in.' >&2; exit 1", "Not logged in"),
        (
            "codex",
            [{"type": "turn.failed", "error": {"message": "Quota is spent"}}],
            "exit 1",
            "Quota is spent",
        ),
        ("codex", [codex_says("Half")], "", "gave no answer"),
        ("claude", [CLAUDE_DONE | {"is_error": True, "result": "Not logged in"}], "exit 1", "Not logged in"),
        ("claude", [], "echo 'unknown option' >&2; exit 1", "unknown option"),
    ],
)
async def test_a_failed_launch_gives_the_vendors_own_error(config, install, name, events, then, reason):
    install(name, *events, then=then)
    with pytest.raises(Failure, match=reason):
        await {"codex": codex_run, "claude": claude_code_run}[name](make_run(config), "task")


async def test_a_missing_program_is_named(config, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Failure, match="codex is not on the bot's PATH"):
        await codex_run(make_run(config, approved=True), "task")


async def test_strict_mode_asks_first(config):
    with pytest.raises(NeedsApproval, match=r"^claude_code_run\nFix it$"):
        await claude_code_run(make_run(config, mode="strict"), "Fix it")


@pytest.mark.parametrize(
    ("options", "sandbox"),
    [({}, "workspace-write"), ({"mode": "strict"}, "read-only"), ({"tools": ("read_file",)}, "read-only")],
)
async def test_a_codex_route_writes_only_if_the_job_may(config, install, options, sandbox):
    install("codex", codex_says("All green."), CODEX_DONE)
    ending = await run_on_codex(make_run(config, **options), "prompt")
    assert (ending.outcome, ending.report) == (Outcome.OK, "All green.")
    assert f"--model=gpt-x --config model_reasoning_effort=low --sandbox {sandbox}" in given(
        config, "arguments"
    )


async def test_a_guest_cannot_use_a_codex_route(config):
    ending = await run_on_codex(make_run(config, operator=False, workspace=None), "prompt")
    assert (ending.outcome, "only an operator's job" in ending.reason) == (Outcome.ERROR, True)


async def test_a_codex_route_needs_a_sandbox(config, install, monkeypatch):
    install("codex", codex_says("Done."), CODEX_DONE)
    monkeypatch.setattr(bubblewrap, "program", lambda: None)
    ending = await run_on_codex(make_run(config), "prompt")
    assert (ending.outcome, "without bubblewrap" in ending.reason) == (Outcome.ERROR, True)
