"""Wishes that need no model: each of their words is accounted for, or they open in a way that leaves no doubt."""

import re
from contextlib import suppress

from commands.chat.drafting.jobs_meant import Jobs, stems, stems_of
from commands.chat.drafting.texts import REMINDING, as_meant, asks_for_watch, bare, words_in
from commands.chat.drafting.times import Spotted, spot, spot_end, spot_new_time, spot_period, with_more_days
from commands.chat.drafting.wish import Do, Wish
from commands.grammar import fold, option_texts, parse
from commands.grammar.text import quoted
from commands.grammar.when import phrase_of
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal

VERBS = {
    Do.PAUSE: "pause|suspend|hold|mute|silence|disable|deactivate|(?:turn|switch)(?: .*)? off|put .* on hold",
    Do.RESUME: "resume|unpause|unmute|restart|reactivate|(?:re-?)?enable|(?:turn|switch)(?: .*)? on",
    Do.STOP: "stop|end|kill",
    Do.REMOVE: "remove|delete|cancel|drop|scrap|get rid of|forget",
    Do.RUN: "run|rerun|trigger|fire",
    Do.SHOW: "show|describe",
}
_FILLERS = (
    "the my our this that it a one job task watch watcher watching reminder reminders script report check thing "
    "for me now again about of on off back to instead from rather then only just"
)
_FILLER = frozenset(_FILLERS.split())
_MOVING = (
    "move moved reschedule rescheduled shift postpone push delay bring change changed make set run do send fire ring "
    "have has time please i id want like need should be been is got would better too also as well early late come "
    "give price schedule edit"
)
ASKING = re.compile(
    r"(?:what|whats|when|why|which|who|where|how|did|does|do i|is|are|was|were|has|have i|will)\b"
)
_REPEATING = "do run ask send repeat tell give check schedule same question"
_EVERYTHING = re.compile(r"(?:everything|all(?: of)?(?: my| the)?(?: jobs)?)(?: again| for now)?")
_WHAT_IS_ON = re.compile(
    r"(?:what(?:'?s| is| happens| runs| fires| do i have| have i got)|(?:is there )?anything|do i have anything)"
    r"(?: on| up| due| planned| scheduled| coming(?: up)?| for)* "
)
_MY_JOBS = re.compile(
    r"(?:(?:list|show|what are)(?: me)? )?(?:all )?(?:my |the )?(?:jobs|tasks|reminders|watches)"
)
_SMALL_TALK = re.compile(
    r"(?:(?:ok|okay|great|cool|nice|perfect|good|many)[, ]*)*(?:thanks|thank you|thx|ty|cheers)(?: a lot)?"
    r"|great|cool|nice|perfect|hi|hello|hey|good (?:morning|evening|night)"
)
_SETTINGS = (
    (r"(?:(?:set|change|switch) )?(?:my |the )?(?:time ?zone|tz) (?:to |is )?(.+)", "timezone {}"),
    (
        r"(?:(?:set )?(?:my )?quiet hours|(?:don'?t|do not) (?:disturb|bother|ring|ping)(?: me)?) (?:to )?(.+)",
        "quiet {}",
    ),
    (r"what can you do()|help me()", "help"),
)
_LASTING = re.compile(
    r"\b(?:from now on|in (?:the )?future|going forward|next time|henceforth|from (?:today|tomorrow) on|any ?more)\b"
    r"|^(?:no )?(?:always|never(?! ?mind)|stop \w+ing|no more|leave out|exclude|ignore"
    r"|(?:don'?t|do not) (?:ever|include|mention|list|show|send|report|bother))\b"
)


