"""Telling the time from the text, in a command that has no colon between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from commands.grammar.phrases.doubts import ZONE, may_bear_on_time, may_continue_time, may_own_time
from commands.grammar.phrases.vocabulary import (
    KEYWORDS,
    MONTH,
    ORDINAL,
    PART,
    UNIT,
    WEEKDAY,
    plain_spelling,
    respelt,
)
from commands.grammar.text import fold
from commands.grammar.when import is_when, phrase_of
from scheduler.schedules.cron_fields import MONTH_NAMES

_MOST_WORDS = 16  # of a time
_LINK = re.compile(r"(?:to|that|about|-|–|—)\s+|:", re.IGNORECASE)
# A text that starts or ends so is most likely the rest of a time that was not understood.
_GOES_ON = re.compile(
    r"(?:[0-9]|(?:at|on|in|of|and|or|but|for|from|until|before|after|every|except|with|past|then|ish|next|this"
    rf"|[ap]m|starting|when|if|unless|only|not|{ZONE})\b)"
)
_LEADS_IN = re.compile(
    r"(?:[0-9]|\b(?:at|on|in|of|and|or|for|from|to|until|by|before|after|every|other|except|past|next|last|this"
    r"|the|an?|my|our|is|are|was|starts|half|quarter|not|than|within|since))$"
)
_MONTH_IN_FULL = "|".join(name for name in MONTH_NAMES if name != "may")
_FEASTS = "christmas|xmas|easter|new year|thanksgiving|halloween|valentine|payday"
_OF_TIME = re.compile(
    rf"\b(?:today|tonight|tomorrow|yesterday|noon|midnight|every|twice|week(?:day|end)s?|{_FEASTS}"
    r"|(?<!the )(?<!my )(?:bi-?)?(?:hour|dai|night|week|month|quarter|year)ly|repeat\w*"
    rf"|(?:day|week|month|year)s?|eve|(?:next|this|the|1|per) {PART}|(?!(?:sun|sat) ){WEEKDAY}|on (?:sun|sat)"
    rf"|(?:in|of) {MONTH}|{MONTH} [0-9]+|[0-9]+ {MONTH}|on the {ORDINAL}(?! floor)"
    rf"|the {ORDINAL}(?= of|$)|(?:on|at) [0-9]+"
    rf"|[0-9]+(?: ?[ap]m|:[0-9]+|/[0-9]+|-[0-9]+-[0-9]+| oclock| times)|(?:in|after) [0-9.]+ ?{UNIT}"
    rf"|{UNIT} (?:before|after|early|earlier|ahead|from|later)|{PART}s|{_MONTH_IN_FULL}|on (?:\w+ )?\w+day)\b"
)
_MAY_START_A_TEXT = re.compile(rf"{WEEKDAY}|{PART}|{MONTH}|\w+ly|weekends?")


class Cut(NamedTuple):
    when: str
    text: str


def cuts(sentence: str, *, time_may_follow: bool) -> tuple[list[Cut], bool]:
    """The ways to read it, and whether there is just one that leaves no doubt."""
    sentence = re.sub(r",? please[.!?]?$", "", sentence)
    leading = list(_leading(sentence))
    if not leading:
        found = list(_trailing("", _unlinked(sentence)))[:1] if time_may_follow else []
        # `that the shop shuts at 6` says when it shuts.
        linked = fold(sentence).startswith(("to ", "about "))
        return found, any(
            not (_in_doubt(cut) or may_own_time(_plain(cut.text), linked=linked)) for cut in found
        )
    when, rest = leading[0]
    text, linked = _unlinked(rest), bool(_LINK.match(rest))
    counts = re.search(r"(?<!\bat)(?<!@) [0-9]+$", _plain(when)) and not re.search(MONTH, _plain(when))
    if not text or (_GOES_ON.match(_plain(text)) and (not linked or _plain(text)[0].isdigit())):
        return [], False
    found = [Cut(when, text)]
    if _in_doubt(found[0]):
        return ([*_trailing(f"{when} ", text)][:1] if time_may_follow else []) + found, False
    if not linked and (counts or _MAY_START_A_TEXT.fullmatch(_plain(when).split()[-1])):
        found += [cut for cut in leading[1:2] if counts or not _GOES_ON.match(_plain(cut.text))]
    return found, len(found) == 1 and (linked or not may_continue_time(_plain(text), phrase_of(when)))


def _in_doubt(cut: Cut) -> bool:
    follows_job = re.match(r"after \D", _plain(cut.when))  # `after lunch`, where a job has that name
    text = re.sub(r"\S+://\S+", "address", cut.text)  # its port or its path is no time
    return bool(follows_job) or speaks_of_time(text) or may_bear_on_time(_plain(text), phrase_of(cut.when))


def speaks_of_time(text: str) -> bool:
    """Even with a slip of the finger: a day that went unnoticed would make it fire on another."""
    plain = _plain(text)
    slips = (
        respelt(word)
        for word in re.findall("[a-z]{5,}", plain)
        if word not in KEYWORDS and not word.endswith("ey")
    )
    return bool(_OF_TIME.search(plain)) or any(
        word.endswith(("day", "morrow", "tonight", "ly")) for word in slips if word in KEYWORDS
    )


def _plain(text: str) -> str:
    return plain_spelling(fold(text))


def _unlinked(text: str) -> str:
    link = _LINK.match(text)
    return text[link.end() :] if link else text


def _leading(sentence: str) -> Iterator[Cut]:
    """The longest time first."""
    for gap in reversed(list(re.finditer(r"\s+|(?=:[^\W\d])", sentence))[:_MOST_WORDS]):
        if is_when(when := sentence[: gap.start()].rstrip(",")):
            yield Cut(when, sentence[gap.end() :])


def _trailing(earlier: str, sentence: str) -> Iterator[Cut]:
    for gap in list(re.finditer(r"\s+", sentence))[-_MOST_WORDS:]:
        text, when = sentence[: gap.start()].rstrip(","), earlier + sentence[gap.end() :]
        if is_when(when):
            marked = re.match(r"(?:at|on|in|every|to\w+)\b", _plain(sentence[gap.end() :]))
            ends = _LEADS_IN.search(_plain(text))
            # `turn the oven on at 5` and `call room 12 at 5` are whole; `a table for 8pm` is not.
            whole = not ends or (marked and re.fullmatch("[0-9]|on|in|this", ends[0]))
            if whole and not re.match(
                rf"(?:sun|sat|after|{PART}|[0-9]+)(?: |$)", fold(sentence[gap.end() :])
            ):
                yield Cut(when, text)
            return
