"""From plain words to a wish. Code reads what it can, and the model is asked only for what is left."""

import re
from dataclasses import replace

from commands.chat.drafting import questions
from commands.chat.drafting.commanding import schedule_wanted
from commands.chat.drafting.cues import evident, only_a_time
from commands.chat.drafting.jobs_meant import Jobs, jobs_meant
from commands.chat.drafting.plausibility import is_english, plausible, possible
from commands.chat.drafting.questions import Ask
from commands.chat.drafting.texts import as_meant, reminder_text, telling_words, tidied
from commands.chat.drafting.times import Spotted, retimed, spot, spot_end, spot_new_time
from commands.chat.drafting.wish import LOOKS_AT_JOB, MAKES, NEEDS_JOB, Do, Wish
from commands.core.context import Context
from commands.core.lookup import job_replied_to
from commands.grammar import fold
from commands.grammar.phrases.sentence import speaks_of_time
from commands.grammar.when import is_when, phrase_of, read_when
from runner.web.access import addresses_in
from scheduler.model.refusal import Refusal


async def understand(context: Context, text: str, ask: Ask, earlier: Wish | None) -> Wish | None:
    """`earlier` is the wish whose offer or question this answers."""
    jobs = await jobs_meant(context, text)
    if earlier and (wish := await _completed(context, earlier, text, jobs)):
        return wish
    if not (wish := evident(text, jobs, await job_replied_to(context))):
        do = await questions.deed(ask, text, jobs, possible(text, jobs))
        wish = Wish(plausible(do, text, jobs), text) if do else None
    if earlier and not (wish and _stands_alone(wish, text, jobs)):
        return _reworded(earlier, wish, text)
    if wish and wish.do in NEEDS_JOB and not wish.job:
        job = jobs.one or (await questions.job(ask, text, jobs.meant or jobs.known) if jobs.known else None)
        if job is None and wish.do in LOOKS_AT_JOB and not jobs.meant:
            return Wish(Do.ANSWER, text)
        wish = replace(wish, job=job.id if job else "")
    return wish and await _with_time(context, wish, ask, jobs)


async def _with_time(context: Context, wish: Wish, ask: Ask, jobs: Jobs) -> Wish:
    text = wish.words
    if wish.when or not text or wish.do not in (*MAKES, Do.MOVE, Do.PAUSE):
        return wish
    if wish.do is Do.PAUSE:
        found = spot_end(text)
    elif wish.do is Do.MOVE:
        found = spot_new_time(text)
    else:
        found = spot(text, repeating=wish.do is Do.WATCH, whole=True)
    leader = next((job for job in jobs.meant if f"after {job.name}" in fold(text).replace("the ", "")), None)
    if leader and not found.when and wish.do is Do.SCHEDULE:
        return replace(wish, when=f"after {leader.name}")
    unread = speaks_of_time(text) and not found.when and wish.do is not Do.WATCH
    if unread or not (is_english(text) or wish.do is Do.WATCH):
        found = await _by_model(ask, text, is_end=wish.do is Do.PAUSE) or found
    return replace(wish, when=found.when, words=found.rest)


async def _by_model(ask: Ask, text: str, *, is_end: bool) -> Spotted | None:
    """For another language, or words that the parser lacks. It gets the parser's refusal, and one more try."""
    answer = await questions.time(ask, text)
    quoted = re.search(re.escape(answer["words"]), text, re.IGNORECASE) if answer["words"] else None
    if not quoted:
        return None
    rest = text.replace(quoted[0], " ", 1)
    if is_end:
        return Spotted(spot_end(answer["english"]).when, rest)
    try:
        read_when(answer["english"])
    except Refusal as refusal:
        if not speaks_of_time(answer["english"]):
            return None
        when, more = spot(answer["english"], whole=True)
        if when and re.fullmatch(r"(?:to|that|about) \D+", more) and not speaks_of_time(more):
            return Spotted(_with_hours_kept(when, quoted[0]), text)  # it has translated the text too
        answer = await questions.time(ask, text, (answer, refusal.message))
    when = _with_hours_kept(answer["english"], quoted[0])
    if len(quoted[0].split()) > len(when.split()) + 2:  # it has quoted some of the text too
        rest = text
    if phrase_of(when) and is_when(when):
        return Spotted(when, rest)
    # Of `mañana a las 18:00`, code alone would take the hour and lose the day.
    return Spotted("", rest) if telling_words(spot(quoted[0]).rest) else None


def _with_hours_kept(english: str, quoted: str) -> str:
    """A model may turn `19h` into `at 7`."""
    for hour in re.findall(r"(?<![0-9:.])(1[3-9]|2[0-3])(?![0-9])", quoted):
        english = re.sub(
            rf"(?i)(?<=at ){int(hour) - 12}(:[0-9]{{2}})?(?![0-9:]| ?[ap]\.?m)", rf"{hour}\1", english
        )
    return english


async def _completed(context: Context, earlier: Wish, text: str, jobs: Jobs) -> Wish | None:
    """With the job, the address or the time that a short reply gives."""
    if earlier.do in NEEDS_JOB and jobs.one and jobs.one.id != earlier.job and len(telling_words(text)) < 3:
        return replace(earlier, job=jobs.one.id) if not evident(text, jobs, None) else None
    if earlier.do is Do.WATCH and addresses_in(text) and not addresses_in(earlier.words):
        return replace(earlier, words=f"{earlier.words} {text}")
    if earlier.do in (Do.PAUSE, Do.STOP, Do.REMOVE):
        end = spot_end(text).when or spot_end(f"until {text}").when or spot_end(f"for {text}").when
        return replace(earlier, do=Do.PAUSE, when=end) if end else None
    if earlier.do not in (*MAKES, Do.MOVE) or not (spotted := only_a_time(text)):
        return None
    if earlier.when and is_when(both := f"{earlier.when} {spotted.when}") and earlier.do is not Do.MOVE:
        return replace(earlier, when=both)
    try:
        old, tz = await schedule_wanted(context, earlier)
    except Refusal:
        return replace(earlier, when=spotted.when)
    return replace(earlier, when=retimed(old, spotted.when, tz, context.now))


def _stands_alone(wish: Wish, text: str, jobs: Jobs) -> bool:
    """Whether a reply to a draft is a request of its own."""
    if wish.do in MAKES:
        return bool(spot(text).when or addresses_in(text))
    if wish.do in NEEDS_JOB:
        return jobs.by_name and bool(jobs.meant)
    return wish.do is not Do.ANSWER or text.endswith("?")


def _reworded(earlier: Wish, wish: Wish | None, text: str) -> Wish | None:
    if earlier.do not in MAKES:
        return replace(earlier, words=text) if earlier.do is Do.CHANGE else replace(earlier, when="")
    lacks_text = earlier.do is Do.REMIND and not reminder_text(earlier.words)
    if not lacks_text and (not earlier.when or (wish and wish.do is Do.MOVE)):
        return replace(earlier, when="")
    if earlier.do is Do.REMIND:
        return replace(
            earlier, words=re.sub(r"(?i)\A(?:no )?(?:it should |make it )?say ", "", as_meant(text))
        )
    return replace(earlier, words=f"{earlier.words.rstrip('. ')}. {tidied(text)}")
