"""What a job's fires have added to its plan. Runs read it and change it; the scheduler only keeps it."""

from dataclasses import dataclass

FIRES_TO_LEARN = 3
MISSES_TO_DROP = 3
MOST_TOLD = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """A read that the model made, or its answer when the guide asked what to read."""

    name: str  # of the tool, or of the question
    value: str  # JSON: the arguments, or the answer
    is_answer: bool = False
    words: str = ""  # what it reads, for the owner
    # It is repeated only while these hold.
    basis: tuple[str, ...] = ()  # digests of what it was chosen from
    calendar: tuple[str, ...] = ()  # such as "month 1", where it has a number that may be the month

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.value


@dataclass(frozen=True, slots=True)
class Cost:
    requests: int = 0
    tokens: int = 0


@dataclass(frozen=True, slots=True)
class LastFire:
    """A plain `ok` that the same inputs would bring again."""

    inputs: str  # their digest
    report: str  # empty if it was silent


@dataclass(frozen=True, slots=True, kw_only=True)
class Learnt:
    steps: tuple[Step, ...] = ()
    fires: int = 0  # good fires in a row that began with them, up to FIRES_TO_LEARN
    misses: int = 0  # fires in a row for which they were not enough
    calls: int = 0  # the most that the model made in one of the fires that it was learnt from
    cost: Cost = Cost()  # the mean of those fires
    saved: Cost = Cost()
    unchanged: int = 0  # fires that were recorded so
    last: LastFire | None = None

    @property
    def in_force(self) -> tuple[Step, ...]:
        return self.steps if self.fires >= FIRES_TO_LEARN else ()

    @property
    def reads(self) -> list[str]:
        return list(dict.fromkeys(step.words for step in self.in_force))


@dataclass(frozen=True, slots=True)
class News:
    """Changes to `Memory.told`."""

    told: tuple[str, ...] = ()  # by this report, if it is sent
    outdated: tuple[str, ...] = ()  # the item has changed or gone, so it would be news if it came back
