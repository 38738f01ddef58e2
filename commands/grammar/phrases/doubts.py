"""Why a sentence without a colon may not be cut where it seems to be.

The parser's own words are not enough here: what it does not know is just what would be left in the text.
So every word of these classes raises a doubt, wherever it stands, and its user confirms the cut.
"""

import re

from commands.grammar.phrases.phrase import Phrase
from commands.grammar.phrases.vocabulary import MONTH, ORDINAL, PART, WEEKDAY

SHORT_ZONE = "utc|gmt|[ecmp][sd]?t|ces?t|bst|ist|jst|aest"
AMERICAN_ZONE = "eastern|central|pacific|mountain"
ZONE = rf"{SHORT_ZONE}|{AMERICAN_ZONE}|(?:\w+ )?\w+ time|\w+/\w+"
_CLASSES = (
    rf"{WEEKDAY}|(?!may|mar\b){MONTH}|{PART}s?|{ORDINAL}|[ap]m|oclock|\w*(?:day|night|week)s?|week(?:end|ly)s?",
    r"(?:minute|min|hour|hr|wk|month|year|quarter|semester)s?|(?:dai|hour|night|month|year|annual|regular)ly",
    r"before|beforehand|after|afterwards?|until|when|whenever|while|during|since|once|till|then|prior|ahead|advance",
    r"later|earlier|early|late|soon|next|following|upcoming|starting|beginning|onwards?|first thing|last thing",
    r"every\w*(?<!one)(?<!body)(?<!thing)|again|always|recurring|forever|times|alternate|usual",
    r"\w+time|sunrise|sunset|dawn|dusk|eo[dwmy]|cob|spring|summer|autumn|winter|holidays?",
    r"tm[a-z]{0,3}|tom+o[a-z]*(?<!tomato)|2(?:mor+ow?|nite|night|day)|nxt|wknd|arvo|aft|morn|ish",
    r"(?:by|around|from|and|or) [0-9]{1,2}(?![0-9]| [a-z])|[0-9]+[.h][0-9]{2}|[0-9]+ish|in the fall|this \w+",
    r"[0-9]{1,2} ?(?:-|to) ?[0-9]{1,2}|(?:m|t|w)(?:[-/]?(?:th|t|w|f))+|20[2-9][0-9]|now|too|[tq]id",
    r"morgen|heute|demain|mañana|manana|domani|amanhã|imorgon|jutro",
    ZONE,
)
_TIME_WORDS = re.compile(rf"\b(?:{'|'.join(_CLASSES)})\b")
_PREPOSITION = r"on|at|in|by|for|from|over|around|come|through|throughout|within|per|as|towards?|near|between"
_PHRASE = re.compile(rf"(\w+ )?(?:it |them )?\b(?:{_PREPOSITION}) (?!address\b|me\b)\w")
_TAKE_A_PARTICLE = "turn switch check log sign fill hand clock plug look"
_SHORTHAND = re.compile(r"\b[a-z]+[0-9]+[a-z]+\b|\b[0-9]+x\b")
_ARRANGES = (
    "book|reserve|(?:re)?schedule|cancel|confirm|arrange|set|plan|prepare|rsvp|register|invite|tell|ask|say"
)
_MORE_THAN_A_DEED = re.compile(
    rf"\b(?:{_ARRANGES}|(?<!go )to|about|re|with|if|whether|that|i|we|you|he|she|they|is|are|was|will|can|s)\b"
    rf"|\b(?!on$|in$)(?:{_PREPOSITION})$"
)
_VERBS = (
    "add ask book bring buy call cancel charge check clean close collect cook count do drink eat email feed fetch "
    "fill find finish get give go leave list lock look make meet move open order pack pay phone pick post put read "
    "renew reply review ring run say see send start stop stretch submit sum summarise summarize switch take tell "
    "text turn update visit wake walk wash watch water write"
)


def may_bear_on_time(text: str, time: Phrase | None) -> bool:
    """`text` is in plain spelling, and `time` is what the rest of its sentence says."""
    text = re.sub(r"\S+\.[a-z]{2,}\S*", "address", text)
    if _TIME_WORDS.search(text):
        return True
    # Where the time leaves days open, any name may fill them in: at Diwali, on Anna's birthday, in Lent.
    is_whole = time is not None and bool(time.days.said) and not time.repeats
    return not is_whole and (_has_phrase(text) or bool(_SHORTHAND.search(text)))


def _has_phrase(text: str) -> bool:
    """Whether a preposition opens one, as that of `turn on the oven` does not."""
    return any((found[1] or "").strip() not in _TAKE_A_PARTICLE.split() for found in _PHRASE.finditer(text))


def may_continue_time(text: str, time: Phrase | None) -> bool:
    """Of a text that follows its time with no `to` between them, and whose first word may belong to either."""
    first, *more = text.split() or [""]
    if first in _VERBS.split() or not more:
        return False
    return not (time is None or time.days.said or time.repeats) or not {"to", "that", "about"}.isdisjoint(
        more[:3]
    )


def may_own_time(text: str, *, linked: bool) -> bool:
    """A time is surely the reminder's only after a plain deed. In `book a table at 8` it is the table's."""
    is_deed = linked or text.partition(" ")[0] in _VERBS.split()
    return not is_deed or bool(_MORE_THAN_A_DEED.search(text)) or _has_phrase(text)
