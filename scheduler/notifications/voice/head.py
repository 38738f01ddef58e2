"""The head of a report: as much as fits a message, cut where markdown allows."""

from itertools import pairwise

from markdown_it import MarkdownIt

HEAD_CHARS = 1_500
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def head(markdown: str, limit: int = HEAD_CHARS) -> tuple[str, bool]:
    """The head, and whether anything was cut. It never leaves a code block open to swallow what follows."""
    text = markdown.strip("\r\n").rstrip().replace("\r\n", "\n").replace("\r", "\n")
    if len(text) <= limit:
        return _closed(text), False
    room = limit - 20  # for a closing fence and the ellipsis
    lines = text[: limit + 1].split("\n")
    tokens = _BLOCKS.parse("\n".join(lines))
    starts = {token.map[0] for token in tokens if token.map and token.level <= 1}
    starts -= {
        token.map[0] for before, token in pairwise(tokens) if token.map and before.type == "heading_close"
    }
    boundaries = [len("\n".join(lines[:start])) for start in starts]
    for cut in (
        max((at for at in boundaries if at <= room), default=0),
        *(text.rfind(at, 0, room) for at in "\n "),
    ):
        if cut > room // 2:
            break
    else:
        cut = room
    return f"{_closed(text[:cut].rstrip())}\n\n…", True


def _closed(text: str) -> str:
    if "```" not in text and "~~~" not in text:
        return text
    last = _BLOCKS.parse(f"{text}\n\nend")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text
