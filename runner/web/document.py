"""A response or a command's output, and what kind of thing it is."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from w3lib.encoding import html_to_unicode

from runner.run import Failure
from runner.words import well_formed

Form = Literal["page", "feed", "json", "text"]

_PROLOGUE = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!doctype (?!html)[^>]*>)*", re.IGNORECASE | re.DOTALL)
_FEED_ROOT = re.compile(r"<(rss|(\w+:)?feed|rdf:RDF)[\s>]")
_PAGE_ROOT = re.compile(r"<(!doctype html|html|head|body)[\s>]", re.IGNORECASE)
_CALENDAR = re.compile(r"[\s\ufeff]*BEGIN:VCALENDAR\s", re.IGNORECASE)
_BINARY_TYPES = ("image/", "audio/", "video/", "font/", "application/pdf")
_SNIFF_CHARS = 4096


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    content_type: str = ""
    url: str = ""

    @classmethod
    def decode(cls, body: bytes, content_type: str, url: str) -> "Document":
        if body[:_SNIFF_CHARS].lstrip().startswith(b"%PDF-"):
            from runner.web.pdf import pdf_text

            return cls(pdf_text(body), "text/plain", url)
        _, text = html_to_unicode(content_type, body)
        if content_type.lower().startswith(_BINARY_TYPES) or "\0" in text[:_SNIFF_CHARS]:
            kind = content_type.partition(";")[0][:60] or "binary data"
            raise Failure(f"The URL leads to {kind}. Only pages, feeds, JSON, PDFs and text can be read.")
        return cls(text, content_type.lower(), url)

    @property
    def form(self) -> Form:
        """Goes by the content first: feeds and JSON are often served under the wrong type."""
        start = _PROLOGUE.sub("", self.text[:_SNIFF_CHARS], count=1)
        if _FEED_ROOT.match(start):
            return "feed"
        if _PAGE_ROOT.match(start):
            return "page"
        if "json" in self.content_type or (start.startswith(("{", "[")) and self._parses()):
            return "json"
        return "page" if "html" in self.content_type and "<" in self.text else "text"

    @property
    def is_calendar(self) -> bool:
        return bool(_CALENDAR.match(self.text))

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            raise Failure(
                "The answer is not valid JSON. It may be an error page: check the source."
            ) from None

    def _parses(self) -> bool:
        try:
            self.json()
        except Failure:
            return False
        return True


def json_text(value: Any, *, for_diff: bool = False) -> str:
    """Compact for a model; for a diff, one value a line in an order that the server cannot shuffle."""
    if isinstance(value, str):
        text = value
    elif for_diff:
        text = json.dumps(value, ensure_ascii=False, indent=0, sort_keys=True, separators=("", ": "))
    else:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return well_formed(text)
