"""The items of an RSS or Atom feed."""

import io
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from runner.run import Failure
from runner.web.document import Document
from runner.web.page import plain


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    title: str
    link: str
    date: str
    summary: str


def read_feed(document: Document) -> list[Item]:
    import feedparser

    # Given as a stream, since feedparser takes a string for a path or URL to open.
    feed = feedparser.parse(
        io.BytesIO(document.text.encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if feed.bozo and not feed.entries:
        raise Failure("The feed is broken and has no readable item. Check the source.")
    return [_item(entry, document.url) for entry in feed.entries]


def _item(entry: Any, base: str) -> Item:
    title, summary, link = _text(entry, "title"), _text(entry, "summary"), ""
    if entry.get("link"):
        with suppress(ValueError):
            link = urljoin(base, entry.link)
    return Item(
        id=entry.get("id") or f"{link} {title or summary}",
        title=title or summary[:100] or "Untitled",
        link=link,
        date=entry.get("published") or entry.get("updated", ""),
        summary=summary,
    )


def _text(entry: Any, field: str) -> str:
    text: str = entry.get(field, "")
    is_plain = entry.get(f"{field}_detail", {}).get("type") == "text/plain"
    return " ".join(text.split()) if is_plain else plain(text)
