"""A document as a model reads it, in as few tokens as keep its meaning."""

from textwrap import shorten

from runner.run import Failure
from runner.web.document import Document, json_text
from runner.web.feed import read_feed
from runner.web.page import Page, error_page

SUMMARY_CHARS = 300


def readable(document: Document, tz: str = "UTC") -> str:
    if document.is_calendar:
        from runner.accounts.calendars.documents import coming_events

        return coming_events(document.text, tz)
    match document.form:
        case "page":
            page = Page(document.text, document.url)
            if document.url and page.is_error:  # a mail's attachment may well be about an error
                raise error_page(page.title)
            return _page(page)
        case "feed":
            items = read_feed(document)
            return (
                "\n".join(listed(i.title, i.link, i.date, i.summary) for i in items) or "The feed is empty."
            )
        case "json":
            try:
                return json_text(document.json())
            except Failure:  # such as one value a line
                return document.text
        case "text":
            return document.text


def listed(title: str, link: str, date: str, summary: str) -> str:
    head = " | ".join(filter(None, (title, link, date)))
    return f"- {head}\n  {shorten(summary[: SUMMARY_CHARS * 2], SUMMARY_CHARS, placeholder='…')}".rstrip()


def _page(page: Page) -> str:
    if page.needs_javascript:
        raise Failure("The page needs JavaScript to show its text. Try the site's feed or API.")
    text = page.main_text(links=True)
    return text if page.title in text[:500] else f"# {page.title}\n\n{text}"
