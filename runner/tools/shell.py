"""The shell tool."""

from runner.run import NeedsApproval, Run
from runner.sandbox import run_command
from runner.workspace import snapshot


async def shell(run: Run, command: str) -> str:
    if run.must_ask:
        raise NeedsApproval(command)
    snapshot.before_write(run, command)
    done = await run_command(run, command, typed_by_operator=False)
    if done.ok:
        return done.output or "(no output)"
    # First, where cutting a long output cannot lose it.
    status = ". ".join(filter(None, [f"exit {done.exit_code}", done.hint]))
    return f"[{status}]\n{done.output}"


def exited_badly(tool: str, result: str) -> bool:
    return tool == shell.__name__ and result.startswith("[exit ")
