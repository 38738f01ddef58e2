"""What is kept about a job beside its definition. Each goes when the job does."""

from dataclasses import dataclass, field

from runner.accounts.calendars.event import Event
from runner.learnt import Learnt
from runner.spec import Pin, Plan


@dataclass(frozen=True, slots=True)
class Seen:
    """What a watch last saw."""

    source: str  # what was watched then; after an edit, it is no baseline for something else
    value: str


@dataclass(frozen=True, slots=True)
class Numbers:
    """How the number that a watch reads has moved."""

    source: str
    changes: tuple[tuple[float, float], ...]  # when each value was first read, and that value


@dataclass(frozen=True, slots=True)
class KeptPlan:
    """A plan, and what it was made for."""

    version: int
    pin: Pin | None
    task: str  # its digest: an event that came before an edit still brings the old task
    plan: Plan
    learnt: Learnt


@dataclass(frozen=True, slots=True)
class Standing:
    """The calls that a job may make without asking, and the job as it was when they were approved."""

    version: int
    folder: str | None
    calls: dict[str, str]  # as the owner was shown them, by their digests


@dataclass(frozen=True, slots=True)
class Origin:
    """The recipe that a job was made from, as it then read."""

    recipe: str
    digest: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Pause:
    until: float | None = None
    by_all: bool = False


@dataclass(frozen=True, slots=True)
class Switch:
    """What an import did to a job's pause, for `undo`."""

    version: int  # the job's, as the import left it
    edited: bool  # the import made that version
    before: Pause | None
    after: Pause | None


@dataclass(frozen=True, slots=True)
class Told:
    start: float
    uid: str
    title: str
    at: float  # every reminder of that event up to then is dealt with


@dataclass(frozen=True, slots=True, kw_only=True)
class Agenda:
    """What a reminder that follows calendars knows of them, and what it has rung for."""

    read_for: str = ""  # the parts of the job that `events` depend on
    events: dict[str, tuple[Event, ...]] = field(default_factory=dict)  # by calendar, as each was last read
    tried_at: float = 0
    failing_since: float | None = None
    since: float | None = None  # no event that began before this is owed; None while the job is off
    told: tuple[Told, ...] = ()
