"""Nightbell's own format: one `[[job]]` table for each job, with options under the names that users type."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import tomli_w

from commands.grammar import OPTIONS, fold, parse_name
from commands.grammar.mistake import echo
from commands.grammar.option_types import SWITCH
from commands.grammar.values import parse_choice
from commands.transfer.entry import Entry, Listing
from runner.kinds.traits import DEFAULT_KIND, Kind
from runner.toml_text import parse_toml
from scheduler.model.job import as_lesson
from scheduler.model.job_records import Pause
from scheduler.model.refusal import Refusal, nearest
from scheduler.notifications.words import code, escape, iso

LOOKS_LIKE = re.compile(r"^[ \t]*(?:\[{1,2} ?jobs?\b|job = \[)", re.MULTILINE | re.IGNORECASE)
_TABLE = re.compile(r"[ \t]*\[\[ ?job ?]]")
_KEYS = ("kind", "when", "since", "task", "lessons", "paused", "paused_until", "paused_by_all", *OPTIONS)
_PREAMBLE = "# Nightbell jobs. To load them, send this file to the bot, or: nightbell say import FILE\n"


def write(entries: Iterable[Entry]) -> str:
    tables = []
    for entry in entries:
        table: dict[str, Any] = {"name": entry.name, "kind": str(entry.kind), "when": entry.when}
        if entry.since is not None:
            table["since"] = iso(entry.since)
        table |= entry.options
        if pause := entry.pause:
            table["paused"] = True
            table |= {"paused_until": iso(pause.until)} if pause.until else {}
            table |= {"paused_by_all": True} if pause.by_all else {}
        table |= {"lessons": entry.lessons} if entry.lessons else {}
        # A multi-line string would lose a carriage return.
        task = tomli_w.dumps({"task": entry.task}, multiline_strings="\r" not in entry.task)
        tables.append(f"[[job]]\n{tomli_w.dumps(table)}{task if entry.task else ''}")
    return "\n".join([_PREAMBLE, *(tables or ["job = []\n"])])


def read(text: str) -> Listing:
    try:
        document = parse_toml(text)
    except ValueError as error:
        raise Refusal("invalid", f"In that file, {escape(str(error)[:200])}") from None
    tables = document.pop("job", [])
    if document or not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        stray = echo(next(iter(document), "job"))
        raise Refusal("invalid", f"{stray} is out of place: each job starts with a line `[[job]]`.")
    places = [f"Line {number}" for number, line in enumerate(text.split("\n"), 1) if _TABLE.match(line)]
    if len(places) != len(tables):
        places = [f"Job {number}" for number in range(1, len(tables) + 1)]
    listing = Listing(source="Nightbell", foreign=False)
    names: dict[str, str] = {}
    for place, table in zip(places, tables, strict=True):
        try:
            entry = _entry(place, table)
            if (first := names.setdefault(entry.name, place)) != place:
                raise Refusal("invalid", f"{code(entry.name)} is in {first.lower()} too. Rename one of them.")
            listing.entries.append(entry)
        except Refusal as refusal:
            listing.problems.append(f"{place}: {refusal.message}")
    return listing


def _entry(place: str, table: dict[str, Any]) -> Entry:
    texts: dict[str, str] = {}
    for typed, value in table.items():
        if (key := fold(typed)) not in _KEYS:
            near = nearest(key, _KEYS)
            advice = f"Did you mean {code(near)}?" if near else "See `help options`"
            raise Refusal("invalid", f"{echo(typed)} is not a key of a job. {advice}")
        if key in texts:
            raise Refusal("invalid", f"{code(key)} is given twice. Keep one of them.")
        texts[key] = _text(key, value) if key == "task" else _text(key, value).strip()
    for key in ("name", "when"):
        if not texts.get(key):
            raise Refusal("invalid", f'The job has no {code(key)}. Add a line `{key} = "…"`.')
    pause = Pause(until=_instant(texts, "paused_until"), by_all=_switch(texts, "paused_by_all"))
    return Entry(
        place=place,
        name=parse_name(texts.pop("name")),
        kind=Kind(parse_choice(texts.get("kind", DEFAULT_KIND), list(Kind))),
        when=texts["when"],
        task=texts.get("task", ""),
        lessons=tuple(dict.fromkeys(filter(None, texts.get("lessons", "").split("\n")))),
        options={key: text for key, text in texts.items() if key in OPTIONS},
        since=_instant(texts, "since"),
        pause=pause if _switch(texts, "paused", default=pause != Pause()) else None,
    )


def _text(key: str, value: Any) -> str:
    """People write `retries = 2`, `net = true` and lists, as well as strings."""
    items = value if isinstance(value, list) and key != "task" else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise Refusal("invalid", f"{code(key)} must be a text, a number, `true` or `false`.")
    if key == "lessons":
        return "\n".join(as_lesson(str(item)) for item in items)
    return ",".join(str(item).lower() if isinstance(item, bool) else str(item) for item in items)


def _switch(texts: dict[str, str], key: str, *, default: bool = False) -> bool:
    return bool(SWITCH.read(texts[key])) if key in texts else default


def _instant(texts: dict[str, str], key: str) -> float | None:
    if not (text := texts.get(key)):
        return None
    try:
        moment = datetime.fromisoformat(text.upper())
        if moment.tzinfo and 1970 <= moment.year < 3000:
            return moment.timestamp()
    except ValueError:
        pass
    raise Refusal(
        "invalid", f"{code(key)} is {echo(text)}. Write it with its offset, as in `2031-03-05T09:00:00Z`."
    )
