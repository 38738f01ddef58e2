"""Decides how far a command is confined, and runs it."""

import asyncio
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from runner.config import RunnerConfig
from runner.run import Failure, Illusion, NeedsApproval, Run
from runner.sandbox import bubblewrap, discarded, git_identity, repositories
from runner.sandbox.blind_spots import misleading, passed_over
from runner.sandbox.environment import command_environment
from runner.sandbox.hints import hint
from runner.sandbox.inside import Inside, file_in_memory
from runner.sandbox.limits import Execution
from runner.sandbox.machine import Machine
from runner.sandbox.reading.deleting import cannot_delete
from runner.sandbox.reading.steps import Reading
from runner.sandbox.view import SHARED_MEMORY, Access, View
from runner.words import last_line, one_line
from runner.workspace import snapshot
from runner.workspace.folder import real, settings_of

if TYPE_CHECKING:
    from runner.proxy.gateway import Gateway

MAX_COMMAND_BYTES = 130_000  # Linux takes no longer argument
SHELL = shutil.which("bash", path="/bin:/usr/bin") or "/bin/sh"
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


@dataclass(frozen=True, slots=True)
class Completed:
    exit_code: int
    stdout: str
    stderr: str
    hint: str  # how to allow what it went without, or the limit that stopped it
    last_words: str  # the last line of its errors, else of its output; masked
    misled: bool = False  # the sandbox kept it from doing what it meant to, whatever its exit code

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and not self.misled

    @property
    def output(self) -> str:
        """Errors come last rather than in between, so that the same output always reads the same."""
        gap = "\n" if self.stdout and self.stderr and not self.stdout.endswith("\n") else ""
        return self.stdout + gap + self.stderr

    @property
    def problem(self) -> str:
        """Why it failed, in one line."""
        if self.misled:
            return self.hint
        said = ": ".join(filter(None, [f"exit {self.exit_code}", self.last_words]))
        return f"{said.rstrip('.')}. {self.hint}" if self.hint else said


@dataclass(frozen=True, slots=True, kw_only=True)
class Needs:
    """What a program must have beyond what the job gives its commands."""

    net: bool = False
    nests: bool = False  # it makes a sandbox of its own
    is_agent: bool = False  # it looks around for its own purposes, so it gets no stand-ins
    read: Sequence[Path] = ()
    write: Sequence[Path] = ()
    out: Path | None = None  # a folder to write to, though it lies among the bot's data
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: bytes = b""


_NO_NEEDS = Needs()


def as_text(output: bytes | bytearray) -> str:
    return _TERMINAL_CODES.sub("", output.decode(errors="replace")).replace("\0", "")


def is_sandboxed(config: RunnerConfig) -> bool:
    return config.sandbox.kind == "bubblewrap" and bool(bubblewrap.program())


def is_unguarded(run: Run) -> bool:
    """Whether a command would run with all that the bot's user has, on a machine that is not the bot's alone."""
    return not is_sandboxed(run.config) and run.config.sandbox.kind != "container"


