"""Holding the model's answer against the words, which may rule it out."""

import re

from commands.chat.drafting.cues import ASKING, VERBS
from commands.chat.drafting.jobs_meant import Jobs
from commands.chat.drafting.texts import (
    CONDITION,
    NUDGING,
    SMALL_WORDS,
    WATCHING,
    bare,
    watch_terms,
    words_in,
)
from commands.chat.drafting.times import spot, spot_end
from commands.chat.drafting.wish import LOOKS_AT_JOB, MAKES, NEEDS_JOB, Do
from commands.grammar import fold
from commands.grammar.phrases.phrase import Phrase
from commands.grammar.phrases.vocabulary import KEYWORDS
from commands.grammar.when import phrase_of
from runner.web.access import addresses_in
from scheduler.model.job import Job
from scheduler.model.states import JobState

_ALSO_FOREIGN = {"a", "am", "an", "as", "do", "i", "im", "in", "me", "no", "so"}
_ENGLISH = (SMALL_WORDS | {"each", "remind"}) - _ALSO_FOREIGN
_AT_ONCE = (Do.ANSWER, Do.CHAT, Do.LIST, Do.RUN, Do.REPORT, Do.SHOW)
_WANTS_WORDS = re.compile(
    r"\b(?:(?:tell|give|send|show|get) me|summar\w+|sum up|write|explain|translate|list|find|fetch|look up|search"
    r"|suggest|recommend|what|which|with)\b"
)
_RECURS = re.compile(r"\b(?:schedule|regularly|every|each|recurring)\b")
_SUGGESTS = re.compile(
    r"^(?:how|what) about|^why not|\bpossible\b|\b(?:tell|remind|ping|let|alert|notify) me\b"
)
_LASTS = r"\b(?:only|instead|also|too|more|less|fewer|\w+er|in|with|without|from now)\b"
_OUGHT = re.compile(r"\b(?:should(?:n'?t)?|must(?:n'?t)?|ought to|needs to)\b(?! (?:not )?have\b)")
_RESULT = re.compile(r"\b(?:report|result|output|latest|last|said|say|found|find)s?\b")


# A deed is among the model's choices only if the words hold some sign of it.
_SIGNS = {
    Do.WHY: r"why|how come|not|n't|no|never|nothing|fail|miss|wrong|silent|happen|work|broke|didnt|hasnt|\bok\b",
    Do.USAGE: r"token|cost|spen[dt]|usage|used|expensive",
    Do.STATUS: r"\b(?:you|everything|all|bot|status|health|things)\b",
    Do.WATCH: rf"{CONDITION.pattern}|{WATCHING.pattern}|chang|alert|notify",
}
_LOOKS = LOOKS_AT_JOB | {Do.LIST, Do.USAGE, Do.STATUS, Do.ANSWER, Do.CHAT}


def possible(text: str, jobs: Jobs) -> list[Do]:
    """The fewer the choices, the better a small model chooses."""
    said, deeds = fold(bare(text)), set(Do) - {Do.STOP, Do.TYPED} - (set() if jobs.known else NEEDS_JOB)
    if is_english(text):
        deeds -= {do for do, sign in _SIGNS.items() if not re.search(sign, said)}
        phrase = phrase_of(spot(text).when)
        if (
            ASKING.match(said)
            and not (phrase and (phrase.clocks or phrase.repeats))
            and not _SUGGESTS.search(said)
        ):
            deeds &= _LOOKS
        if not re.search(_LASTS, said) and re.match("(?:get|give|send|fetch) me ", said):
            deeds.discard(Do.CHANGE)
    return [do for do in Do if do in deeds]


def plausible(do: Do, text: str, jobs: Jobs) -> Do:
    """The model's answer, unless the words say otherwise."""
    said = fold(bare(text))
    phrase, asks = phrase_of(spot(text).when), bool(ASKING.match(said))
    if do in LOOKS_AT_JOB and jobs.one and _OUGHT.search(said) and not (asks or phrase or "?" in said):
        return Do.CHANGE
    if do is Do.SHOW and _RESULT.search(said) and not said.startswith("when"):
        return Do.REPORT
    if jobs.by_name and asks and do in NEEDS_JOB - LOOKS_AT_JOB and not _SUGGESTS.search(said):
        return Do.SHOW
    if jobs.one and not asks and (surer := _for_that_job(do, said, phrase, jobs.one)):
        return surer
    return _for_something_new(do, text, phrase, jobs)


def _for_something_new(do: Do, text: str, phrase: Phrase | None, jobs: Jobs) -> Do:
    said = fold(bare(text))
    asks = ASKING.match(said)
    has_page, waits = bool(addresses_in(text)), CONDITION.search(said) or WATCHING.search(said)
    if do is Do.WATCH and not has_page and jobs.by_name:
        return Do.CHANGE
    if do is Do.WATCH and not waits:
        do = Do.SCHEDULE
    if do is Do.SCHEDULE and not (has_page or waits) and _only_rings(said, phrase):
        return Do.REMIND
    if do is Do.SCHEDULE and not (phrase or _RECURS.search(said)) and is_english(text):
        return Do.WATCH if waits and has_page else Do.ANSWER
    if do in _AT_ONCE and phrase and phrase.repeats and not (jobs.by_name or asks):
        return Do.SCHEDULE
    return Do.ANSWER if do is Do.CHAT and (asks or said.endswith("?") or _WANTS_WORDS.match(said)) else do


def _for_that_job(do: Do, said: str, phrase: Phrase | None, job: Job) -> Do | None:
    """Of what is no question. A time, a limit or an end in it says more than the model's one word."""
    if do is Do.REMOVE and spot_end(said).when:
        return Do.PAUSE
    if do in VERBS and re.search(rf"\b(?:{VERBS[do]})\b", said) and do not in (Do.RUN, Do.SHOW):
        return None
    if job.kind.traits.watches and watch_terms(said) and not addresses_in(said):
        return Do.CHANGE
    is_new = _WANTS_WORDS.search(said) or NUDGING.search(said) or addresses_in(said)
    if do is Do.SCHEDULE and phrase and job.name in words_in(said) and not is_new:
        return Do.MOVE
    if do not in MAKES and phrase and (phrase.clocks or phrase.repeats or _only_moves(do, job)):
        return None if do is Do.WHY or (do is Do.PAUSE and spot_end(said).when) else Do.MOVE
    if phrase or do not in (Do.SCHEDULE, *_AT_ONCE):
        return None
    if job.state is not JobState.ACTIVE and re.search(r"\b(?:again|back)\b", said):
        return Do.RESUME
    return Do.RUN if re.search(r"\b(?:now|right away|immediately)\W*$", said) else None


def _only_moves(do: Do, job: Job) -> bool:
    return do is Do.CHANGE and not job.uses_model


def _only_rings(said: str, phrase: Phrase | None) -> bool:
    """Whether it is the user who is to do something then, and no agent."""
    if re.search(r"\b(?:forget|remember|remind\w*)\b", said):
        return True
    once = phrase is not None and not phrase.repeats
    return not _WANTS_WORDS.search(NUDGING.sub("", said)) and (once or bool(NUDGING.search(said)))


def is_english(text: str) -> bool:
    return any(word in _ENGLISH or word in KEYWORDS for word in words_in(text))
