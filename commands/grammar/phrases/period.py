"""The days that `agenda` is asked about."""

import re
from contextlib import suppress
from datetime import date, timedelta

from commands.grammar.mistake import Mistake
from commands.grammar.phrases.days import check_one_date, dates_meant
from commands.grammar.phrases.phrase import Days
from commands.grammar.text import fold
from commands.grammar.when import phrase_of
from scheduler.model.refusal import Refusal

WEEK_AHEAD = "the next 7 days"


def days_of(text: str, today: date) -> tuple[date, int]:
    """The first of them, and how many they are. Of two readings it takes the nearer: this is only a look."""
    said = _said(text)
    return _several(said, today) or (dates_meant(_one_day(said), today, lambda day: day >= today)[0], 1)


def is_period(text: str) -> bool:
    """By its words alone: whether 8 January is a Friday depends on the year."""
    with suppress(Refusal):
        return bool(_several(_said(text), date.min) or _one_day(_said(text)))
    return False


def _said(text: str) -> str:
    return fold(text).removeprefix("for ")


def _several(said: str, today: date) -> tuple[date, int] | None:
    to_monday = 7 - today.weekday()
    if ahead := re.fullmatch("(?:in )?(?:the )?next ([1-9]|[12][0-9]|3[01]) days", said):
        return today, int(ahead[1])
    if re.fullmatch("(?:this |the )?week", said):
        return today, to_monday
    if said == "next week":
        return today + timedelta(days=to_monday), 7
    if re.fullmatch("(?:(?:at |on )?the |this )?weekend", said):
        return today + timedelta(days=max(0, to_monday - 2)), min(2, to_monday)
    return None


def _one_day(said: str) -> Days:
    phrase = phrase_of(said)
    if not phrase or phrase.repeats or phrase.clocks or not phrase.days.said:
        raise Mistake("That does not name one day.")
    check_one_date(phrase.days)
    return phrase.days
