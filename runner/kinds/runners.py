"""The code behind each kind of job that has a process. What is slow to import is imported on use."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module

from runner.config import RunnerConfig
from runner.kinds import script
from runner.kinds.traits import Kind
from runner.run import Ending, Failure, Run
from runner.spec import RunOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class Runner:
    work: Callable[[Run], Awaitable[Ending]]
    warm: Callable[[RunnerConfig, str], object] = lambda *_: None  # ahead of the runs on that route
    so_far: Callable[[Run], str] = lambda _: ""  # the report of a run that was cut short
    check: Callable[[RunOptions], None] = lambda _: None  # raises `Failure` for a job that could not run


async def _run_agent(run: Run) -> Ending:
    from runner.kinds.agent import run_agent

    return await run_agent(run)


def _warm_agent(config: RunnerConfig, route: str) -> None:
    from runner.kinds.agent import warm

    warm(config, route)


def _journal_so_far(run: Run) -> str:
    from runner.unfinished import left_behind

    return left_behind(run.spec, run.files.journal(run.spec.fire_id))


async def _run_watch(run: Run) -> Ending:
    from runner.kinds.watch import run_watch

    return await run_watch(run)


def _check_watch(options: RunOptions) -> None:
    from runner.kinds.watch import check

    check(options)


RUNNERS = {
    Kind.AGENT: Runner(work=_run_agent, warm=_warm_agent, so_far=_journal_so_far),
    Kind.SCRIPT: Runner(work=script.run_script, so_far=script.output_so_far),
    Kind.WATCH: Runner(
        work=_run_watch, warm=lambda *_: import_module("runner.kinds.watch.look"), check=_check_watch
    ),
}


def runner_of(kind: Kind) -> Runner:
    if kind not in RUNNERS:
        raise Failure(f"nothing here can run a job of the kind {kind}")
    return RUNNERS[kind]
