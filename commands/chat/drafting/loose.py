"""A command that is said loosely: with courtesies, filler words, another tool's verb, or its job first."""

import re
from collections.abc import Iterator

from commands.chat.conversation import names_what_exists
from commands.chat.drafting.draft import may_be_offered
from commands.chat.drafting.texts import bare
from commands.core.context import Context
from commands.grammar import COMMANDS, parse
from commands.grammar.parser import SYNONYMS
from commands.grammar.phrases.period import is_period
from scheduler.model.refusal import Refusal

_RESPELLINGS = (
    (r"^(remind) ?me\b", r"\1 me"),
    (r"^check[ -]in\b", "checkin"),
    (r"^lessons\b", "show"),
    (r"^(?:forget|drop|delete|remove) lesson ([0-9]+) (?:of|from|for) (?:the )?(\S+)$", r"unteach \2 \1"),
    (r"^(runs(?: \S+)?) (?:errors|failed|failures)$", r"\1 status=error"),
    (r"^what(?:'?s| is) (?:next|coming up)$", "agenda"),
    (r"^(\S+) (?:(?:of|for|with|on|about|me|the|my) )+", r"\1 "),
    (r"^(?!remind|ask|teach)(\S+(?: \S+)?) (?:jobs?|all|not|now|this month|today)$", r"\1"),
    (r"^(help \w+?)(?:ers|es|s)$", r"\1"),
)


async def command_meant(context: Context, text: str) -> str | None:
    for command in _respelt(bare(text).rstrip("?")):
        try:
            request = parse(command)
        except Refusal:
            continue
        if may_be_offered(request) and await names_what_exists(context, request):
            return command
    return None


def _respelt(said: str) -> Iterator[str]:
    """The least changed first."""
    yield said
    if is_period(said) and len(said) > len("sat"):
        yield f"agenda {said}"
    first, _, rest = said.partition(" ")
    if first.lower() in SYNONYMS and first.lower() != "cancel":  # of a reminder, that one means `remove`
        yield (said := f"{SYNONYMS[first.lower()]} {rest}".strip())
    if rest.lower() in COMMANDS and COMMANDS[rest.lower()].takes("JOB"):
        yield f"{rest} {first}"
    for pattern, plain in _RESPELLINGS:
        if (changed := re.sub(pattern, plain, said, flags=re.IGNORECASE)) != said:
            yield (said := changed)
