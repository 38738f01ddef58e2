"""The items of an RSS, Atom or JSON feed."""

import io
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from runner.run import Failure
from runner.web.document import Document, json_text
from runner.web.page import plain


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    title: str
    link: str
    date: str
    summary: str


def is_json_feed(document: Document) -> bool:
    if "jsonfeed.org" not in document.text:
        return False
    with suppress(Failure):
        data = document.json()
        versioned = isinstance(data, dict) and "jsonfeed.org" in str(data.get("version"))
        return versioned and isinstance(data.get("items"), list)
    return False


def read_feed(document: Document) -> list[Item]:
    if is_json_feed(document):
        entries = document.json()["items"]
        return [_json_item(entry, document.url) for entry in entries if isinstance(entry, dict)]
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
    date = entry.get("published") or entry.get("updated", "")
    return _made(
        entry.get("id"), _text(entry, "title"), entry.get("link"), date, _text(entry, "summary"), base
    )


def _json_item(entry: dict[str, Any], base: str) -> Item:
    def first(*keys: str) -> str:
        return " ".join(json_text(next(filter(None, map(entry.get, keys)), "")).split())

    summary = first("summary", "content_text") or plain(first("content_html"))
    date = first("date_published", "date_modified")
    return _made(first("id"), first("title"), first("url", "external_url"), date, summary, base)


def _made(id: str | None, title: str, href: str | None, date: str, summary: str, base: str) -> Item:
    link = ""
    with suppress(ValueError):
        link = urljoin(base, href) if href else ""
    return Item(id or f"{link} {title or summary}", title or summary[:100] or "Untitled", link, date, summary)


def _text(entry: Any, field: str) -> str:
    text: str = entry.get(field, "")
    is_plain = entry.get(f"{field}_detail", {}).get("type") == "text/plain"
    return " ".join(text.split()) if is_plain else plain(text)
