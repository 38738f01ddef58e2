"""The words of a phrase, and one spelling for each."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from commands.grammar.values import UNITS
from scheduler.schedules.cron_fields import DAY_NAMES, MONTH_NAMES


def _shortened(names: tuple[str, ...], first: int) -> dict[str, int]:
    return {name[:end]: value for value, name in enumerate(names, first) for end in range(3, len(name) + 1)}


def _either(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


WEEKDAY_NUMBERS = _shortened(DAY_NAMES, 0) | {"weds": 3}
MONTH_NUMBERS = _shortened(MONTH_NAMES, 1)
WEEKDAY = _either([*WEEKDAY_NUMBERS, *(f"{name}s" for name in DAY_NAMES)])
MONTH = _either(MONTH_NUMBERS)
UNIT = _either([*UNITS, "months", "month", "years", "year"])
PART = "(?:morning|afternoon|evening|night)"
AND = "(?:,and |,| and |/)"
ORDINAL = "[0-9]{1,2}(?:st|nd|rd|th)"

_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_COUNTS = {word: n for n, word in enumerate(_CARDINALS.split(), 1)}
_ROUND = {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_PLACES = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
_NUMBERS = _COUNTS | _ROUND | _PLACES
_ONES = _either(word for word, n in _NUMBERS.items() if n < 10)
_NUMBER = re.compile(rf"\b(?:({_either(_ROUND)})[ -]({_ONES})|({_either(_NUMBERS)}))\b")

_SPELLINGS = [
    (re.compile(rf"(?<![a-z])(?:{said})(?![a-z])"), written)
    for said, written in (
        (r"([ap])\.m\.?", r"\1m"),
        (rf"({WEEKDAY}|{MONTH}|mins?|hrs?|secs?)\.", r"\1"),
        ("tmrw?|tmw|tomm?orr?ow", "tomorrow"),
        ("tonite", "tonight"),
        ("midday|12 ?noon", "noon"),
        ("12 ?midnight", "midnight"),
        ("o ?clock", "oclock"),
        ("each|every single", "every"),
        ("everyday", "every day"),
        ("(?:week|work|working|business) ?day(s?)", r"weekday\1"),
        ("annually", "yearly"),
        ("fortnightly|every fortnight", "every 2 weeks"),
        ("a fortnight", "2 weeks"),
        ("thru|through|till?|until", "until"),
        ("half[ -]hourly", "every 30 minutes"),
        ("(?:a )?half(?: an?)?[ -]hour", "30 minutes"),
        (rf"(?<![0-9])([0-9]+) 1/2 ?({UNIT})", r"\1.5 \2"),
        (rf"(?<![0-9])(?:1/2|\.5) ?({UNIT})", r"0.5 \1"),
        (r"([0-9]{1,2}:[0-9]{2}) (?:hrs|hours|h)", r"\1"),
        (rf"([0-9]{{1,2}})-({MONTH})-(2[0-9]{{3}})", r"\1 \2 \3"),
        (r"(today|tonight|tomorrow)-(?=[0-9])([0-9:]+(?:[ap]m)?)", r"\1 \2"),
        ("in another", "in"),
        ("for (?=today|tonight|tomorrow)(\\w+)", r"\1"),
        ("a sec(?:ond)?", "a moment"),  # no length of time
        ("(?:3|three) quarters of an hour", "45 minutes"),
        ("(?:a )?quarter(?: of)?(?: an)?[ -]hour", "15 minutes"),
        (r"every (hour|day) and a half", r"every 1.5 \1"),
        ("half a (minute|day)", r"0.5 \1"),
        # `second` is a unit too.
        (
            rf"(?<!twenty )(?<!twenty-)(?<!the )second(?! (?:{WEEKDAY}|of|and|day|week|month|hour)\b)",
            "seconds",
        ),
    )
]

# What a phrase can be made of, for mending a slip of the finger.
KEYWORDS = (
    *DAY_NAMES,
    *MONTH_NAMES,
    *("every", "daily", "hourly", "weekly", "monthly", "yearly", "weekdays", "weekends", "cron", "after"),
    *("today", "tonight", "tomorrow", "morning", "afternoon", "evening", "night", "noon", "midnight"),
    *("minutes", "hours", "days", "weeks", "months", "between", "starting"),
)
_JOINING = (
    "a an the at on in of and to from for but not except this next last coming every each other single once twice "
    "times per half quarter past until till thru through between starting beginning start end after later now about "
    "around sharp time during alternate business work working fortnight fortnightly annually nightly everyday oclock"
)
_TIME_WORD = re.compile(
    rf"[0-9@][\w:./,-]*|&|[ap]m|(?:{WEEKDAY}[-/]?)+|{MONTH}|{UNIT}|{PART}s?|week(?:day|end)s?"
    rf"|{_either([*KEYWORDS, *_JOINING.split()])}"
)


def is_time_word(word: str) -> bool:
    """Whether a phrase could hold it."""
    return all(_TIME_WORD.fullmatch(part) for part in plain_spelling(word.replace("'", "")).split())


@lru_cache(maxsize=1024)  # a sentence is gone through word by word, several times
def plain_spelling(tidy: str) -> str:
    text = " ".join(
        tidy.rstrip(".!?, ").replace("&", " and ").replace("@", " at ").replace("\u2044", "/").split()
    )
    for said, written in _SPELLINGS:
        text = said.sub(written, text)
    text = re.sub(r"(?<=[0-9]:[0-9]{2}) (?=[0-9]{2}:[0-9]{2})", ",", text)
    text = _NUMBER.sub(_in_digits, text)
    text = re.sub(r"\b([0-9]{1,4}) and a half\b", r"\1.5", text)
    text = re.sub(
        rf"\bevery (?!1(?:st|th))([0-9]+)(?:st|nd|rd|th) (?={UNIT}\b(?! (?:of|in)\b))", r"every \1 ", text
    )
    return re.sub(rf"\ban? (?={UNIT}\b)", "1 ", text)


def _in_digits(match: re.Match[str]) -> str:
    last = match[2] or match[3]
    return f"{_NUMBERS.get(match[1], 0) + _NUMBERS[last]}{'th' if last in _PLACES else ''}"


def respelt(word: str) -> str:
    """The keyword that a word is a slip for, or else the word."""
    if len(word) < 4 or f"{word}s" in KEYWORDS or word.removesuffix("s") in KEYWORDS:
        return word
    alike = [known for known in KEYWORDS if known[0] == word[0] and abs(len(known) - len(word)) < 2]
    return next(iter(get_close_matches(word, alike, 1, 0.75)), word)


def weekday_number(word: str) -> int:
    return WEEKDAY_NUMBERS[word[:3]]
