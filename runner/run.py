"""A run as its own process sees it. Agents, scripts, watches and tools all work through this."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from runner.config import RunnerConfig
from runner.kinds.traits import DEFAULT_KIND
from runner.spec import Findings, Outcome, Pin, RunSpec
from runner.workspace.paths import JobFiles


@dataclass(frozen=True, slots=True, kw_only=True)
class Ending(Findings):
    """How the work ended. The child masks it, writes the report and makes a `RunResult` of it."""

    report: str = ""


@dataclass(frozen=True, slots=True)
class Illusion:
    """The sandbox kept a command from doing what it meant to, whatever its exit code."""

    text: str  # with the setting that cures it
    place: str = ""  # the path that it is about
    lost: str = ""  # the name of a file that was thrown away


class Failure(Exception):
    """Something expected went wrong. From a tool, the model is told; from elsewhere, it ends the run."""


class Stop(Exception):
    """Ends a run from anywhere inside it, a sub-agent included."""

    def __init__(self, outcome: Outcome, reason: str, **more: Any) -> None:
        super().__init__(reason)
        self.ending = Ending(outcome=outcome, reason=reason, **more)


class NeedsApproval(Exception):
    """Raised by a tool, before it does anything, with the exact action that the owner is to approve."""


class Progress(Protocol):
    def __call__(self, tokens_in: int, tokens_out: int, cost: float | None = None, /) -> None:
        """A sign of life for `idle`, with what was spent since the last, so that a killed run is counted."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    spec: RunSpec
    config: RunnerConfig
    workspace: Path
    hidden: tuple[Path, ...]  # the bot's data, config, key files and socket
    served: Pin | None  # what the route resolved to just before the run started
    mask: Callable[[str], str]  # replaces the value of every key and secret
    progress: Progress
    is_held: Callable[[], bool] = lambda: False  # a cap is reached, so no request may follow
    on_illusion: Callable[[Illusion], None] = lambda _: None
    approved: bool = False  # True only for the one tool call that the owner approved

    @classmethod
    def of_no_job(cls, config: RunnerConfig) -> Self:
        """For trying a part ahead of time."""
        spec = RunSpec(
            run_id="", fire_id="", job_id="", job_name="", kind=DEFAULT_KIND, task="", tz="UTC", due_at=0
        )
        return cls(
            spec=spec,
            config=config,
            workspace=config.data_dir,
            hidden=(),
            served=None,
            mask=str,
            progress=lambda *_: None,
        )

    @property
    def route_name(self) -> str:
        return self.config.route_name(self.spec.options.model)

    @property
    def is_on_codex(self) -> bool:
        route = self.config.models.get(self.route_name)
        return bool(route and route.server.is_program)

    @property
    def files(self) -> JobFiles:
        return JobFiles(self.config.data_dir, self.spec.job_id)

    @property
    def rehearses_script(self) -> bool:
        """Such a run gets no network, since nothing makes the network read-only."""
        return self.spec.rehearsal and self.spec.kind.traits.task_is_command

    @property
    def must_ask(self) -> bool:
        """Whether a write or a command needs the owner's approval first."""
        workspace = self.config.workspaces.get(self.spec.options.workspace or "")
        # What a model writes there, the next script may run outside the sandbox.
        exposed = bool(workspace and workspace.scripts_unconfined)
        return (self.spec.options.mode == "strict" or exposed) and not self.approved
