"""Finding the words that say when, anywhere in a sentence, and moving a schedule by them.

Unlike the grammar this may take the likeliest reading, since what it finds is shown and waits for a yes.
"""

import re
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from commands.grammar import COMMANDS, clock_text, fold, when_text
from commands.grammar.phrases.doubts import AMERICAN_ZONE, SHORT_ZONE
from commands.grammar.phrases.period import is_period
from commands.grammar.phrases.phrase import Phrase
from commands.grammar.phrases.scanner import read_span
from commands.grammar.phrases.vocabulary import MONTH, PART, is_time_word, plain_spelling, respelt
from commands.grammar.when import is_when, phrase_of, with_clock
from commands.grammar.zones import parse_zone
from scheduler.model.refusal import Refusal
from scheduler.schedules.cron_fields import DAY_NAMES
from scheduler.schedules.schedule import (
    MINUTES_A_DAY,
    At,
    Calendar,
    Cron,
    Every,
    Schedule,
    next_fire,
    timetable_of,
)
from scheduler.schedules.timetable import wall_time

_MOST_WORDS, _MOST_PIECES = 16, 5
_MOST_TRIES = 300  # of the parser, for one sentence: the tick waits meanwhile
_DAWN, _NEAR = 6 * 60, 3 * 60
# Alone, these are as likely to be part of the text: the morning news, the last 24 hours.
_WEAK = re.compile(rf"{PART}s?|{MONTH}|sun|sat|(?:the )?(?:[0-9]+(?:st|nd|rd|th)|last)(?: day)?|[0-9.]+")
_LENGTH = r"(?:half an|an?|[0-9.]+|[a-z]+) ?(?:h|m|hours?|hrs?|mins?|minutes?|days?|weeks?)\b"
_SHIFTS = (
    re.compile(rf"(?:by )?\b(?P<span>{_LENGTH}) (?P<way>later|earlier|sooner)"),
    re.compile(rf"\b(?P<way>back|forward|later|earlier)(?: by)? (?P<span>{_LENGTH})"),
    re.compile(rf"\b(?P<way>by) (?P<span>{_LENGTH})"),
)
_OFFSET = re.compile(rf"\b{_LENGTH} (?:before|after|ahead of|prior to) $", re.IGNORECASE)
_OF_AN_EVENT = re.compile(r" (?:before|after|ahead of|prior to)\b", re.IGNORECASE)
_IN_A_ZONE = re.compile(
    rf",? \(?(?:(?:{SHORT_ZONE})|(?:{AMERICAN_ZONE})(?: time|$|(?= to ))|(?P<place>\w+(?: \w+)??) time)\b\)?",
    re.IGNORECASE,
)
_PAUSE_ENDS = (
    (r"for the next|for about|for another", "for"),
    (
        r"(?:for )?(?:the rest of (?:the|this) week|this week|(?:the|this) weekend)|until next week",
        "until monday",
    ),
    (r"for the week", "for 1 week"),
    (r"(?:for (?:the rest of )?)?(?:today|the day|tonight)", "until tomorrow"),
    (r"(?:(?:until|till) )?(?:i'?m |i am |i get )?back(?: on)?", "until"),
    (r"a couple(?: of)?", "2"),
)


class Spotted(NamedTuple):
    when: str
    rest: str


class _Piece(NamedTuple):
    start: int
    end: int
    text: str


