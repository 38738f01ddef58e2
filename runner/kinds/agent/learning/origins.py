"""Where a read's arguments came from, and so whether they can be used again."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import unquote

from runner.kinds.agent.checks.dates import MONTHS, WEEKDAYS, epochs_in, moments_in
from runner.kinds.agent.conversation import Call

_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d+")
# A year, alone or at the start of 20270104.
_YEAR = re.compile(r"(?<!\d)20[2-9]\d(?:[01]\d(?:[0-3]\d\d*)?)?(?!\d)")
_DAY_NAMES = {spelled for names in WEEKDAYS for name in names.split("|") for spelled in (name, name[:3])}
_LISTING = re.compile(r"\s*(ls|find)\b[^|;&]*")
# The parts of a call that are its language, and not its subject.
_SYNTAX = re.compile(
    r"https?://(www\.)?|\.\w{2,4}\b(?![\w.])|(?<!\S)-n ?\d+(?![\d,p])|(?<!\S)--?\w[\w-]*|(^|[|;&])\s*(git )?\w+ "
)
_FILLERS = {"a", "an", "and", "the", "of", "in", "on", "for", "to", "is", "api", "com", "org", "www"}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def holds_date(text: str, task: str) -> bool:
    """One that the task itself gives is the same every day."""
    text = unquote(text)
    spans = [moment[:2] for moment in (*moments_in(text), *epochs_in(text))]
    dates = {*(text[start:end] for start, end in spans), *_YEAR.findall(text)}
    names = (words_of(text) - words_of(task)) & {*MONTHS, *_DAY_NAMES}
    return bool(names) or any(date not in task for date in dates)


def calendar_in(text: str, task: str, now: datetime) -> tuple[str, ...]:
    """The parts of the present that one of its numbers may stand for, or be one off from."""
    numbers = {int(each) for each in set(_NUMBER.findall(text)) - set(_NUMBER.findall(task)) if len(each) < 4}
    steps = {"hour": timedelta(hours=1), "day": timedelta(1), "week": timedelta(7), "month": timedelta(28)}
    return tuple(
        f"{part} {value}"
        for part, value in _parts(now).items()
        if numbers & {_parts(now + way * steps.get(part, timedelta(1)))[part] for way in (-1, 0, 1)}
    )


def calendar_of(now: datetime) -> set[str]:
    return {f"{part} {value}" for part, value in _parts(now).items()}


def _parts(at: datetime) -> dict[str, int]:
    return {
        "hour": at.hour,
        "day": at.day,
        "weekday": at.isoweekday(),
        "yearday": at.timetuple().tm_yday,
        "week": at.isocalendar().week,
        "month": at.month,
    }


def is_listing(call: Call) -> bool:
    command = str(call.arguments.get("command", "")) if call.name == "shell" else ""
    return call.name == "list_files" or bool(_LISTING.fullmatch(command))


def subject_of(call: Call) -> str:
    return " ".join(str(value) for value in call.arguments.values() if value is not None)


@dataclass(slots=True)
class Shown:
    """What the model had before it when it made a call."""

    task: set[str]  # its words
    unprompted: set[str] = field(default_factory=set)  # the words of its earlier reads that nothing prompted
    contents: set[str] = field(default_factory=set)  # the words of pages, files and data
    listings: dict[str, set[str]] = field(default_factory=dict)  # the words of each, by its digest

    def add(self, text: str, *, listing: bool = False) -> None:
        if listing:
            self.listings[digest(text)] = words_of(text)
        else:
            self.contents |= words_of(unquote(text))

    def prompted(self, call: Call) -> bool:
        """Whether what it read may have told it to make this call."""
        return bool((self._open_words(call) - self.unprompted) & self.contents)

    def listings_for(self, call: Call) -> tuple[str, ...]:
        """Those from which it may have picked a file. With another file there, it might pick that."""
        words = self._open_words(call)
        return tuple(name for name, listed in self.listings.items() if words & listed)

    def _open_words(self, call: Call) -> set[str]:
        subject = unquote(subject_of(call))
        return (
            words_of(subject if call.name == "web_search" else _SYNTAX.sub(" ", subject))
            - self.task
            - _FILLERS
        )
