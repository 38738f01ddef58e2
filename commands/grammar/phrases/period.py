"""The days that `agenda` is asked about."""

import re
from contextlib import suppress
from datetime import date, timedelta

from commands.grammar.mistake import Mistake
from commands.grammar.phrases.days import check_one_date, dates_meant
from commands.grammar.phrases.scanner import scan
from commands.grammar.text import fold
from scheduler.model.refusal import Refusal

WEEK_AHEAD = "the next 7 days"


def days_of(text: str, today: date) -> tuple[date, int]:
    """The first of them, and how many they are. Of two readings it takes the nearer: this is only a look."""
    said, to_monday = fold(text).removeprefix("for "), 7 - today.weekday()
    if ahead := re.fullmatch("(?:in )?(?:the )?next ([1-9]|[12][0-9]|3[01]) days", said):
        return today, int(ahead[1])
    if re.fullmatch("(?:this |the )?week", said):
        return today, to_monday
    if said == "next week":
        return today + timedelta(days=to_monday), 7
    if re.fullmatch("(?:(?:at |on )?the |this )?weekend", said):
        return today + timedelta(days=max(0, to_monday - 2)), min(2, to_monday)
    phrase = scan(said)
    if phrase.repeats or phrase.clocks or not phrase.days.said:
        raise Mistake("That does not name one day.")
    check_one_date(phrase.days)
    return dates_meant(phrase.days, today, lambda day: day >= today)[0], 1


def is_period(text: str) -> bool:
    with suppress(Refusal):
        return bool(days_of(text, date(2000, 1, 1)))
    return False