async def run_command(
    run: Run,
    command: str,
    *,
    typed_by_operator: bool,
    confined: bool = False,
    needs: Needs = _NO_NEEDS,
    on_output: Callable[[bytes], None] | None = None,
) -> Completed:
    """Runs a shell command in the workspace. `confined` overrules the workspace's `scripts_unconfined`."""
    _permit(run, command, typed_by_operator)
    trusted = typed_by_operator and not confined and not run.spec.rehearsal
    unconfined = trusted and settings_of(run.spec, run.config).scripts_unconfined
    view = (
        View(run, needs.read, needs.write, needs.out) if is_sandboxed(run.config) and not unconfined else None
    )
    environment = {**command_environment(run), **needs.environment}
    allowed = needs.net or (not run.rehearses_script and run.spec.options.net)
    net, gateway = allowed is True, None
    if view and isinstance(allowed, tuple):
        from runner.proxy.gateway import Gateway
        from runner.proxy.routes import NO_CALLING_HOME

        gateway = Gateway(run, allowed)
        environment = NO_CALLING_HOME | environment | gateway.routes.variables

    by_a_model = needs.is_agent or not typed_by_operator
    execution = Execution(needs.stdin, on_output, spares_disk=by_a_model)
    words = [SHELL, "-c", command]
    reading = Reading(command, run.workspace, environment, lambda path: bool(view and view.is_the_jobs(path)))
    misled = machine = None
    if view and not needs.is_agent:
        machine = Machine(run, view, reading, environment, net=net, typed=typed_by_operator)
        misled = misleading(run, view, reading, net=net, typed=typed_by_operator)
    if misled and typed_by_operator:
        return Completed(1, "", "", run.mask(misled.text), "", misled=True)
    if view:
        granted = [value for name, value in environment.items() if name != "PATH"]
        texts = [*reading.texts, *granted] if machine else []
        lost = await _run_sandboxed(
            run, execution, words, environment, view, machine, gateway, texts, net=net, nests=needs.nests
        )
        snapshot.settle(run, deletes=not cannot_delete(command, environment, view.is_writable))
        refused = Illusion(machine.refusal) if machine and machine.refusal else None
        if execution.exit_code:  # its own error says more, unless a model may pass over that
            misled = (lost if by_a_model else None) or refused
        else:
            errors = as_text(execution.stderr) if machine else ""
            misled = lost or refused or misled or passed_over(run, view, reading, errors)
    else:
        await execution.run(words, run.workspace, environment, (), None if unconfined else run.config.sandbox)

    stdout, stderr = as_text(execution.stdout), as_text(execution.stderr)
    if execution.exceeded:
        return Completed(
            execution.exit_code or 1, stdout, stderr, f"It was stopped: {execution.exceeded}", ""
        )
    if gateway and not execution.exit_code:
        missed = gateway.refusal(stderr) or (gateway.illusion if typed_by_operator else "")
        misled = misled or (Illusion(missed) if missed else None)
    if misled:
        run.on_illusion(misled)
        return Completed(execution.exit_code, stdout, stderr, run.mask(misled.text), "", misled=True)
    if not execution.exit_code:
        return Completed(0, stdout, stderr, "", "")
    if view and not stdout and stderr.startswith("bwrap: ") and (why := bubblewrap.check()):
        raise Failure(why)
    said = run.mask(stderr.strip() or stdout.strip())
    advice = run.mask(gateway.advice(said)) if gateway else ""
    advice = advice or hint(run, reading, said, environment, view, allowed)
    return Completed(execution.exit_code, stdout, stderr, advice, one_line(last_line(said), 200))


async def _run_sandboxed(
    run: Run,
    execution: Execution,
    words: list[str],
    environment: Mapping[str, str],
    view: View,
    machine: Machine | None,
    gateway: "Gateway | None",
    said: list[str],
    *,
    net: bool,
    nests: bool,
) -> Illusion | None:
    """Returns what is to be said of output that was thrown away, if there was any."""
    scratch = {real(Path.home()), SHARED_MEMORY} - {Path("/tmp")}
    held: dict[Path, int] = {}

    async def attend(exited: asyncio.Event) -> None:
        if await inside.reach(exited):
            held.update(
                (root, inside.hold(root)) for root in scratch if view.mounts.get(root) == Access.SCRATCH
            )
            if machine:
                machine.listen(inside, stack)
            if gateway:
                await gateway.open(inside.path(Path("/")).parent, stack)
            inside.release()

    with ExitStack() as stack:
        inside = Inside(stack)
        stand_ins, texts = machine.mounts(stack) if machine else ([], [])
        identity = file_in_memory(stack, git_identity.CONFIG)
        more = [*stand_ins, "--ro-bind-data", str(identity), str(git_identity.FILE), *inside.words]
        if gateway:
            texts.append(file_in_memory(stack, gateway.routes.hosts_file))
            more += ["--ro-bind-data", str(texts[-1]), "/etc/hosts"]
        wrapper = bubblewrap.wrapper(run, view, more, net=net, nests=nests)
        before, descriptors = stack.enter_context(wrapper)
        descriptors += [*texts, identity, *inside.descriptors]
        environment = {**git_identity.VARIABLES, **environment}
        try:
            await execution.run(
                [*before, *words], run.workspace, environment, descriptors, run.config.sandbox, attend
            )
        finally:
            for git in view.repositories:
                repositories.undo_redirection(git)
        if gateway:
            await gateway.drain()
        await inside.emptied()
        complaints = (discarded.complaint(run, view, *each, said) for each in sorted(held.items()))
        return next(filter(None, complaints), None)


def _permit(run: Run, command: str, typed_by_operator: bool) -> None:
    if not run.spec.operator:
        raise Failure("only an operator's job may run commands")
    if "\0" in command or len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise Failure(f"a command is at most {MAX_COMMAND_BYTES:,} bytes, and holds no NUL")
    if is_sandboxed(run.config):
        return
    if run.spec.rehearsal:
        raise Failure("a rehearsal runs commands only under bubblewrap, which keeps them from writing")
    if is_unguarded(run) and not (typed_by_operator or run.approved):
        raise NeedsApproval(command)
