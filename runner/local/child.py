"""A run's own process, from the fork to the exit code."""

import asyncio
import os
import pickle
import select
import signal
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from runner.config import RunnerConfig
from runner.kinds.runners import runner_of
from runner.local import processes, record
from runner.local.lease import Lease
from runner.masking import masker
from runner.models.meter import Meter
from runner.reports import conclude, explain
from runner.run import Ending, Progress, Run
from runner.sandbox import run_command
from runner.sent_files import with_files
from runner.spec import Outcome, Pin, RunResult, RunSpec
from runner.words import code_block, paragraphs
from runner.workspace import snapshot
from runner.workspace.folder import open_workspace
from runner.workspace.paths import JobFiles

EXIT_CODES = {Outcome.OK: 0, Outcome.NEEDS_HUMAN: 2}
EXIT_ERROR = 1
# The bot enforces the timeout. This long after it, a process whose bot is gone or frozen ends itself.
_OWN_TIMEOUT_GRACE = 5
_CHECK_OUTPUT_CHARS = 4_000


@dataclass(frozen=True, slots=True)
class Order:
    spec: RunSpec
    hidden: tuple[Path, ...]
    served: Pin | None
    die_with_parent: bool
    lease: Lease | None = None  # on a worker

    def as_run(self, config: RunnerConfig, progress: Progress) -> Run:
        return Run(
            spec=self.spec,
            config=config,
            workspace=open_workspace(self.spec, config, self.hidden),
            hidden=self.hidden,
            served=self.served,
            mask=masker(config),
            progress=progress,
        )


class Reporter:
    """Tells the bot and the record how the run is going."""

    def __init__(self, channel: socket.socket, path: Path) -> None:
        self._channel, self._path = channel, path
        self.spent = Meter()

    def progress(self, tokens_in: int, tokens_out: int, cost: float | None = None) -> None:
        line = record.tokens_line(tokens_in, tokens_out, cost)
        if tokens_in or tokens_out:
            self.spent.add(tokens_in, tokens_out, cost)
            record.append(self._path, line)
        self._send(line)

    def finish(self, result: RunResult) -> None:
        line = record.result_line(self.spent.written_into(result))
        record.append(self._path, line, durably=True)
        self._send(line)

    def _send(self, line: bytes) -> None:
        with suppress(OSError):  # the bot is gone, and the next one reads the record
            self._channel.sendall(line)


def main(channel: socket.socket, config: RunnerConfig) -> int:
    """Says who it is, and gets its order only once the bot has that on disk."""
    processes.lead_a_run()
    channel.sendall(b"%d\n" % os.getpid())
    with channel.makefile("rb") as stream:
        order: Order = pickle.load(stream)
    spec = order.spec
    signal.signal(signal.SIGTERM, lambda *_: _end_now(channel))
    threading.Thread(target=_end_if_abandoned, args=(channel, order), daemon=True).start()
    os.umask(0o077)
    os.environ.update(TZ=spec.tz, NIGHTBELL_JOB_ID=spec.job_id, NIGHTBELL_JOB_NAME=spec.job_name)
    time.tzset()

    files = JobFiles(config.data_dir, spec.job_id)
    reporter = Reporter(channel, files.process)
    try:
        run = order.as_run(config, _under_lease(order, files, reporter.progress))
        spent = reporter.spent
        run = replace(
            run, is_held=lambda: spec.is_past_allowance(spent.tokens, spent.cost) or files.hold.exists()
        )
        os.chdir(run.workspace)
        snapshot.before_start(run)
        # Not asyncio.run, which would wait for whatever threads and tasks the work left behind.
        ending = asyncio.new_event_loop().run_until_complete(_work(run))
    except BaseException as error:
        ending = _failed(error, spec)
    processes.kill_own_descendants()
    if ending.outcome is Outcome.HELD:
        ending = replace(ending, report="")  # the same run will write it
    appendix, deleted, dropped = snapshot.finish(spec, config.data_dir)
    result = conclude(
        ending,
        files.report(spec.run_id),
        masker(config),
        appendix,
        safe_to_repeat=spec.kind.traits.safe_to_repeat,
    )
    result = with_files(result, spec, config.data_dir)
    with suppress(OSError):
        files.output.unlink()
    reporter.finish(replace(result, served=result.served or order.served, deleted=deleted, dropped=dropped))
    return EXIT_CODES.get(result.outcome, EXIT_ERROR)


def _under_lease(order: Order, files: JobFiles, progress: Progress) -> Progress:
    """A tool call is journaled, then reported as progress, then executed. So that is where a leased run waits."""
    if not (lease := order.lease):
        return progress
    journal = files.journal(order.spec.fire_id)

    def end_with_lease() -> None:
        lease.wait_for_end()
        _interrupt()

    def progress_safely(tokens_in: int, tokens_out: int, cost: float | None = None) -> None:
        progress(tokens_in, tokens_out, cost)
        lease.wait_until_safe(journal)

    threading.Thread(target=end_with_lease, daemon=True).start()
    lease.wait_until_safe(journal)
    return progress_safely


def _end_if_abandoned(channel: socket.socket, order: Order) -> None:
    # The bot sends nothing after the order, so the channel becomes readable only by closing.
    watched = [channel] if order.die_with_parent else []
    select.select(watched, [], [], order.spec.time_left + _OWN_TIMEOUT_GRACE)
    _interrupt()


def _interrupt() -> None:
    # On the main thread, so that the work stands still and does not act on its commands' deaths.
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _end_now(channel: socket.socket) -> None:
    try:
        processes.kill_own_descendants()
        channel.send(record.TERMINATED_LINE, socket.MSG_DONTWAIT)
    finally:
        os._exit(EXIT_ERROR)


def _failed(error: BaseException, spec: RunSpec) -> Ending:
    """This is no verdict of the work's own, which may be done, or half done."""
    return Ending(outcome=Outcome.ERROR, reason=explain(error), retryable=spec.kind.traits.safe_to_repeat)


async def _work(run: Run) -> Ending:
    try:
        ending = await runner_of(run.spec.kind).work(run)
        if ending.outcome == Outcome.OK and run.spec.options.check and not run.spec.rehearsal:
            return await _checked(run, run.spec.options.check, ending)
    except Exception as error:
        return _failed(error, run.spec)
    return ending


async def _checked(run: Run, check: str, ending: Ending) -> Ending:
    run.progress(0, 0)
    snapshot.before_check(run)
    # After an agent, `make test` runs what the model wrote, so it never leaves the sandbox.
    done = await run_command(
        run, check, typed_by_operator=True, confined=not run.spec.kind.traits.task_is_command
    )
    if done.ok:
        return ending
    tail = run.mask(done.output)[-_CHECK_OUTPUT_CHARS:]
    return replace(
        ending,
        outcome=Outcome.ERROR,
        reason=f"the check failed, {done.problem}",
        report=paragraphs(ending.report, "**The check failed**", code_block(f"$ {check}\n{tail}")),
        silent=False,
        seen=None,
    )
