"""Telling a request in plain words from a command with a mistake, which gets its own refusal."""

import re
from functools import partial

from commands.chat.conversation import reported_run
from commands.chat.drafting.cues import evident, is_lesson
from commands.chat.drafting.draft import may_be_offered
from commands.chat.drafting.drafter import MAX_REQUEST, Order, order_for
from commands.chat.drafting.jobs_meant import jobs_meant
from commands.chat.drafting.loose import command_meant
from commands.chat.drafting.texts import SMALL_WORDS, as_meant, tidied, visible
from commands.chat.drafting.wish import Do, Wish
from commands.core.context import Context
from commands.core.lookup import job_replied_to
from commands.grammar import COMMANDS, Command, fold, parse
from commands.grammar.mistake import Mistake
from commands.grammar.parser import nearest_command
from commands.grammar.text import Message, split
from commands.grammar.when_forms import FORMS
from scheduler.model.job import as_lesson
from scheduler.model.refusal import Refusal

_OPTION = re.compile(r"(?<!\S)[A-Za-z_]++\s*+=")
# In words. With fewer, what starts like a command is meant as that command.
_SENTENCE, _SENTENCE_WITH_SCHEDULE = 5, 7


async def order_if_plain(context: Context, text: str, refusal: Refusal) -> Order | None:
    """`refusal` is the parser's answer to the text. To a report, most words are a follow-up instead."""
    about, said = context.about, visible(text[:MAX_REQUEST])
    order = partial(order_for, context, text, refusal)
    if about and about.draft and (refusal.code == "unknown_command" or _is_plain_words(text, refusal)):
        return await order()
    job = await job_replied_to(context)
    typed = _OPTION.search(text) or (refusal.code != "unknown_command" and re.search(r"\s\S+: ", text))
    if not typed and evident(said, await jobs_meant(context, said), job):
        return await order()
    follows_up = reported_run(about)
    if not follows_up and len(text) <= MAX_REQUEST and (command := await command_meant(context, said)):
        return await order(Wish(Do.TYPED, command))
    if job and job.uses_model and not job.unlisted and is_lesson(said):
        name = job.name if job.owner == context.caller.user else job.id
        return await order(Wish(Do.TYPED, f"teach {name}: {as_lesson(tidied(as_meant(said).rstrip('?')))}"))
    return await order() if not follows_up and _is_plain_words(text, refusal) else None


def mended(text: str, refusal: Refusal) -> str | None:
    """The command that its refusal suggests, where a 👍 may stand for typing it."""
    first = next(iter(text.split(maxsplit=1)), "")
    near = nearest_command(fold(first)) if refusal.code == "unknown_command" else None
    command = (
        refusal.fix if isinstance(refusal, Mistake) else text.strip().replace(first, near, 1) if near else ""
    )
    return command if _parses(command) and may_be_offered(parse(command)) else None


def _is_plain_words(text: str, refusal: Refusal) -> bool:
    try:
        message = split(text)
    except Refusal:
        return False
    words = fold(message.head[:500]).split()
    if not words or _OPTION.search(message.mask):
        return False
    if len(words) == 1 and message.body is None:
        return len(words[0]) > _SENTENCE and not re.search("[a-z]", words[0])  # some scripts have no spaces
    if refusal.code == "unknown_command":
        return not _is_typo(words, message)
    command = COMMANDS.get(words[0])
    if command is None:  # it opens with a courtesy
        return message.body is None
    if message.body is not None or command.takes("PATH", "KEY", "FIELD"):
        return False
    if not _has_schedule_in_place(command, words):
        return len(words) >= _SENTENCE or (len(words) > 2 and words[1] in SMALL_WORDS)
    has_fix = isinstance(refusal, Mistake) and _parses(refusal.fix)
    return len(words) >= _SENTENCE_WITH_SCHEDULE and not has_fix


def _has_schedule_in_place(command: Command, words: list[str]) -> bool:
    places = words[1 : 3 if command.takes("NAME", "JOB") else 2]
    return command.takes("WHEN") and any(word in FORMS for word in places)


def _is_typo(words: list[str], message: Message) -> bool:
    """Whether it would be a command, or a try at one, with its first word mended."""
    if not (near := nearest_command(words[0])):
        return False
    if message.body is not None and _has_schedule_in_place(COMMANDS[near], words):
        return True
    # `send` is near `remind` and `tea` near `teach`, and almost any words can follow those.
    if COMMANDS[near].needs(":") and not message.body and len(words[0]) < 5:
        return False
    return _parses(" ".join([near, *words[1:]]) + (f": {message.body}" if message.body else ""))


def _parses(text: str) -> bool:
    try:
        parse(text)
    except Refusal:
        return False
    return True