@lru_cache(maxsize=16)
def spot(sentence: str, *, repeating: bool = False, last: bool = False, whole: bool = False) -> Spotted:
    """The pieces that together say most: `June 12th` and `at 8am every year` are one time.

    Of two that say as much it takes the first, or else the `last`. A `whole` time has the words beside it
    that change its meaning, so that the parser refuses it, where it would otherwise be hours off.
    """
    sentence = re.sub(rf"(?i)\b(timer|alarm|reminder) for (?={_LENGTH})", r"\1 in ", sentence)
    pieces = _pieces(sentence)[:_MOST_PIECES]
    best: tuple[tuple[bool, bool, int], tuple[_Piece, ...]] = ((False, False, 0), ())
    choices = [each for size in range(len(pieces)) for each in combinations(pieces, size + 1)]
    for chosen in reversed(choices) if last else choices:
        text = " ".join(piece.text for piece in chosen)
        if is_when(text) and (phrase := phrase_of(text)) and (phrase.repeats or not repeating):
            exact = bool(phrase.clocks or phrase.rhythm or phrase.days.later)
            best = max(best, ((phrase.repeats, exact, len(text.split())), chosen), key=lambda each: each[0])
    found = [_widened(piece, sentence) if whole else piece for piece in best[1]]
    for piece in reversed(found):
        sentence = f"{sentence[: piece.start]} {sentence[piece.end :]}"
    return Spotted(" ".join(piece.text for piece in found), sentence.strip())


def _widened(piece: _Piece, sentence: str) -> _Piece:
    """`an hour before 5pm`, `3pm London time`, `check in 24 hours before`, and the `by` of `by 8am`."""
    start, end, text = piece
    if offset := _OFFSET.search(sentence[:start]):
        start, text = offset.start(), fold(offset[0] + text)
    elif not text.startswith(("at ", "on ", "in ", "every ")) and fold(f" {sentence[:start]}").endswith(
        " by"
    ):
        start = sentence.lower().rindex("by", 0, start)
    zone = _IN_A_ZONE.match(sentence, end)
    if zone and zone["place"]:
        try:
            parse_zone(zone["place"])
        except Refusal:  # `tea time`
            zone = None
    is_length = re.fullmatch(rf"in {_LENGTH}", text)
    if more := zone or (_OF_AN_EVENT.match(sentence, end) if is_length else None):
        end, text = more.end(), fold(text + more[0])
    return _Piece(start, end, text)


def _pieces(sentence: str) -> list[_Piece]:
    words = [
        _Piece(*word.span(), _mended(fold(word[0])))
        for word in re.finditer(r"\S*[^\s,.;:!?]|(?<=\d),", sentence)
    ]
    pieces, first, tries = [], 0, 0
    while first < len(words) and tries < _MOST_TRIES:
        end = first
        while end < min(len(words), first + _MOST_WORDS) and is_time_word(words[end].text):
            end += 1
        tries += end - first
        texts = ((last, _joined(words[first:last], sentence)) for last in range(end, first, -1))
        if found := next(((last, text) for last, text in texts if _says_when(text)), None):
            pieces.append(_Piece(words[first].start, words[found[0] - 1].end, found[1]))
        first = found[0] if found else first + 1
    return pieces


def _joined(words: list[_Piece], sentence: str) -> str:
    return " ".join(word.text + "," * sentence.startswith(",", word.end) for word in words).rstrip(",")


def _mended(word: str) -> str:
    return (
        word if is_time_word(word) or len(word) < 4 or word.endswith(("ey", "er", "ght")) else respelt(word)
    )


def _says_when(text: str) -> bool:
    plain = plain_spelling(text)
    dangles = re.search(r"^for |\b(?:from|starting|starts?|beginning|of|every|and)$", text)
    return phrase_of(text) is not None and not (dangles or _WEAK.fullmatch(plain) or _seconds(plain))


def _seconds(text: str) -> float:
    with suppress(Refusal):
        return span.seconds if (span := read_span(plain_spelling(text))) else 0
    return 0


def spot_new_time(sentence: str) -> Spotted:
    """In `move it from 8 to 9` it is `at 9`. A shift comes as seconds with a sign."""
    said = fold(sentence).rstrip(".!?")
    for shift in filter(None, (pattern.search(said) for pattern in _SHIFTS)):
        if seconds := _seconds(shift["span"]):
            sign = "-" if shift["way"] in ("earlier", "sooner", "forward") else "+"
            return Spotted(f"{sign}{seconds:.0f}", said.replace(shift[0], " "))
    said = re.sub(r"\b(?:instead of|rather than|not (?:at|just|only|on)) .*?(?=,|$)", "", said)
    if not re.search(r"\bevery [0-9]|\bhour", said):
        said = re.sub(r"\bfrom \S+(?: ?[ap]m)? (?=to )", "", said)
    hour = r"(?=[0-9]{1,2}\b(?! ?(?:[a-z]{3,}|/))|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b)"
    return spot(
        re.sub(rf"(?<![0-9] )(?<!quarter )(?:\b(?:to|for|do|say|try)|(?<=\bit)|^) ?\b{hour}", " at ", said),
        last=True,
    )


