"""From a message to a request. All of it parses, or it is refused with a command that would."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from commands.grammar.mistake import Mistake, Reading, Unclear, echo
from commands.grammar.option_types import NET, SELECTOR
from commands.grammar.options import OPTIONS
from commands.grammar.phrases.sentence import cuts, speaks_of_time
from commands.grammar.phrases.vocabulary import PART, is_time_word
from commands.grammar.table import COMMANDS, Command
from commands.grammar.text import (
    MAX_TASK,
    QUOTES,
    Message,
    check_head,
    fold,
    parse_script,
    split,
    straightened,
    unquote,
)
from commands.grammar.values import parse_name
from commands.grammar.when import is_when, read_when
from commands.grammar.when_forms import FORMS, ON_CALENDAR, SHORTHANDS
from scheduler.model.refusal import Refusal, nearest
from scheduler.notifications.words import code

_KEY = re.compile(r"(?<!\S)([A-Za-z_][\w.-]*+)\s*+=")
_POLITE = re.compile(r"\A\s*(?:(?:please|(?:can|could|would|will) you),?\s+)+(?=remind\b)", re.IGNORECASE)
_LONGEST_ECHO = 400
_HOW_LONG = ("for", "until", "till")
_SNOOZES = ("10m", "1h", "1d")
_MOST_KEYS = 100
_LONGEST_BEFORE_OPTIONS = 1_000
# What other tools call our commands, where spelling alone would not find them.
SYNONYMS = {
    "delete": "remove",
    "rm": "remove",
    "cancel": "stop",
    "kill": "stop",
    "ls": "list",
    "jobs": "list",
}


@dataclass(frozen=True, slots=True)
class Request:
    command: str
    target: str | None = None  # None where a reply, or the command itself, can say which job is meant
    when: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)  # an empty value clears the option
    words: tuple[str, ...] = ()
    body: str | None = None
    # The command before and after its time, so that a reading of that time can take its place.
    around_time: tuple[str, str] = field(default=("", ""), compare=False)


def parse(text: str) -> Request:
    message = _with_gap(split(_POLITE.sub("", text)))
    first = re.sub("[.!]$", "", fold(message.head[:100]).partition(" ")[0])
    if first not in COMMANDS:
        near = nearest_command(first)
        advice = f"Did you mean {code(near)}?" if near else "`help` lists the commands."
        raise Refusal("unknown_command", f"{echo(first)} is not a command. {advice}")
    return _Parser(COMMANDS[first], _with_colon(COMMANDS[first], message)).request()


def _with_gap(message: Message) -> Message:
    """No command or name holds a colon, so the one in `teach news:Be brief` needs no space after it."""
    found = re.match(r"(\w+)(\s+[\w.-]+)?:(?=[^\W\d])", message.mask)
    command = found and COMMANDS.get(fold(found[1]))
    if not (found and command and command.takes(":")) or (found[2] and not command.takes("JOB", "RUN")):
        return message
    head, rest = message.head[: found.end() - 1], message.head[found.end() :] + message.rest
    return Message(head, head, rest, f":{rest}")


def _with_colon(command: Command, message: Message) -> Message:
    """Where only a name or nothing stands before the text, the text can follow without a colon."""
    if not command.needs(":") or command.takes("WHEN"):
        return message
    named = command.takes("JOB", "RUN")
    start = re.match(r"\s*\S+\s+" + r"\S+\s+" * named + r"(?=\S)", message.mask)
    if not start or any(key[1].lower() in OPTIONS for key in _KEY.finditer(message.mask)):
        return message
    text, end = message.head[start.end() :], start.end()
    if (named and message.body) or fold(text).partition(" ")[0] in ("me", "us"):  # `ask me at 5 whether …`
        return message
    text = text.removeprefix("to ") if command.takes("JOB") else text
    return Message(message.head[:end], message.mask[:end], text + message.rest)


def nearest_command(word: str) -> str | None:
    return SYNONYMS.get(word) or nearest(word, COMMANDS)


class _Parser:
    """Keeps the place of each piece in the head, so that a fix can be shown within the user's own command."""

    def __init__(self, command: Command, message: Message) -> None:
        check_head(message)
        self.command = command
        self.around_time = ("", "")
        self.head, self.body = message.head.rstrip(), message.body
        self.keys = list(_KEY.finditer(message.mask)) if command.takes("VALUE") or command.keys else []
        if not (self.body or command.takes("PATH")):
            self.head = self._without_full_stop()
        end = self.keys[0].start() if self.keys else len(self.head)
        self.end = len(self.head[:end].rstrip())
        if self.end > _LONGEST_BEFORE_OPTIONS:
            raise self._misused("is not that long before its options or its colon")
        self.words = [word.span() for word in re.finditer(r"\S+", message.mask[: self.end])][1:]

    def _without_full_stop(self) -> str:
        """Phones make one of two spaces."""
        for key in reversed(self.keys):
            if key[1].lower() in OPTIONS or not self.command.takes("OPTION"):
                return self.head[: key.end()] + _unpunctuated(key[1].lower(), self.head[key.end() :], ".")
        return re.sub(r"\.$" if self.command.needs(":") else "[.!]$", "", self.head)

    def request(self) -> Request:
        target, when, words = self._target(), self._when(), self._rest()
        request = Request(
            self.command.name, target, when, self._options(), words, self._body(), self.around_time
        )
        if self.command.name == "edit" and not (when or request.options or request.body):
            raise self._misused("needs something to change")
        return request

    def _target(self) -> str | None:
        if not self.command.takes("NAME", "JOB", "RUN", "ID"):
            return None
        if not self._starts_with_target():
            if self.command.needs("NAME") and self.words:
                with self._correcting(self.words[0][0], self.words[0][0]):
                    raise Mistake("The job needs a name, before its schedule.", "my-job ")
            if self.command.needs("NAME", "ID"):
                raise self._misused("needs a name")
            return None
        start, end = self.words.pop(0)
        if fold(self.head[start:end]) == "all" and not self.command.needs("NAME"):
            if not self.command.takes("all"):
                raise self._misused("takes one at a time")
            return "all"
        if self.command.needs("NAME") and self.words and not self._schedule_follows():
            end = self._end_of_long_name() or end
        with self._correcting(start, end):
            return parse_name(self.head[start:end])

    def _starts_with_target(self) -> bool:
        words = self._folded_words()
        if self.command.needs("DURATION"):
            return len(words) > 1 and not is_time_word(words[0])
        if len(words) < 2:
            numbered = self.command.takes("NUMBER") and re.fullmatch("[0-9]{1,2}", "".join(words))
            own = words in (["clear"], ["always"]) and self.command.takes(words[0])
            return bool(words) and not (numbered or own)
        if self.command.takes("WHEN"):
            return not self._starts_with_schedule(words)
        return not (words[0] in _HOW_LONG and words[1] not in _HOW_LONG and self.command.takes("for"))

    def _starts_with_schedule(self, words: list[str]) -> bool:
        """A job may be called `daily` or `friday`, but `friday at 08:00` is never that job firing today."""
        if re.fullmatch(f"{PART}|first|second|third|last", words[0]):
            return False
        named = len(words) > 2 and words[1] in FORMS and not words[0][0].isdigit()
        if named and words[1] not in ("at", "on", "in"):
            return False
        whole, uncut = self._from_word(0), self.command.needs(":") and not (self.body or named)
        if is_when(whole) or (uncut and cuts(whole, time_may_follow=False)[0]):
            return True
        slip = words[0] in SHORTHANDS and words[1] in ("at", "on")
        return words[0] in FORMS and (slip or not (named or is_when(self._from_word(1))))

    def _schedule_follows(self) -> bool:
        return self._folded_words()[0] in FORMS or is_when(self._from_word(0))

    def _from_word(self, index: int) -> str:
        return self.head[self.words[index][0] : self.end]

    def _end_of_long_name(self) -> int | None:
        """Where a name of several words ends, if a whole schedule follows it."""
        for (_, end), (start, _) in zip(self.words[:4], self.words[1:5], strict=False):
            name, when = self.head[self.words[0][0] : end], self.head[start : self.end]
            if fold(when).partition(" ")[0] in FORMS and is_when(when) and not speaks_of_time(name):
                return end
        return None

    def _when(self) -> str | None:
        if not self.command.takes("WHEN") or not (self.words or self.command.needs("WHEN")):
            return None
        if self.command.kind and self.command.kind.traits.rings:
            if self._folded_words()[:1] in (["me"], ["us"]):
                self.words.pop(0)
            if self._folded_words() in ([], ON_CALENDAR.split()) and (
                names := self._options().get("calendar")
            ):
                self.words, self.body = [], self.body or names
                return ON_CALENDAR
        start = self.words[0][0] if self.words else self.end
        self.words = []
        text = self.head[start : self.end]
        uncut = self.command.needs(":") and not ((self.body and (text or self.keys)) or is_when(text))
        if uncut and (when := self._cut_from_text(start, text or self.body or "")):
            return when
        with self._correcting(start, self.end, lead="" if text else " "):
            read_when(text)
        self.around_time = self._around(start, self.end)
        return text

    def _cut_from_text(self, start: int, sentence: str) -> str | None:
        """The schedule of a command that has no colon after it. The rest becomes the body."""
        traits = self.command.kind and self.command.kind.traits
        if not traits or len(sentence) > _LONGEST_BEFORE_OPTIONS:
            return None
        found, sure = cuts(sentence, time_may_follow=traits.rings)
        # In `schedule a daily summary`, `a` is no name and `daily` no schedule.
        if not found or not (traits.rings or " " in found[0].when):
            return None
        before = f"{self.head[:start].rstrip()} "
        options = self.head[self.end :] if self.keys else ""
        commands = [f"{before}{when}{options}: {text}" for when, text in found]
        if traits.task_is_command:  # a shell command is never run on a guess at where it starts
            raise Mistake("A colon and a space must come after the schedule.", commands[0])
        if not sure and traits.rings and re.match(r"after \D", fold(found[0].when)):
            return None  # `after lunch` is far likelier than a job of that name
        if not sure:
            raise Unclear(
                "Is this the time, before the colon?", [Reading(code(each), each) for each in commands]
            )
        when, self.body = found[0]
        self.around_time = (before, f"{options}: {self.body}")
        return when

    def _around(self, start: int, end: int) -> tuple[str, str]:
        body = f":\n{self.body}" if "\n" in (self.body or "") else f": {self.body}"
        return self.head[:start], self.head[end:] + (body if self.body and self.command.takes(":") else "")

    def _rest(self) -> tuple[str, ...]:
        if not self.words:
            if self.command.needs("DURATION"):
                typed = self.head.strip()
                raise Unclear("For how long?", [Reading(f"`{each}`", f"{typed} {each}") for each in _SNOOZES])
            if self.command.needs("NUMBER"):
                raise self._misused("needs a number")
            return ()
        start = self.words[0][0]
        text = self.head[start : self.end]
        if not self.command.word:
            raise self._misused(f"does not take {echo(text)}")
        self.around_time = (f"{self.head[:start]}until ", "")
        with self._correcting(start, self.end):
            return (self.command.word(text),)

    def _options(self) -> dict[str, str]:
        starts = self._option_starts()
        options: dict[str, str] = {}
        for index, match in enumerate(starts):
            key = match[1].lower()
            end = starts[index + 1].start() if index + 1 < len(starts) else len(self.head)
            typed = self.head[match.end() : end].rstrip()
            if key in options:
                raise Refusal("invalid", f"{echo(key)} is given twice. Keep one of them.")
            with self._correcting(match.end(), match.end() + len(typed)):
                options[key] = self._value(key, _unpunctuated(key, typed.lstrip(), ","))
        return options

    def _option_starts(self) -> list[re.Match[str]]:
        """A value runs to the next option, so `cmd=dd if=disk` is one value."""
        if len(self.keys) > _MOST_KEYS:
            raise Refusal("limit", f"A command has at most {_MOST_KEYS} options. Put long values in quotes.")
        if self.command.takes("KEY", "FIELD"):
            return self.keys
        known = self.command.keys or OPTIONS
        starts: list[re.Match[str]] = []
        for match in self.keys:
            key = match[1].lower()
            if key in known:
                starts.append(match)
                continue
            near = nearest(key, known)
            previous = OPTIONS.get(starts[-1][1].lower()) if starts else None
            in_prose = previous is not None and previous.type.prose
            if in_prose and not (near and _is_slip(key, near)):
                continue
            if not near:
                raise self._misused(f"has no option {echo(match[1])}")
            hint = " If it is part of the value before it, put that value in quotes." if in_prose else ""
            with self._correcting(*match.span(1)):
                raise Mistake(f"{echo(match[1])} is not an option.{hint}", near)
        return starts

    def _value(self, key: str, typed: str) -> str:
        value = unquote(typed)
        if not value or self.command.takes("KEY", "FIELD"):
            return value
        if self.command.keys:
            return self.command.keys[key](value)
        option = OPTIONS[key]
        if self.command.kind:
            option.check_kind(self.command.kind)
        if key == "name" and self.command.needs("NAME"):
            raise self._misused("takes the name first, without `name=`")
        if option.type.shell:
            value = _shell_value(typed)
        elif option.type is SELECTOR and not typed.startswith("`"):
            value = straightened(value)
        read = option.read(value)
        return read if key in ("tz", "name") else value

    def _body(self) -> str | None:
        if self.body is None:
            if self.command.needs(":"):
                raise self._misused("needs its text, after a colon and a space")
            return None
        if not self.command.takes(":"):
            raise self._misused("takes nothing after a colon or a line break")
        if len(self.body) > MAX_TASK and self.command.name != "import":
            raise Refusal(
                "limit",
                f"The text is {len(self.body):,} characters, and the limit is {MAX_TASK:,}. "
                "Shorten it, or keep the long part in a file that the job reads.",
            )
        if not (self.command.kind and self.command.kind.traits.task_is_command):
            return self.body
        try:
            return parse_script(self.body.lstrip())
        except Mistake as mistake:
            raise mistake.within(f"{self.head}: ") from None

    def _folded_words(self) -> list[str]:
        return [fold(self.head[start:end]).strip(QUOTES).partition(" ")[0] for start, end in self.words[:3]]

    @contextmanager
    def _correcting(self, start: int, end: int, lead: str = "") -> Iterator[None]:
        try:
            yield
        except Unclear as unclear:
            raise unclear.within(*self._around(start, end)) from None
        except Mistake as mistake:
            before, after = self._around(start, end)
            before += lead
            if len(before) + len(after) > _LONGEST_ECHO:  # too long to read: show the one piece
                before, after = re.split(r"\s", before)[-1][-20:], ""
            raise mistake.within(before, after) from None

    def _misused(self, problem: str) -> Mistake:
        command = self.command
        example = "" if command.examples[0] == command.usage else f", as in {code(command.examples[0])}"
        return Mistake(f"{code(command.name)} {problem}. It is typed {code(command.usage)}{example}.")


def _unpunctuated(key: str, typed: str, mark: str) -> str:
    """Without the comma or full stop that a sentence has after it, unless that may be part of the value."""
    bare, own = typed.removesuffix(mark).rstrip(), OPTIONS[key].type if key in OPTIONS else None
    may_be_its_own = own is not None and (own.prose or (own is NET and mark == ","))
    return typed if may_be_its_own and unquote(bare.lstrip()) == bare.lstrip() else bare


def _is_slip(typed: str, known: str) -> bool:
    """Whether they differ by about one letter, as `timout` does, and `output` from `timeout` does not."""
    return len(typed) > 4 and SequenceMatcher(None, typed, known).ratio() > 0.8


def _shell_value(typed: str) -> str:
    if typed.startswith("`"):
        return parse_script(typed)
    try:
        return parse_script(unquote(typed))
    except Mistake as mistake:
        raise mistake.within("`", "`") from None
