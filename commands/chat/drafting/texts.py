"""A job's text, name and watch options, from its owner's own words. No model writes any of them."""

import re
from urllib.parse import urlsplit

from commands.grammar import fold
from commands.grammar.values import as_name, likely_number
from runner.web.access import addresses_in, without_addresses

# What is approved must be what is seen: no control characters, and none that reorder or hide text.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_OPENING = re.compile(
    r"\A(?:(?:hey|hi|ok|okay|oh|so|and|also|no|actually|just|please|pls|plz|kindly|nightbell|bot"
    r"|(?:can|could|would|will) (?:you|u)|i(?:'d| would)? (?:like|want|need) you to|let'?s)[\s,!]+)+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?<=\w)[?.!]?(?:[\s,]+(?:please|pls|plz|thanks|thank you|thx))+[\s.!?]*\Z", re.IGNORECASE
)
_LINK = r"(?:,? (?:to|about|that|of|for)\b)?"
REMINDING = re.compile(
    r"\b(?:(?:rem[ia]+n[de]+|remid|remnid) (?:me|us)|(?:don'?t|do not) (?:let me )?forget"
    rf"|(?:(?:set|add|create|make|send|give|need|want)(?: me| up)? an?|^new|^) ?(?:reminder|alarm|timer))\b{_LINK}",
    re.IGNORECASE,
)
NUDGING = re.compile(
    rf"\b(?:(?:ping|nudge|poke|buzz|bug|nag|alert|notify|message|text) (?:me|us)\b{_LINK}"
    rf"|tell me to|give me a (?:nudge|ping|shout|heads.up){_LINK})",
    re.IGNORECASE,
)
_SCHEDULING = re.compile(
    r"\A(?:schedule|(?:set up|create|make|add) a (?:new )?(?:job|task) (?:to|that))\s+", re.I
)
_AMOUNT = r"\s*[$€£¥]?\s?([0-9]+(?:[.,][0-9]+)*)(k\b)?"
TWO_WAY_NUMBER = r"[1-9][0-9]{0,2}\.[0-9]{3}"  # a price in thousands, or a rate with three decimals
_THRESHOLDS = {
    "below": re.compile(
        rf"(?:\b(?:below|under|(?:less|lower|cheaper) than|(?:drops?|falls?|down) to)|<){_AMOUNT}", re.I
    ),
    "above": re.compile(
        rf"(?:\b(?:above|over|(?:more|higher) than|exceeds?|(?:rises?|up) to)|>){_AMOUNT}", re.I
    ),
}
_STOCK = re.compile(r"\b(?:in stock|restock\w*|available again|back on sale)\b", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)["“„'‘]([^"“”`\n]{1,100}?)["”“'’](?!\w)""")
_GOES = re.compile(
    r"\b(?:no longer|disappears|is gone|goes away|stops|is removed|any ?more)\b", re.IGNORECASE
)
_ANY_CHANGE = re.compile(
    r"\b(?:change[sd]?|update[sd]?|(?:any|some)thing new|new (?:post|entry|item)s?)\b", re.I
)
CONDITION = re.compile(r"\b(?:if|when|whenever|once|as soon as)\b", re.IGNORECASE)
WATCHING = re.compile(r"\b(?:watch|monitor|track|keep (?:an eye|tabs))\b", re.IGNORECASE)
_SMALL_WORDS = (
    "a an the my our your me us i im you it its this that these those is are was were be been am do does did has "
    "have had of to in on at for from by with about and or but if when what whats which who how why where there any "
    "all some please can could would will should up out off not no dont so as s"
)
SMALL_WORDS = frozenset(_SMALL_WORDS.split())
_OF_ANY_JOB = (
    "give send tell show get write check read fetch find list count make sum summarise summarize summary look see "
    "let know keep eye watch monitor track alert notify ping go goes drop drops below under above over changes "
    "change page site short quick new latest top job task reminder daily many much back "
    "id like want need also too mentions says anything something stock available price tomorrow today"
)
_NO_NAME = SMALL_WORDS | set(_OF_ANY_JOB.split())


def visible(text: str) -> str:
    """And with plain apostrophes and spaces, which are what the patterns here look for."""
    return re.sub(r"[^\S\n\t]", " ", _UNSEEN.sub("", text)).replace("’", "'").strip()


def bare(text: str) -> str:
    """Without the courtesies around it."""
    return _CLOSING.sub("", _OPENING.sub("", text.strip()))


def as_meant(text: str) -> str:
    """The same, for words that are kept: in `no more sport`, the first is no courtesy."""
    denies = re.search(r"(?i)\bno\s+\Z", opening[0]) if (opening := _OPENING.match(text.strip())) else None
    return f"{denies[0]}{bare(text)}" if denies else bare(text)


def words_in(text: str) -> list[str]:
    """Folded, and without its addresses."""
    return re.findall(r"[^\W_]+", fold(without_addresses(text, " ")).replace("'", ""))


def telling_words(text: str) -> list[str]:
    return [word for word in words_in(text) if word not in _NO_NAME and not word.isdigit()]


def tidied(text: str) -> str:
    """Closes the gaps that words leave when they are taken out."""
    text = re.sub(r"(?:[^\S\n]*([,.;]))+(?=\s|$)", r"\1", re.sub(r"[^\S\n]+", " ", text))
    text = as_meant(text.strip(" ,.;:-–—"))
    text = re.sub(r"(?:,? (?:and|is|so)|, check(?: it)?)+$", "", text.rstrip(" ,;")).strip(" ,.;:-–—")
    return text if addresses_in(text.partition(" ")[0]) else text[:1].upper() + text[1:]


def reminder_text(words: str) -> str:
    text = NUDGING.sub("", REMINDING.sub("", bare(words), count=1), count=1)
    return tidied(re.sub(r"\A[\s,]*(?:to|about|that) ", "", text).rstrip("?"))


def task_text(words: str) -> str:
    return tidied(_SCHEDULING.sub("", bare(words.strip(" ,:"))))


def name_for(words: str) -> str:
    if telling := telling_words(words):
        return as_name(" ".join(telling[:2]))
    address = urlsplit(next(iter(addresses_in(words).values()), ""))
    last = re.sub(r"\.\w+$", "", address.path.rstrip("/").rpartition("/")[2])
    return as_name(
        last if last.isalpha() else (address.hostname or "").removeprefix("www.").partition(".")[0]
    )


def watch_terms(words: str) -> dict[str, str]:
    """The options that say when a watch speaks."""
    words, terms = without_addresses(words, " "), {}
    for key, pattern in _THRESHOLDS.items():
        if found := pattern.search(_QUOTED.sub(" ", words)):
            number = found[1] if re.fullmatch(TWO_WAY_NUMBER, found[1]) else likely_number(found[1])
            terms[key] = f"{number}e3" if found[2] else number
    if quoted := _QUOTED.search(words):
        terms["lacks" if _GOES.search(words) else "contains"] = f'"{quoted[1]}"'
    elif _STOCK.search(words) and not terms:
        terms["stock"] = "on"
    return {key: f"{float(text):.12g}" if text.endswith("e3") else text for key, text in terms.items()}


def asks_for_watch(words: str) -> bool:
    """Whether it says so, or waits for something on a page that code alone can see."""
    waits = CONDITION.search(words) or WATCHING.search(words)
    plainly = WATCHING.match(bare(words)) or watch_terms(words) or _ANY_CHANGE.search(words)
    return bool(addresses_in(words) and waits and plainly)


def needs_judgement(words: str) -> bool:
    """Whether a watch's condition is one for a model."""
    return bool(CONDITION.search(words)) and not (watch_terms(words) or _ANY_CHANGE.search(words))
