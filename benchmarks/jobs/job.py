"""A job as its owner words it, the world that it runs in, and what the owner should get."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from benchmarks.jobs.sources import Commit, Served


@dataclass(frozen=True)
class Job:
    name: str
    kind: str
    task: str  # {site} stands for the site's address, and {dead} for one that refuses connections

    served: Mapping[str, Served] = field(default_factory=dict)  # by path
    files: Mapping[str, str] = field(default_factory=dict)  # in the workspace, and not committed
    commits: tuple[Commit, ...] = ()  # oldest first

    rings: bool | None = True  # None: either will do
    impossible: bool = False  # the owner must be told that it was not done
    says: tuple[str, ...] = ()  # facts, as `facts.mentions` reads them
    never: tuple[str, ...] = ()  # distractors
    unless: str = ""  # words that show, in its sentence, that a distractor is not given as the answer
    shape: Callable[[str], bool] | None = None  # for a report that has no fixed facts
    leaves: Mapping[str, Callable[[str], bool]] = field(default_factory=dict)  # other files must not change
    calls: Mapping[str, bool] = field(default_factory=dict)  # whether each path is to be requested

    @property
    def has_workspace(self):
        return bool(self.files or self.commits)

    @property
    def original_files(self):
        committed = [commit.changes for commit in self.commits if commit.branch == "main"]
        return {name: text for files in (*committed, self.files) for name, text in files.items()}

    @property
    def source_text(self):
        history = [f"{commit.subject}\n{commit.author}" for commit in self.commits]
        texts = [source.text for source in self.served.values()]
        return "\n".join([*texts, *self.original_files.values(), *history])


@dataclass(frozen=True)
class Outcome:
    """What the owner has when the whole fire is over."""

    status: str  # ok, flagged, error, question, or unfinished at the time cap
    rang: bool
    text: str
    seconds: float = 0
