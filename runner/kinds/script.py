"""A script job: a shell command whose output is the report."""

from contextlib import suppress

from runner import sent_files
from runner.run import Ending, Failure, Run
from runner.sandbox import run_command
from runner.sandbox.command import Needs, as_text
from runner.spec import Outcome
from runner.words import code_block


async def run_script(run: Run) -> Ending:
    def keep(chunk: bytes) -> None:
        run.progress(0, 0)
        # Only a timeout reads this, so a full disk is no reason to stop the script.
        with suppress(OSError), run.files.output.open("ab") as file:
            file.write(chunk)

    run.files.output.unlink(missing_ok=True)
    try:
        given, seen = await _accounts(run)
    except Failure as failure:
        return Ending(outcome=Outcome.ERROR, reason=str(failure), source_down=True)
    stdin = "\n".join([*given, *(data.text for data in run.spec.data)]).encode(errors="replace")
    with sent_files.out_folder(run) as out:
        needs = Needs(stdin=stdin, environment={"NIGHTBELL_OUT": str(out)}, out=out if out.is_dir() else None)
        done = await run_command(run, run.spec.task, typed_by_operator=True, needs=needs, on_output=keep)
        unsent = sent_files.collect(run, out)
    report = _as_report(done.output)
    if done.ok and unsent:
        return Ending(outcome=Outcome.ERROR, report=report, reason=unsent, retryable=False)
    if done.ok:
        return Ending(outcome=Outcome.OK, report=report, silent=not report, seen=seen)
    return Ending(outcome=Outcome.ERROR, report=report, reason=done.problem, retryable=not done.misled)


async def _accounts(run: Run) -> tuple[list[str], str | None]:
    if not (run.spec.options.calendar or run.spec.options.mail):
        return [], None
    from runner.accounts.given import given_texts

    return await given_texts(run)


def output_so_far(run: Run) -> str:
    try:
        return _as_report(as_text(run.files.output.read_bytes()))
    except FileNotFoundError:
        return ""


def _as_report(output: str) -> str:
    return code_block(output.lstrip("\n")) if output.strip() else ""
