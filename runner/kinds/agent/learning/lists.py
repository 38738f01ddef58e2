"""The items in a text: of a feed, a search, a page's or a file's list, or a JSON array."""

import json
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from runner.kinds.agent.checks.literals import links_in
from runner.web.document import json_text

MOST_CHARS, HEAD_CHARS = 300_000, 1_000
_BULLET = re.compile(r"([-*+•]|\d{1,3}[.)]) +\S")
_LINKED = re.compile(r"(#+ +)?\**\[[^\]]+\]\(https?://|[^\s#|].*https?://")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*+)\]\(([^)\s]*+)\)")
_FEED_LINE = re.compile(r"- .+ \| https?://\S+( \| .*)?")
_TITLE_KEYS = ("title", "subject", "headline", "name", "summary", "text")
_LINK_KEYS = ("html_url", "web_url", "permalink", "link", "url")


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    title: str
    link: str = ""

    @property
    def is_of_feed(self) -> bool:
        return bool(_FEED_LINE.fullmatch(self.text.partition("\n")[0][:HEAD_CHARS]))


def parts_of(text: str) -> list[str | list[Item]]:
    """The text as lists, and what stands between them."""
    if len(text) > MOST_CHARS:
        return [text]
    if text.lstrip().startswith(("[", "{")):
        try:
            return _of_json(json.loads(text)) or [text]
        except (ValueError, RecursionError):
            pass
    parts: list[str | list[Item]] = []
    for is_item, blocks in groupby(_blocks(text), key=lambda block: block[0]):
        texts = ["\n".join(lines) for _, lines in blocks]
        parts.append([_item(each.rstrip()) for each in texts] if is_item else "\n".join(texts))
    return parts


def titled_links(text: str) -> list[tuple[str, str]]:
    """Each title and its address, in the order of the text."""
    links = []
    for part in parts_of(text):
        if isinstance(part, str):
            links += _MARKDOWN_LINK.findall(part)
        else:
            links += [(item.title, item.link) for item in part]
    return [(title, link) for title, link in links if title.strip() and link.startswith("http")]


def _blocks(text: str) -> list[tuple[bool, list[str]]]:
    """An item goes on through indented lines, and one that is a heading up to the next heading."""
    blocks: list[tuple[bool, list[str]]] = []
    for line in text.splitlines():
        in_item, lines = blocks[-1] if blocks else (False, [""])
        if in_item and (not line[:1].strip() or (lines[0].startswith("#") and not line.startswith("#"))):
            lines.append(line)
        else:
            blocks.append((bool(_BULLET.match(line) or _LINKED.match(line[:HEAD_CHARS])), [line]))
    return blocks


def _item(text: str) -> Item:
    first = text.partition("\n")[0][:HEAD_CHARS]
    link = next((each.spelled for each in links_in(first) if "://" in each.spelled), "")
    if (linked := _MARKDOWN_LINK.search(first)) and len(linked[1].split()) > 2:
        return Item(text, linked[1], link)
    title = _MARKDOWN_LINK.sub(r"\1", first).partition(f" | {link}" if link else "\n")[0]
    title = re.sub(r"^([-*+•#]+|\d+[.)]) +", "", title.replace(link, "") if link else title)
    return Item(text, title.strip(" *"), link)


def _of_json(value: Any) -> list[str | list[Item]]:
    if not isinstance(value, dict):
        return [items] if (items := _of_array(value)) else []
    lists = {name: items for name, each in value.items() if (items := _of_array(each))}
    rest = {name: each for name, each in value.items() if name not in lists}
    parts: list[str | list[Item]] = [json_text(rest)] if rest and lists else []
    for name, items in lists.items():
        parts += [f"{name}:", items]
    return parts


def _of_array(value: Any) -> list[Item]:
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return []
    items = [Item(json_text(each), _field(each, _TITLE_KEYS), _field(each, _LINK_KEYS)) for each in value]
    return items if all(item.title for item in items) else []


def _field(record: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((record[name] for name in names if isinstance(record.get(name), str)), "")