def evident(text: str, jobs: Jobs, replied_to: Job | None) -> Wish | None:
    said = fold(bare(text)).rstrip(" .!?")
    if _SMALL_TALK.fullmatch(fold(text).rstrip(" .!")):
        return Wish(Do.CHAT, text)
    if replied_to and replied_to.unlisted and (again := _repeated(text, replied_to)):
        return again
    if (on := _WHAT_IS_ON.match(said)) and spot_period(said) and said[on.end() :] in spot_period(said):
        return Wish(Do.LIST, text)
    if _MY_JOBS.fullmatch(said):
        return Wish(Do.LIST)
    # To a report, `and for tomorrow?` is a question.
    job = None if replied_to and text.endswith("?") and bare(text) == text else jobs.one
    if wish := _about_a_job(said, job) or _setting(said):
        return wish
    if job and job.kind.traits.watches and _only_a_limit(said, job):
        return Wish(Do.CHANGE, text, job=job.id)
    if asks_for_watch(text):
        return Wish(Do.WATCH, text)
    if said.startswith("schedule:"):
        return Wish(Do.SCHEDULE, text.partition(":")[2])
    reminding = REMINDING.match(bare(spot(text).rest.strip(" ,")))
    recalls = re.match(r"remind me,? (?:what|which|who|when|where|why|how)\b", said)
    return Wish(Do.REMIND, text) if reminding and not recalls else None


def is_lesson(text: str) -> bool:
    """Whether a reply to a report says how later reports are to be."""
    said = fold(as_meant(text))
    asks = said.endswith("?") and not re.match("(?:can|could|would|will) ", fold(text))
    return bool(_LASTING.search(said)) and not asks


def only_a_time(text: str, job: Job | None = None) -> Spotted | None:
    spotted = spot_new_time(bare(text))
    return spotted if spotted.when and _says_no_more(spotted.rest, job, _MOVING) else None


def _repeated(text: str, question: Job) -> Wish | None:
    when, rest = spot(bare(text))
    if not (when and _says_no_more(rest, None, _REPEATING)):
        return None
    if not (words_in(rest) or ((phrase := phrase_of(when)) and phrase.repeats)):
        return None  # `tomorrow?` asks about that day
    typed = option_texts(question.options, question.tz) | {"memory": ""}
    options = "".join(f" {key}={quoted(value)}" for key, value in typed.items() if value)
    return Wish(Do.SCHEDULE, question.task, when, options=options)


def _about_a_job(said: str, job: Job | None) -> Wish | None:
    for do, verbs in VERBS.items():
        if not (verb := re.match(rf"(?:{verbs})\b", said)):
            continue
        holds = do in (Do.PAUSE, Do.STOP)
        end, rest = spot_end(said) if holds else ("", said)
        if (holds or do is Do.RESUME) and _EVERYTHING.fullmatch(rest[verb.end() :].strip()):
            return Wish(Do.PAUSE if holds else do, when=end, job="all")
        if job and _says_no_more(rest.partition(" ")[2], job, "hold rid"):
            return Wish(Do.PAUSE if end else do, when=end, job=job.id)
    if job and not ASKING.match(said) and (spotted := only_a_time(said, job)) and words_in(spotted.rest):
        adds = re.search(r"\b(?:also|as well|too(?! (?:early|late)))\b", spotted.rest)
        return Wish(
            Do.MOVE, when=with_more_days(job.schedule, spotted.when) if adds else spotted.when, job=job.id
        )
    return None


def _only_a_limit(said: str, job: Job) -> bool:
    rest = re.sub(r"\b(?:below|above|under|over) \S+$", "", said)
    return rest != said and _says_no_more(rest, job, _MOVING)


def _setting(said: str) -> Wish | None:
    for pattern, command in _SETTINGS:
        if found := re.fullmatch(pattern, said):
            with suppress(Refusal):
                parse(typed := command.format(found[1]))
                return Wish(Do.TYPED, typed)
    return None


def _says_no_more(rest: str, job: Job | None, verbs: str) -> bool:
    return stems(words_in(rest)) <= stems(_FILLER | set(verbs.split())) | (stems_of(job) if job else set())
