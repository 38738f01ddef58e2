"""Shell text as simple commands. It takes any text, and leaves open what only running it would tell."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

UNKNOWN = "$?"  # stands for what a command prints
_BARE = re.compile(r"\\.|'[^']*'|[$<>]\(|&&|\|\||&>>?|[<>]+[&|]?|[\w/.=-]+|.", re.S)
_QUOTED = re.compile(r"\\.|\$\(|[\w/ .=-]+|.", re.S)
_HERE_DOCUMENT = re.compile(
    r"""^([^\n]*?)(?<!<)<<-?[ \t]*['"]?(\w+)['"]?([^\n]*)\n(?:.*?\n)??\t*\2$""", re.S | re.M
)
_FEEDS_A_SHELL = re.compile(r"(?:^|[;&|])\s*(?:\S*/)?(?:ba|da|z)?sh\b[^;&|]*$")


class Word(NamedTuple):
    text: str  # without its quotes
    wild: bool = False  # the shell expands it
    redirection: str = ""  # the sign before it


class Simple(NamedTuple):
    words: list[Word]
    end: str  # such as `|` or `&`


@dataclass(slots=True)
class _Level:
    """The text itself, or what is between a pair of brackets or backticks."""

    closer: str = ""
    words: list[Word] = field(default_factory=list)
    text: str | None = None
    wild: bool = False
    redirection: str = ""
    quoted: bool = False

    def extend(self, text: str) -> None:
        self.text = (self.text or "") + text

    def end_word(self) -> None:
        if self.text is not None:
            self.words.append(Word(self.text, self.wild, self.redirection))
            self.text, self.wild, self.redirection = None, False, ""

    def redirect(self, sign: str) -> None:
        if (self.text or "").isdigit():  # a descriptor
            self.text = None
        self.end_word()
        self.redirection = sign

    def end_command(self, end: str) -> Simple:
        self.end_word()
        simple, self.words = Simple(self.words, end), []
        return simple


def simple_commands(text: str) -> list[Simple]:
    """In the order in which they start."""
    if "<<" in text:
        text = _HERE_DOCUMENT.sub(lambda m: m[0] if _FEEDS_A_SHELL.search(m[1]) else m[1] + m[3], text)
    levels, found, at = [_Level()], [], 0
    while match := (_QUOTED if (level := levels[-1]).quoted else _BARE).match(text, at):
        token, at = match[0], match.end()
        if token == '"':
            level.quoted = not level.quoted
            level.extend("")
        elif token == level.closer and not level.quoted:
            found.append(levels.pop().end_command(token))
        elif token in ("$(", "`") or (token in ("(", "<(", ">(") and not level.quoted):
            level.extend(UNKNOWN)
            levels.append(_Level("`" if token == "`" else ")"))
        elif token == "\\\n":
            continue
        elif token[0] == "\\" or level.quoted:
            level.extend(token.removeprefix("\\"))
        elif token == "#" and level.text is None:
            at = text.find("\n", at) % (len(text) + 1)
        elif token in (";", "&", "|", "&&", "||", "\n", ")"):
            found.append(level.end_command(token))
        elif token.lstrip("&")[0] in "<>":
            level.redirect(token)
        elif token.isspace():
            level.end_word()
        else:
            level.wild |= token in "*?["
            level.extend(token.strip("'"))
    return found + [level.end_command("") for level in reversed(levels)]
