"""What is said back to a reminder without a command: that it is done, a nod, or a time to have it again."""

import re

from commands.chat.conversation import is_nagging
from commands.chat.offers import just_said
from commands.chat.short_answers import agreement, says_done
from commands.core.context import Context
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import COMMANDS, Request, fold, parse
from commands.grammar.phrases.period import is_period
from commands.grammar.when import phrase_of
from scheduler.model.message import Message, Purpose
from scheduler.model.run import Trigger

_LONGEST = 60
_AGAIN = re.compile(r"(?:(?:remind|ping|tell|ask) me\b ?)?(?:again\b ?)?(?P<when>.*?)(?:,? (?:please|pls))?")
_SOME_TIME = ("later", "not now", "not yet", "in a bit")


async def answer_reminder(context: Context, text: str, *, is_reply: bool) -> Reply | None:
    """None if the text is no such answer. Unless it is a reply, it must be the next thing said."""
    if len(text) > _LONGEST or (is_reply and not context.about):
        return None
    done, nods, wait = says_done(text), agreement(text), _wait_in(text)
    if not (done or nods or wait is not None) or (not is_reply and is_period(text)):
        return None
    rang = context.about if is_reply else await _just_rang(context)
    if not rang or rang.purpose is not Purpose.REMINDER:
        return None
    context.about = rang
    if not (done or nods):
        return await dispatch(context, parse(f"snooze {wait}"))
    run = await context.db.runs.get(rang.run_id or "")
    # To a notice, a thumb means "seen". As `done` it would drop the reminder itself.
    if done and not (nods and run and run.trigger is Trigger.NOTICE):
        return await dispatch(context, Request("done"))
    return Reply("Noted." + " It repeats until you say `done`." * await is_nagging(context.db, rang))


def _wait_in(text: str) -> str | None:
    """What may follow `snooze`, if the text can be no more than that."""
    said = _AGAIN.fullmatch(" ".join(fold(text).split()).rstrip(".!"))
    if not said or (when := said["when"]).partition(" ")[0] in COMMANDS:
        return None
    if when in _SOME_TIME or (not when and "again" in said[0]):
        return ""
    phrase = phrase_of(when) or phrase_of(f"in {when}")
    return when if phrase and not phrase.repeats else None


async def _just_rang(context: Context) -> Message | None:
    """While an offer or a question is open, a bare answer is for that."""
    asked = await just_said(context)
    if asked and (asked.offer or asked.choices or asked.draft or asked.purpose is Purpose.QUESTION):
        return None
    rang = await just_said(context, Purpose.REMINDER)
    return rang if rang and not (asked and asked.created_at >= rang.created_at) else None
