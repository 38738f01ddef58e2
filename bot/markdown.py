"""Markdown as chat HTML, page HTML and plain text.

The text comes from models and the web, so none of it becomes raw HTML, a mention or a remote image.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from itertools import accumulate
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Parsing takes time, and far more of it on some texts. Past these, a text is shown as it was written.
MAX_PARSED_CHARS = 400_000
_MAX_STEPS = 50_000
_MAX_HIGHLIGHTED_CHARS = 20_000
_MAX_HIGHLIGHTED_LINE = 500

_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
# Clients turn links of these forms into mentions.
_PILL = re.compile(r"//[^/]*matrix\.to\b|#/(user/|room/)?[@!#]", re.IGNORECASE)


def to_html(markdown: str) -> str:
    """For a chat message. Tables become lists, since phones break them."""
    tokens = _parse(markdown)
    if tokens is None:
        return escape(markdown).replace("\n", "<br>")
    tokens = list(_tables_as_lists(tokens))
    for token in tokens:
        if token.type.startswith("heading"):  # a large heading fills a phone's screen
            token.tag = "h4"
    if len(tokens) == 3 and tokens[0].type == "paragraph_open":
        tokens = tokens[1:2]
    # Some clients show a line break in the source beside the tag's own.
    return _render(tokens).replace("<br>\n", "<br>").strip()


def to_page_html(markdown: str) -> str:
    """For a report's page. Code is marked up with Pygments' classes, inside `pre.highlight`."""
    tokens = _parse(markdown)
    if tokens is None:
        return f"<pre>{escape(markdown)}</pre>"
    highlighted = 0
    for token in tokens:
        if token.type == "fence":
            highlighted += len(token.content)
            code = _highlight(token) if highlighted <= _MAX_HIGHLIGHTED_CHARS else escape(token.content)
            token.type, token.content = "html_block", f'<pre class="highlight"><code>{code}</code></pre>\n'
        elif alignment := token.attrs.pop("style", None):  # a page's policy may forbid inline styles
            token.attrs["align"] = str(alignment).removeprefix("text-align:")
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs["rel"] = "noopener noreferrer nofollow"
    return _render(tokens)


def to_plain(markdown: str) -> str:
    """For lock screens and terminals: no markup, and links with their address."""
    tokens = _parse(markdown)
    if tokens is None:
        return markdown
    lines: list[str] = []
    margins: list[str] = []  # what each open list item or quote puts before its next line
    for token in _tables_as_lists(tokens):
        if token.level == 0 and token.nesting >= 0 and lines:
            lines.append("")
        if token.type == "list_item_open":
            margins.append(f"{token.info}. " if token.info else "• ")
        elif token.type == "blockquote_open":
            margins.append("│ ")  # clients drop leading "> " lines from a reply
        elif token.type in ("list_item_close", "blockquote_close"):
            margins.pop()
        elif token.type in ("inline", "fence", "code_block", "hr"):
            text = (
                _plain(token.children) if token.children else token.content.rstrip("\n") or token.markup[:3]
            )
            for line in text.split("\n"):
                lines.append(("".join(margins) + line).rstrip())
                margins = [margin if margin == "│ " else " " * len(margin) for margin in margins]
    return "\n".join(lines)


def halves(markdown: str) -> tuple[str, str]:
    """Cuts near the middle: between blocks, else lines, else words. A cut code block is opened again."""
    markdown = re.sub(r"\r\n?", "\n", markdown)  # as the parser does, so that its line numbers are ours
    blocks = _parse(markdown) or []
    starts = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    spans = [(token, starts[token.map[0]], starts[token.map[1]]) for token in blocks if token.map]
    middle = len(markdown) // 2
    choices = (
        [start for token, start, _ in spans if token.level == 0],
        [start for token, start, _ in spans if token.level == 1],
        starts,
        [markdown.find(" ", middle) + 1],
        [middle],
    )
    near = ([cut for cut in cuts if abs(cut - middle) <= middle // 2] for cuts in choices)
    cut = min(next(filter(None, near)), key=lambda cut: abs(cut - middle))
    first, second = markdown[:cut].rstrip("\n"), markdown[cut:]
    for token, start, end in spans:
        if (
            token.type == "fence"
            and token.level == 0
            and start < cut < end
            and len(token.markup) < middle // 8
        ):
            return f"{first}\n{token.markup}", f"{token.markup}{token.info}\n{second}"
        if token.type == "tbody_open" and token.level == 1 and start < cut < end:
            head = markdown[starts[starts.index(start) - 2] : start]
            return first, (head if len(head) < middle // 8 else "") + second
    return first, second


class _TooCostly(Exception):
    pass


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINKABLE.match(url)) and not _PILL.search(unquote(url))


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "breaks": True, "linkify": True, "xhtmlOut": False})
    # Without `reference`, a line such as "[1]: https://…" stays in sight, and cannot multiply the text.
    parser.enable(["table", "strikethrough", "linkify"]).disable("reference")
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.before("table", "count", _count_step, {"alt": interrupts})
    parser.inline.ruler.before("text", "count", _count_step)
    assert parser.linkify
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # notes.md is no web address
    return parser


def _count_step(state: StateBlock | StateInline, *_: object) -> bool:
    """A rule that matches nothing. It counts steps and not seconds, so a text always gives the same result."""
    state.env["steps"] += 1
    if state.env["steps"] + len(state.tokens) > _MAX_STEPS:
        raise _TooCostly
    return False


def _parse(markdown: str) -> list[Token] | None:
    if len(markdown) > MAX_PARSED_CHARS:
        return None
    try:
        tokens = _parser().parse(markdown, {"steps": 0})
    except _TooCostly:
        return None
    deepest = _parser().options["maxNesting"] - 1  # the parser drops whatever lies deeper
    if len(tokens) > _MAX_STEPS or any(token.level >= deepest for token in tokens):
        return None
    for token in tokens:
        if token.children:
            token.children = list(_images_as_links(token.children))
        elif token.type == "fence":
            token.info = _language(token)
    return tokens


def _render(tokens: Sequence[Token]) -> str:
    return str(_parser().renderer.render(tokens, _parser().options, {}))


def _language(fence: Token) -> str:
    word = re.match(r"[\w+#-]{0,30}", fence.info.strip(), re.ASCII)
    return word[0] if word else ""


def _images_as_links(children: list[Token]) -> Iterator[Token]:
    inside_link = 0
    for child in children:
        inside_link += child.nesting if child.tag == "a" else 0
        if child.type != "image":
            yield child
        elif inside_link or not child.attrs["src"]:
            yield _text(child.content)
        else:
            yield Token("link_open", "a", 1, attrs={"href": child.attrs["src"]})
            yield _text(child.content or "image")
            yield Token("link_close", "a", -1)


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _tables_as_lists(tokens: list[Token]) -> Iterator[Token]:
    rows: list[list[list[Token]]] | None = None
    for token in tokens:
        if token.type == "table_open":
            rows = []
        elif rows is None:
            yield token
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.children or [])
        elif token.type == "table_close":
            yield from _list_of(rows, token.level)
            rows = None


def _list_of(rows: list[list[list[Token]]], level: int) -> Iterator[Token]:
    """An item for each row: its first cell in bold, then each other cell behind its column's name."""
    names = [_plain(cell)[:40] if len(rows) > 1 else "" for cell in rows[0]]
    yield Token("bullet_list_open", "ul", 1, level=level)
    for first, *others in rows[1:] or rows:
        line = (
            [Token("strong_open", "strong", 1), *first, Token("strong_close", "strong", -1)] if first else []
        )
        for name, cell in zip(names[1:], others, strict=True):
            if cell:
                line += [_text((" · " if line else "") + (f"{name}: " if name else "")), *cell]
        yield Token("list_item_open", "li", 1, level=level + 1)
        yield Token("inline", "", 0, level=level + 2, children=line)
        yield Token("list_item_close", "li", -1, level=level + 1)
    yield Token("bullet_list_close", "ul", -1, level=level)


def _plain(children: list[Token]) -> str:
    pieces: list[str] = []
    address, label_start = "", 0
    for child in children:
        if child.type == "link_open":
            address, label_start = "" if child.info == "auto" else str(child.attrs["href"]), len(pieces)
        elif child.type == "link_close" and address not in ("", "".join(pieces[label_start:])):
            pieces.append(f" ({address})")
        else:
            pieces.append("\n" if child.type.endswith("break") else child.content)
    return "".join(pieces)


def _highlight(fence: Token) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    if max(map(len, fence.content.split("\n"))) > _MAX_HIGHLIGHTED_LINE:
        return escape(fence.content)
    try:
        lexer = get_lexer_by_name(fence.info or "text", stripnl=False)
    except ClassNotFound:
        return escape(fence.content)
    return highlight(fence.content, lexer, HtmlFormatter(nowrap=True))
