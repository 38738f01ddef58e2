"""Small ways of writing that reports and the bot's own messages share."""

import re


def code_block(text: str) -> str:
    """Untrusted text, fenced with more backticks than it has in a row. It must start on a line of its own."""
    fence = "`" * (max(map(len, re.findall("```+", text)), default=2) + 1)
    return "\n".join([fence, text.rstrip("\n"), fence])


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def plural(n: int, noun: str) -> str:
    if n == 1:
        return f"1 {noun}"
    if re.search(r"[^aeiou]y$", noun):
        return f"{n:,} {noun[:-1]}ies"
    return f"{n:,} {noun}{'es' if noun.endswith(('s', 'x', 'ch', 'sh')) else 's'}"
