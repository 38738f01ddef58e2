"""What moves by itself: relative times, and what differs between fetches that are seconds apart. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from runner.kinds.watch.shop.amounts import amounts

MAX_LINES = 3_000  # beyond this, comparing two fetches takes too long
MAX_SPOTS = 100

_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|moment)s?\b\.?"
_SPAN = rf"(?:(?:\d{{1,4}} ?(?:{_UNIT}|[smhdwy]\b)|(?:an?|one|a few|few|several|half an) {_UNIT}),? ?(?:and )?){{1,4}}"
_ROUGHLY = r"(?:(?:about|almost|over|less than|more than) )?"
_FOREIGN_UNIT = (
    r"(?:se[ckg]\w*|min\w*|stunden?|std\b|tag(?:en)?|wochen?|monat(?:en)?|jahr(?:en)?|heures?|jours?|semaines?|mois|ans?"
    r"|horas?|d[ií]as?|semanas?|mes(?:es|[ei])?|años?|or[ae]|giorn[oi]|settiman[ae]|ann[oi]|u(?:ur|ren)|dag\w*"
    r"|we(?:ek|ken)|tim\w+|godz\w*|dni|секунд\w*|минут\w*|час\w*|д(?:ень|ня|ней)|недел\w+|месяц\w*|h)\b"
)
_FOREIGN_SPAN = rf"(?:\d{{1,4}}|eine[mr]|wenigen|une?|un[ao]|uma?|een|en|quelques|unos) ?{_FOREIGN_UNIT}"
_AGE = re.compile(
    rf"\b(?:{_ROUGHLY}{_SPAN}ago|just now|yesterday|gerade eben|gestern|à l.instant"
    r"|(?:(?<=updated )|(?<=posted )|(?<=published )|(?<=updated: ))(?:today|now|last (?:week|month|year))"
    rf"|(?:(?<=ends )|(?<=starts )|(?<=closes )|(?<=expires ))in {_ROUGHLY}{_SPAN}|{_SPAN}(?:left|remaining)"
    rf"|(?:vor|il y a|hace|há) {_FOREIGN_SPAN}|{_FOREIGN_SPAN} (?:fa|geleden|sedan|siden|temu|назад|atrás))\b"
    r"|\d{1,4} ?(?:秒|分[钟鐘]?|小[时時]|時間|天|日|초|분|시간|일) ?[前전]",
    re.IGNORECASE,
)
_AGE_HINT = re.compile(
    r"ago|now|terday|today|last |left|remaining|s in |eben|gestern|instant|vor |il y a|hace |há | fa"
    r"|geleden|sedan|siden|temu|назад|atrás|前|전"
)
_FIGURE = re.compile(r"(?<!\w)\w*\d\w*(?:[.,]\d+)*")
_PRICE_KEY = re.compile(r"price|cost|amount|\brate", re.IGNORECASE)
_LEAD = re.compile(r".*[:.|·–—] ")
_BLANK = "\0"
_EDGE = ""  # as a neighbour: the start or the end of the text
_NEIGHBOUR_CHARS = 60


@dataclass(frozen=True, slots=True)
class Spot:
    """A place that moves by itself, known by the lines around it."""

    before: str
    after: str
    lines: int = 0  # so many at most take turns there; 0 for a counter
    kept: str = ""  # a counter's line with its moving figures blanked, or how each turn starts


def ageless(line: str) -> str:
    return _AGE.sub(_BLANK, line) if _may_hold_age(line) else line


def _may_hold_age(text: str) -> bool:
    """Many times faster than the search itself, which matters for megabytes."""
    return bool(_AGE_HINT.search(text.lower()))


def first_age(text: str) -> str:
    found = next(filter(None, map(_AGE.search, filter(_may_hold_age, text.splitlines()))), None)
    return found[0] if found else ""


def steady(text: str, spots: Sequence[Spot]) -> list[tuple[str, str]]:
    """Each line that counts, as it is compared and as it is written."""
    lines = text.splitlines()
    keys: list[str | None] = [ageless(line) for line in lines]
    shapes = _shapes(lines) if spots else []
    for spot in spots:
        for index, key in _matches(spot, lines, shapes):
            keys[index] = key
    return [(key, line) for key, line in zip(keys, lines, strict=True) if key is not None]


def can_hold_spots(text: str) -> bool:
    """A text of one line is what is watched."""
    return 0 < text.count("\n") <= MAX_LINES


def moving_spots(texts: Sequence[str]) -> list[Spot]:
    """What moved only once is news that broke between two of the fetches."""
    if len(set(texts)) == 1 or not all(map(can_hold_spots, texts)):
        return []
    steps = [list(_spots(old.splitlines(), new.splitlines())) for old, new in pairwise(texts)]
    places = [{(spot.before, spot.after) for spot in step} for step in steps]
    return [
        spot
        for spot in dict.fromkeys(spot for step in steps for spot in step)
        if sum((spot.before, spot.after) in each for each in places) > 1
    ]


def _shapes(lines: list[str]) -> list[str]:
    """Lines without their figures, between two edges."""
    return [_EDGE, *(_FIGURE.sub(_BLANK, ageless(line)) for line in lines), _EDGE]


def _spots(old: list[str], new: list[str]) -> Iterator[Spot]:
    shapes = _shapes(new)
    matcher = SequenceMatcher(None, _shapes(old)[1:-1], shapes[1:-1])
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        was, now = old[old_start:old_end], new[start:end]
        if change == "equal":
            for index, (one, other) in enumerate(zip(was, now, strict=True), start):
                if ageless(one) != ageless(other) and (kept := _counter(ageless(one), ageless(other))):
                    yield Spot(_short(shapes[index]), _short(shapes[index + 2]), kept=kept)
        elif len(now) < len(new):
            lead = _LEAD.match(now[0]) if len(was) == len(now) == 1 else None
            kept = lead[0] if lead and was[0].startswith(lead[0]) else ""
            yield Spot(_short(shapes[start]), _short(shapes[end + 1]), max(len(was), len(now)), kept)


def _counter(one: str, other: str) -> str:
    """Empty if it is a price that moved."""
    prices = [[each.values for each in amounts(line) if each.currency] for line in (one, other)]
    if prices[0] != prices[1] or (not prices[0] and _PRICE_KEY.search(one)):
        return ""
    figures = iter(_FIGURE.findall(other))
    kept = _FIGURE.sub(lambda found: found[0] if found[0] == next(figures, "") else _BLANK, one)
    # When a clock's seconds move, so will its hours.
    return re.sub(rf"(?:[\d{_BLANK}]+[:T/-]){{1,5}}{_BLANK}", _BLANK, kept)


def _matches(spot: Spot, lines: list[str], shapes: list[str]) -> Iterator[tuple[int, str | None]]:
    if not spot.lines:
        pattern = re.compile(r"[\w\0][\w\0.,:/-]*".join(map(re.escape, spot.kept.split(_BLANK))))
        shape = _FIGURE.sub(_BLANK, spot.kept)[:3].partition(_BLANK)[0]
        for index, line in enumerate(lines):
            beside = _short(shapes[index]) == spot.before, _short(shapes[index + 2]) == spot.after
            # A bare figure has nothing but its place to be known by.
            placed = any(beside) if re.search(r"[^\W\d]", spot.kept) else all(beside)
            if placed and shapes[index + 1].startswith(shape) and pattern.fullmatch(ageless(line)):
                yield index, spot.kept
        return
    for start in (index for index, shape in enumerate(shapes[:-1]) if _short(shape) == spot.before):
        following = list(map(_short, shapes[start + 1 : start + spot.lines + 2]))
        end = start + following.index(spot.after) if spot.after in following else start
        yield from (
            (index, spot.kept or None) for index in range(start, end) if lines[index].startswith(spot.kept)
        )


def _short(shape: str) -> str:
    return shape[:_NEIGHBOUR_CHARS]
