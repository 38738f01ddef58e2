"""The geometry of the plots and the timeline. The templates draw it as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median
from zoneinfo import ZoneInfo

from scheduler.model.job import Job
from scheduler.model.run import Run
from scheduler.schedules.schedule import next_fire
from scheduler.settings import DAY

_DOT_GAP = 15 * 60  # dots closer than this overlap at any width
_MARK_HOURS = 6


@dataclass(frozen=True, slots=True)
class Bar:
    """In percent of the plot."""

    left: float
    width: float
    height: float
    run: Run
    value: str


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    bars: list[Bar]
    median: str
    median_height: float
    highest: str


def plot(title: str, points: Sequence[tuple[Run, float]], in_words: Callable[[float], str]) -> Plot | None:
    """Bars from zero, oldest first. None if there is nothing to compare."""
    values = [value for _, value in points]
    if len(values) < 2 or not (highest := max(values)):
        return None
    width = 70 / len(points)
    step = (100 - width) / (len(points) - 1)
    bars = [
        Bar(n * step, width, max(100 * value / highest, 1.5), run, in_words(value))
        for n, (run, value) in enumerate(points)
    ]
    middle = median(values)
    return Plot(title, bars, in_words(middle), 100 * middle / highest, in_words(highest))


@dataclass(frozen=True, slots=True)
class Course:
    """A watch's number over time. Its places are in percent, from the top left."""

    path: str
    ends_at: float
    limits: list[tuple[str, float, float]]  # each one's name, value and place
    values: list[float]
    since: float
    until: float


def course(changes: Sequence[tuple[float, float]], until: float, limits: dict[str, float]) -> Course | None:
    """Steps, since a number holds until a look finds another. None until it has been read twice."""
    if not changes or (until := max(until, *(at for at, _ in changes))) <= (since := changes[0][0]):
        return None
    values = [value for _, value in changes]
    low, high = min(*values, *limits.values(), math.inf), max(*values, *limits.values(), -math.inf)

    def place(value: float) -> float:
        return round(100 * (high - value) / (high - low), 2) if high > low else 50

    steps = "".join(
        f"H{100 * max(at - since, 0) / (until - since):.2f}V{place(value)}" for at, value in changes[1:]
    )
    marks = [(name, limit, place(limit)) for name, limit in limits.items()]
    return Course(f"M0 {place(values[0])}{steps}H100", place(values[-1]), marks, values, since, until)


def day_ends(job: Job, now: float) -> float:
    return min(now + DAY, job.options.expires or math.inf)


def dots(job: Job, now: float) -> str:
    """A path with a dot where the job fires, in percent of the next 24 hours."""
    path, fire, end = "", job.next_fire, day_ends(job, now)
    while fire is not None and fire < end:
        path += f"M{100 * max(fire - now, 0) / DAY:.1f} 1h.001"
        fire = next_fire(job.schedule, job.tz, max(fire, now) + _DOT_GAP - 1)
    return path


def hour_marks(now: float, tz: str) -> list[tuple[float, str]]:
    """Every sixth hour of the local clock, in percent of the next 24 hours. Midnight bears its day's name."""
    quarters = range(math.ceil(now / 900) * 900, int(now + DAY), 900)  # some zones are 45 minutes off
    return [
        (round(100 * (instant - now) / DAY, 2), f"{local:%H:%M}" if local.hour else f"{local:%a}")
        for instant in quarters
        if not (local := datetime.fromtimestamp(instant, ZoneInfo(tz))).minute
        and not local.hour % _MARK_HOURS
    ]
