"""What a file says, in the words that a user would type."""

from dataclasses import dataclass, field

from runner.kinds.traits import Kind
from scheduler.model.job_records import Pause
from scheduler.notifications.words import code


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    place: str  # where in the file: `Line 12`, or `Job 3`
    name: str
    kind: Kind
    when: str
    task: str
    lessons: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    since: float | None = None  # what `every` counts from
    pause: Pause | None = field(default_factory=Pause)
    lost: tuple[str, ...] = ()  # what another scheduler's job had, and this one lacks

    @property
    def label(self) -> str:
        return f"{self.place}, {code(self.name)}"


@dataclass(slots=True, kw_only=True)
class Listing:
    source: str
    foreign: bool = True  # another scheduler's: it only adds jobs, and what does not fit is left out
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each names its place; markdown
    advice: list[str] = field(default_factory=list)
