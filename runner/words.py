"""Small ways of writing that reports and the bot's own messages share."""

import re
from itertools import groupby

# Control characters, lone surrogates, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(
    r"""
      [`\[\]]
    | \\(?![^\W_]| \s)              # only before punctuation is a backslash an escape
    | (?<!\s)[*~] | [*~](?!\s)      # between two spaces these are plain
    | (?<![^\W_])_ | _(?![^\W_])    # and so is an underscore inside a word
    | <(?!\s)
    | &(?=\#?\w{1,32};)
    | ^[>=] | ^\#(?=\#*(?:\s|$)) | ^[-+](?=[-\s]|$)
    """,
    re.VERBOSE,
)
_ADDRESS = re.compile(r"://|mailto:|\w\.[^\W\d_]{2}", re.IGNORECASE)
CLOSING = ".,;:!?)]\"'*_”’"
_LIST_NUMBER = re.compile(r"^(\d{1,9})([.)](?: |$))")


def code_block(text: str) -> str:
    """Untrusted text, fenced with more backticks than it has in a row. It must start on a line of its own."""
    fence = "`" * (max(map(len, re.findall("```+", text)), default=2) + 1)
    return "\n".join([fence, text.rstrip("\n"), fence])


def escape(text: str) -> str:
    """Untrusted text as one line in which nothing is markdown."""
    line = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))


def code(text: str) -> str:
    """Untrusted text as an inline code span."""
    line = _UNPRINTABLE.sub(" ", text).strip() or " "
    ticks = "`" * (_longest_ticks(line) + 1)
    padding = " " if "`" in (line[0], line[-1]) else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def inert(text: str) -> str:
    """Untrusted text as one line in which nothing is markdown, and nothing a link."""
    stretches = groupby(text.split(), lambda word: bool(_ADDRESS.search(word)))
    return " ".join(
        " ".join(map(in_code, words)) if addresses else escape(" ".join(words))
        for addresses, words in stretches
    )


def in_code(word: str) -> str:
    address = word.rstrip(CLOSING)
    return code(address) + word[len(address) :]


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def well_formed(text: str) -> str:
    """Without half of a surrogate pair, which JSON or a file's name can hold, and nothing can store or send."""
    return text.encode(errors="replace").decode()


def plural(n: int, noun: str) -> str:
    if n == 1:
        return f"1 {noun}"
    if re.search(r"[^aeiou]y$", noun):
        return f"{n:,} {noun[:-1]}ies"
    return f"{n:,} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"


def money(dollars: float) -> str:
    """`$12.40`, `$0.035`, `$0.0042`. What cost anything never reads as nothing."""
    if dollars >= 0.0995:
        return f"${dollars:,.2f}"
    if dollars < 0.00005:
        return "under $0.0001" if dollars else "$0"
    return f"${dollars:.{3 if dollars >= 0.01 else 4}f}".rstrip("0")
