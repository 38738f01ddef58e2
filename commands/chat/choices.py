"""Choosing one of the readings of a command that had several."""

import re
from contextlib import suppress
from dataclasses import replace

from commands.chat.offers import DECLINED, carry_out, close_offer
from commands.chat.short_answers import agreement, number_in
from commands.core.context import Context
from commands.core.reply import Reply
from commands.grammar import clock_text, fold, parse, parse_clock
from commands.grammar.mistake import NUMBER_KEYS
from commands.grammar.phrases.vocabulary import plain_spelling
from scheduler.model.message import Message
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import series

_CLOCK = re.compile(r"\b([0-9]{2}):[0-9]{2}\b")
_HALVES = {"am": False, "morning": False, "pm": True, "afternoon": True, "evening": True}


def how_to_choose(choices: tuple[str, ...]) -> str:
    if len(choices) == 1:
        return "If so, answer with 👍."
    return f"Reply or react with {series(list(NUMBER_KEYS[: len(choices)]), 'or')}"


def chosen(message: Message, answer: str) -> str | None:
    """The command that a number, a yes to the only one, `pm`, or a time of day picks."""
    said, choices = plain_spelling(fold(answer[:100])).removeprefix("in the "), message.choices
    if (number := number_in(answer)) and number <= len(choices):
        return choices[number - 1]
    if agreement(answer) and len(choices) == 1:
        return choices[0]
    timed = [(choice, *found) for choice in choices if (found := _only_clock(choice))]
    if len(timed) < len(choices):
        return None
    if said in _HALVES:
        fitting = [choice for choice, _, clock in timed if (clock >= "12") == _HALVES[said]]
        return fitting[0] if len(fitting) == 1 else None
    with suppress(Refusal):
        wanted = clock_text(parse_clock(said))
        fitting = [choice for choice, _, clock in timed if clock == wanted]
        # Another time altogether will do, where the readings differ in nothing else.
        others = {choice[:at] + wanted + choice[at + len(clock) :] for choice, at, clock in timed}
        return fitting[0] if len(fitting) == 1 else others.pop() if len(others) == 1 else None
    return None


def _only_clock(command: str) -> tuple[int, str] | None:
    """Where the one time of day in its schedule stands, and that time."""
    with suppress(Refusal):
        request = parse(command)
        start, after = len(request.around_time[0]), request.around_time[1]
        clocks = list(_CLOCK.finditer(command, start, len(command) - len(after)))
        return (clocks[0].start(), clocks[0][0]) if len(clocks) == 1 else None
    return None


def answers(message: Message, answer: str) -> bool:
    return chosen(message, answer) is not None or agreement(answer) is False


async def take_choice(context: Context, message: Message, answer: str) -> Reply:
    if not answers(message, answer):
        raise Refusal("invalid", f"That is none of them. {how_to_choose(message.choices)}")
    command = chosen(message, answer)
    reply = await carry_out(context, message, command) if command else DECLINED
    await close_offer(context, message, reply)
    return reply


def saying(message: Message, reply: Reply, about: Message | None) -> Message:
    """A command that is chosen is about whatever the unclear one was about."""
    subject = about if about and reply.choices else reply
    return replace(
        message,
        body=f"{reply.text}\n\n{how_to_choose(reply.choices)}" if reply.choices else reply.text,
        job_id=subject.job_id,
        run_id=subject.run_id,
        has_more=reply.has_more,
        attachment=reply.attachment,
        offer=reply.offer,
        choices=reply.choices,
        draft=reply.draft,
        progress=reply.progress,
    )
