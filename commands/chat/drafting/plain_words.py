"""Telling a request in plain words from a command with a mistake, which gets its own refusal."""

import re

from commands.grammar import COMMANDS, Command, fold, parse
from commands.grammar.mistake import Mistake
from commands.grammar.parser import nearest_command
from commands.grammar.text import Message, split
from commands.grammar.when_forms import FORMS
from scheduler.model.refusal import Refusal

_OPTION = re.compile(r"(?<!\S)[A-Za-z_]++\s*+=")
# In words. With fewer, what starts like a command is meant as that command.
_SENTENCE, _SENTENCE_WITH_SCHEDULE = 5, 7


def is_plain_words(text: str, refusal: Refusal) -> bool:
    """`refusal` is the parser's answer to the text."""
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
    if command is None or message.body is not None or command.takes("PATH", "KEY", "FIELD"):
        return False
    if not _has_schedule_in_place(command, words):
        return len(words) >= _SENTENCE
    mended = isinstance(refusal, Mistake) and _parses(refusal.fix)
    return len(words) >= _SENTENCE_WITH_SCHEDULE and not mended


def _has_schedule_in_place(command: Command, words: list[str]) -> bool:
    places = words[1 : 3 if command.takes("NAME", "JOB") else 2]
    return command.takes("WHEN") and any(word in FORMS for word in places)


def _is_typo(words: list[str], message: Message) -> bool:
    """Whether it would be a command, or a try at one, with its first word mended."""
    if not (near := nearest_command(words[0])):
        return False
    if message.body is not None and _has_schedule_in_place(COMMANDS[near], words):
        return True
    return _parses(" ".join([near, *words[1:]]) + (f": {message.body}" if message.body else ""))


def _parses(text: str) -> bool:
    try:
        parse(text)
    except Refusal:
        return False
    return True