def spot_end(sentence: str) -> Spotted:
    """Of a pause, as `pause` takes it."""
    said = fold(sentence).rstrip(".!?")
    for pattern, plain in _PAUSE_ENDS:
        said = re.sub(rf"\b(?:{pattern})\b", plain, said)
    for start in list(re.finditer(r"\b(?:for|until|till?) ", said))[:_MOST_PIECES]:
        words = said[start.start() :].split()[:_MOST_WORDS]
        for count in range(len(words), 1, -1):
            with suppress(Refusal):
                end = " ".join(words[:count]).rstrip(",.")
                if (read := COMMANDS["pause"].word) and read(end):
                    return Spotted(end, said.replace(end, " ", 1))
    return Spotted("", sentence)


def spot_period(sentence: str) -> str:
    """The longest run of words that `agenda` takes."""
    words = re.sub(r"'s\b|[?!.,]", "", fold(sentence)).split()[:40]
    runs = (
        " ".join(words[at : at + size]) for size in range(4, 0, -1) for at in range(len(words) - size + 1)
    )
    return next((run for run in runs if not _WEAK.fullmatch(plain_spelling(run)) and is_period(run)), "")


def retimed(old: Schedule, said: str, tz: str, now: float) -> str:
    """What is not said stays: the days under a new time of day, and the time of day on new days."""
    if not (fire := old.instant if isinstance(old, At) else next_fire(old, tz, now)):
        return said
    wall = wall_time(fire, tz)
    minute, repeats = wall.hour * 60 + wall.minute, not isinstance(old, At)
    if said[0] in "+-":
        moved = wall + timedelta(seconds=int(said))
        once_a_day = (table := timetable_of(old, tz)) and len(table.times) == 1
        if isinstance(old, Cron | Calendar) and once_a_day and moved.date() == wall.date():
            return when_text(with_clock(old, moved.hour * 60 + moved.minute), tz)
        return "" if repeats else f"at {moved:%Y-%m-%d %H:%M}"
    phrase = phrase_of(said)
    if not phrase or phrase.rhythm or phrase.window or phrase.days.later or len(phrase.clocks or ()) > 1:
        return said
    if phrase.clocks and not (phrase.days.said or phrase.repeats):
        minute = _likeliest(phrase, minute)
        if isinstance(old, Cron | Calendar):
            return when_text(with_clock(old, minute), tz)
        ahead = wall.replace(hour=minute // 60, minute=minute % 60) > wall_time(now, tz)
        days = "daily" if repeats else f"at {wall:%Y-%m-%d}" if ahead else "at"
        return f"{days} {clock_text(minute)}"
    every = "every " if repeats and not phrase.repeats and phrase.days.said == {"weekdays"} else ""
    keeps_clock = not (phrase.clocks or phrase.part or (isinstance(old, Every) and not phrase.days.said))
    fuller = (
        f"{every}{said.removeprefix('on ') if every else said}{f' at {clock_text(minute)}' * keeps_clock}"
    )
    return fuller if is_when(fuller) else said


def _likeliest(phrase: Phrase, was: int) -> int:
    minutes = [each % MINUTES_A_DAY for clock in phrase.clocks or () for each in clock.meanings(phrase.part)]
    return min(minutes, key=lambda each: (each < _DAWN and abs(each - was) > _NEAR, abs(each - was)))


def with_more_days(old: Schedule, said: str) -> str:
    """For `on weekends too`."""
    phrase = phrase_of(said)
    if not (phrase and phrase.days.weekdays and not phrase.clocks and isinstance(old, Cron)):
        return said
    days = sorted({*old.pattern.weekdays, *phrase.days.weekdays})
    return "every " + ",".join(DAY_NAMES[day] for day in days)
