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

    # feedparser raises on a character reference that is no character.
    with suppress(ValueError, OverflowError):
        feed = feedparser.parse(
            io.BytesIO(document.text.encode()),  # it would take a string for a path or URL to open
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
        if feed.entries or not feed.bozo:
            return [_item(entry, document.url) for entry in feed.entries]
    raise Failure("The feed is too broken to read. Check the source.")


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
