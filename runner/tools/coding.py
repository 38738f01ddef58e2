"""Hands a task to Codex or Claude Code, inside the sandbox.

Each gets the network, to reach its vendor, and its login file. It does not get the owner's settings, as
those can name programs to run. The commands that it runs itself have a network only with `net=on`.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from runner.masking import MASK
from runner.run import Ending, Failure, NeedsApproval, Run
from runner.sandbox import Completed, run_command
from runner.sandbox.command import Needs, as_text, is_unguarded
from runner.sandbox.environment import inherited
from runner.spec import Outcome
from runner.tools.catalogue import granted
from runner.words import one_line
from runner.workspace import snapshot
from runner.workspace.folder import real

# For each program: the variable that moves its folder, that folder in the home, and its login file.
_LOGINS = {
    "codex": ("CODEX_HOME", ".codex", "auth.json"),
    "claude": ("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"),
}
_TOKEN = re.compile(r'"([\w.-]{40,})"')
# Codex gives no code with an error, only these sentences.
_OUTAGE = re.compile(
    r"status:? (401|402|403|429|502|503|529)\b|usage limit|quota exceeded|out of credits|spend cap"
    r"|at capacity|high demand|stream disconnected|error sending request|connection failed|not logged in"
    r"|sign in again",
    re.IGNORECASE,
)
_STEP_CHARS = 300

Listener = Callable[[dict[str, Any]], None]


async def codex_run(run: Run, task: str) -> str:
    _ask_first(run, f"codex_run\n{task}")
    return await _codex(run, task, may_write=True)


async def claude_code_run(run: Run, task: str) -> str:
    _ask_first(run, f"claude_code_run\n{task}")
    arguments = ["--print", "--output-format", "json", "--no-session-persistence"]
    # A workspace's own settings could name hooks and servers, and a model can write those.
    arguments += ["--setting-sources", "user", "--strict-mcp-config", "--permission-mode", "acceptEdits"]
    if run.spec.options.net is True:
        arguments += ["--tools", "Read,Edit,Write,Glob,Grep,Bash", "--allowedTools", "Bash"]
    else:  # its shell would share the network that it needs itself
        arguments += ["--tools", "Read,Edit,Write,Glob,Grep"]
    done = await _launch(run, "claude", arguments, task)
    end = next((event for event in _events(done.stdout) if event.get("type") == "result"), {})
    usage = end.get("usage") or {}
    read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    run.progress(sum(usage.get(kind) or 0 for kind in read), usage.get("output_tokens") or 0)
    answer = end.get("result")
    if end.get("is_error") or not done.ok or not answer:
        why = answer or "; ".join(end.get("errors") or []) or _no_answer(done)
        raise Failure(f"Claude Code failed: {why}")
    denied = sorted({denial["tool_name"] for denial in end.get("permission_denials") or []})
    return f"{answer}\n\n[It was refused some calls of: {', '.join(denied)}]" if denied else str(answer)


async def run_on_codex(run: Run, prompt: str, on_step: Callable[[str], None] = lambda _: None) -> Ending:
    """A whole run on a `codex` route. Codex cannot ask the owner, so in strict mode it only reads."""

    def listen(event: dict[str, Any]) -> None:
        if step := _step(event):
            on_step(one_line(run.mask(step), _STEP_CHARS))

    spec = run.spec
    route = run.config.models[run.route_name]
    model = run.served.model if run.served else route.model
    arguments = [] if model == "default" else [f"--model={model}"]
    if route.reasoning_effort:
        arguments += ["--config", f"model_reasoning_effort={route.reasoning_effort}"]
    try:
        if not spec.operator:
            raise Failure("Codex runs commands, so only an operator's job may use it. Choose another model")
        if is_unguarded(run):
            raise Failure(
                "without bubblewrap, Codex could read the bot's keys and could not ask first. "
                "Choose another model, and give it tools=+codex_run"
            )
        tools = granted(spec.options, spec.operator, spec.rehearsal, run.config)
        may_write = not run.must_ask and not {"shell", "write_file", "edit_file"}.isdisjoint(tools)
        if may_write and (obstacle := snapshot.take(run)):  # Codex cannot ask
            raise Failure(snapshot.no_snapshot(obstacle))
        answer = await _codex(run, prompt, *arguments, may_write=may_write, listen=listen)
    except Failure as failure:
        outcome = Outcome.OUTAGE if _OUTAGE.search(str(failure)) else Outcome.ERROR
        return Ending(outcome=outcome, reason=str(failure))
    return Ending(outcome=Outcome.OK, report=answer)


def _step(event: dict[str, Any]) -> str:
    """What Codex has just done, if it is something that should not be done twice."""
    match event.get("item") if event.get("type") == "item.completed" else None:
        case {"type": "command_execution", "command": command, "exit_code": code}:
            return f"ran {command} (exit {code})"
        case {"type": "file_change", "status": "completed", "changes": changes}:
            return f"changed {', '.join(change['path'] for change in changes)}"
    return ""


def _ask_first(run: Run, action: str) -> None:
    if run.must_ask or (is_unguarded(run) and not run.approved):
        raise NeedsApproval(action)
    snapshot.before_write(run, action)


async def _codex(
    run: Run, task: str, *arguments: str, may_write: bool, listen: Listener | None = None
) -> str:
    words = ["exec", "--json", "--skip-git-repo-check", "--ephemeral", *arguments]
    words += ["--sandbox", "workspace-write" if may_write else "read-only"]
    if run.spec.options.net is True:
        words += ["--config", "sandbox_workspace_write.network_access=true"]
    done = await _launch(run, "codex", [*words, "-"], task, listen)
    answer, error, completed = "", "", False
    for event in _events(done.stdout):
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                answer = text
            case {"type": "error", "message": str(text)} | {"error": {"message": str(text)}}:
                error = text
            case {"type": "turn.completed", "usage": {"input_tokens": read, "output_tokens": written}}:
                run.progress(read, written)
                completed, error = True, ""
    if not (done.ok and completed and answer.strip()):
        raise Failure(f"Codex failed: {error or _no_answer(done)}")
    return answer


def _no_answer(done: Completed) -> str:
    return "it gave no answer" if done.ok else done.problem


def _events(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        with suppress(ValueError):
            if isinstance(event := json.loads(line), dict):
                yield event


async def _launch(
    run: Run, name: str, arguments: list[str], task: str, listen: Listener | None = None
) -> Completed:
    if not (found := shutil.which(name)):
        raise Failure(f"{name} is not on the bot's PATH. Install it, log in, and restart the bot")
    if not task.strip():
        raise Failure("The task is empty.")
    program = real(Path(found))
    variable, folder, file = _LOGINS[name]
    login = Path(os.environ.get(variable) or Path.home() / folder) / file
    logins = [login] if login.is_file() else []
    needs = Needs(
        net=True,
        is_agent=True,
        nests=name == "codex",
        read=_installation(program),
        write=logins,  # a refreshed token replaces the old one
        environment=inherited(variable),
        stdin=task.encode(errors="replace"),
    )
    unread = bytearray()

    def hear(chunk: bytes) -> None:
        if listen:
            lines, _, unread[:] = (unread + chunk).rpartition(b"\n")
            for event in _events(as_text(lines)):
                listen(event)
        run.progress(0, 0)

    done = await run_command(
        run,
        shlex.join(["exec", str(program), *arguments]),
        typed_by_operator=True,  # the command is ours, and whether to ask has been settled
        confined=True,
        needs=needs,
        on_output=hear,
    )
    for token in (token for path in logins for token in _TOKEN.findall(path.read_text())):
        done = replace(done, stdout=done.stdout.replace(token, MASK))
    return done


def _installation(program: Path) -> list[Path]:
    """An npm package needs its neighbours and Node, which may all be in the home folder."""
    packages = [folder for folder in program.parents if folder.name == "node_modules"]
    node = shutil.which("node")
    return [packages[-1], *([Path(node)] if node else [])] if packages else [program]
