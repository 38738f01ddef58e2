"""Text as it arrives from a phone: what a keyboard substituted, what is quoted, and where the head ends."""

import re
import unicodedata
from dataclasses import dataclass

from commands.grammar.mistake import Mistake, echo
from scheduler.model.refusal import Refusal

MAX_MESSAGE = 1_000_000  # an import carries a whole file
MAX_HEAD = 8_000
MAX_TASK = 32_000

_INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufeff"
_FOLDED = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys(_INVISIBLE, ""))
_PLAIN = str.maketrans(
    dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("‐‑–−", "-")
    | dict.fromkeys("\u00a0\u202f", " ")
    | dict.fromkeys(_INVISIBLE, "")
    | {"—": "--", "…": "..."}
)
_DOUBLE, _SINGLE = '"“”„«»', "'‘’‚"
QUOTES = f"{_DOUBLE}{_SINGLE}`"
# A quote opens only where a word or a value starts, so an apostrophe is no quote.
_QUOTE_OR_END = re.compile(rf"(?<![^\s=])(?P<quote>`+|[{QUOTES}])|[:：](?=\s|$)")
_LINE = re.compile(r"[^\r\n\u2028\u2029]*")
_REPLY_FALLBACK = re.compile(r"\A(?:>.*\n)++")
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def fold(text: str) -> str:
    """One spelling for a keyword or a name, whatever its case, spacing and kind of dash."""
    folded = unicodedata.normalize("NFKC", text.translate(_FOLDED)).casefold()
    return " ".join(unicodedata.normalize("NFC", folded.translate(_FOLDED)).split())


@dataclass(frozen=True, slots=True)
class Message:
    head: str
    mask: str  # the head with everything in quotes blanked out, for finding what is outside them
    body: str | None
    rest: str = ""  # all that follows the head, as typed


def split(text: str) -> Message:
    """The head ends at the first colon before white space outside quotes, or at the first line break."""
    text = _unwrap(text)
    line = _LINE.match(text, endpos=MAX_HEAD + 1)[0]  # type: ignore[index]  # it matches any text
    mask, end, rest = "", len(line), len(line)
    while match := _QUOTE_OR_END.search(line, len(mask)):
        if not match["quote"]:
            end, rest = match.span()
            break
        close = _closing(line, match["quote"], match.end())
        if close is None:  # `parse` refuses it, once it knows that this is a command
            break
        mask += line[len(mask) : match.start()] + "\0" * (close - match.start())
    body = re.sub(r"\A[^\S\r\n]*+(?:\s*[\r\n])?", "", text[rest:]).strip("\u2028\u2029").rstrip()
    return Message(line[:end], mask + line[len(mask) : end], body or None, text[end:])


def check_head(message: Message) -> None:
    if len(message.head) > MAX_HEAD:
        raise Refusal(
            "limit", f"The part before the colon is over {MAX_HEAD:,} characters. Put the task after `: `."
        )
    if (stray := _QUOTE_OR_END.search(message.mask)) and stray["quote"]:
        raise Refusal(
            "invalid",
            f"The quote at {echo(message.head[stray.start() :])} is not closed on its line. "
            'Close it, as in `note="due: Friday"`.',
        )


def unquote(value: str) -> str:
    """What is inside the quotes, if one pair encloses the whole value."""
    match = _QUOTE_OR_END.match(value)
    if match and match["quote"] and _closing(value, match["quote"], match.end()) == len(value):
        return value[match.end() : -match.end()]
    return value


def quoted(value: str) -> str:
    """An option's value, so that it can be typed after its `=`."""
    if not re.search(rf"[\s{QUOTES}]|[.,:]$", value):
        return value
    ticks = "`" * (max(map(len, re.findall("`+", value)), default=0) + 1)
    return f'"{value}"' if "`" in (value[0], value[-1]) else f"{ticks}{value}{ticks}"


def parse_script(text: str) -> str:
    """A shell command, out of its backticks. Only a code block may hold typographic quotes and dashes."""
    inside = inside_backticks(text)
    command = text if inside is None else inside
    if not command:
        raise Mistake("The shell command is empty.")
    if (inside is None or not text.startswith("```")) and command != command.translate(_PLAIN):
        raise Mistake(
            "The keyboard changed quotes, dashes or spaces, and a shell would misread them. "
            "If they are meant, put the command between triple backticks.",
            command.translate(_PLAIN),
        )
    return command


def straightened(selector: str) -> str:
    """With the quotes around a value, and each `--` outside one, as they were before a keyboard changed them."""
    selector = re.sub(r"""(?<=[\[(=])[“„‘]([^"]*?)[”“’](?=[\])])""", r'"\1"', selector)
    return re.sub(r"""(".*?"|'.*?')|—""", lambda found: found[1] or "--", selector)


def _closing(line: str, quote: str, start: int) -> int | None:
    if quote[0] == "`":
        closer = rf"(?<!`){quote}(?!`)"
    else:
        closer = f"[{_DOUBLE}]" if quote in _DOUBLE else rf"[{_SINGLE}](?!\w)"
        if quote in "\"'" and quote in line[start:]:  # typographic quotes inside plain ones are text
            closer = closer.replace(_DOUBLE, quote).replace(_SINGLE, quote)
    match = re.compile(closer).search(line, start)
    return match.end() if match else None


def inside_backticks(text: str) -> str | None:
    """The content of a text that is all one code span or one fenced block."""
    ticks = text[: len(text) - len(text.lstrip("`"))]
    inside = text[len(ticks) : -len(ticks)]
    if not ticks or len(text) < 2 * len(ticks) or not text.endswith(ticks):
        return None
    if len(ticks) < 3:
        return None if ticks in inside else inside.strip()
    return re.sub(r"\A[\w+-]*+[ \t]*+\r?\n", "", inside).strip()


def _unwrap(text: str) -> str:
    if len(text) > MAX_MESSAGE:
        raise Refusal("limit", f"A message is at most {MAX_MESSAGE:,} characters. Send it in parts.")
    if UNSTORABLE.search(text):
        raise Refusal("invalid", "The message holds a character that is not text. Type it again.")
    text = _REPLY_FALLBACK.sub("", text.lstrip(_INVISIBLE)).strip()
    return (inside_backticks(text) or text).removeprefix("!").lstrip()
