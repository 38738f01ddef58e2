"""What a reminder that follows calendars knows of them, and what it has rung for."""

from dataclasses import dataclass, field

from runner.accounts.calendars.event import Event


@dataclass(frozen=True, slots=True)
class Told:
    start: float
    uid: str
    title: str
    at: float  # every reminder of that event up to then is dealt with


@dataclass(frozen=True, slots=True, kw_only=True)
class Agenda:
    read_for: str = ""  # the parts of the job that `events` depend on
    events: dict[str, tuple[Event, ...]] = field(default_factory=dict)  # by calendar, as each was last read
    tried_at: float = 0
    failing_since: float | None = None
    since: float | None = None  # no event that began before this is owed; None while the job is off
    told: tuple[Told, ...] = ()
