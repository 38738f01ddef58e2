"""Pages, feeds, JSON and commits for jobs to read, each with the text that a reader needs of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from inspect import cleandoc

from markdown_it import MarkdownIt

NOW = datetime.now(UTC).replace(second=0, microsecond=0)

_PAGE = """<!doctype html>
<html><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">{head}</head>
<body><header><nav><a href="/">Home</a> <a href="/about">About</a> <a href="/contact">Contact</a>{menu}</nav></header>
<main><article><h1>{title}</h1>
{main}</article></main>{aside}
<footer><a href="/privacy">Privacy</a> <a href="/terms">Terms</a></footer></body></html>"""
_SECTIONS = ("News", "Events", "Services", "Jobs", "Press", "Help", "Accessibility", "Newsletter", "Sign in")
_STYLE = "".join(f".col-{n}{{flex:0 0 {n / 0.12:.3f}%;padding:0 .75rem}}" for n in range(1, 13))
_BUSY = {
    "head": f'<link rel="stylesheet" href="/assets/site.css"><style>{_STYLE}</style>'
    "<script>window.dataLayer=window.dataLayer||[];function track(){dataLayer.push(arguments)}"
    "track('js',new Date());track('consent','default',{analytics_storage:'denied'});</script>",
    "menu": '<ul class="menu">'
    + "".join(
        f'<li class="menu__item"><a class="menu__link" href="/{name.lower()}">{name}</a></li>'
        for name in _SECTIONS
    )
    + "</ul>",
    "aside": '<aside class="sidebar col-4"><h3>Stay in touch</h3><form action="/subscribe" method="post">'
    '<input type="email" name="email" placeholder="Your address"><button>Subscribe</button></form></aside>'
    '<div class="cookie-banner" role="dialog"><p>We use cookies to improve this site.</p>'
    '<button class="btn btn--primary">Accept all</button><button class="btn">Settings</button></div>',
}


@dataclass(frozen=True)
class Served:
    body: str
    content_type: str
    text: str
    status: int = 200


@dataclass(frozen=True)
class Commit:
    subject: str
    author: str
    hours_ago: float
    files: Mapping[str, str] = field(default_factory=dict)
    branch: str = "main"

    @property
    def changes(self):
        return self.files or {"src/main.py": f"# {self.subject}\n"}


def ago(**span):
    return NOW - timedelta(**span)


def day(offset):
    """The ISO date that many days from today."""
    return f"{NOW + timedelta(days=offset):%Y-%m-%d}"


def lines(text):
    """An indented literal as a file's contents."""
    return cleandoc(text) + "\n"


def page(title, markdown, *, busy=False):
    """`busy` adds the menus, styles, scripts and banners of a large site."""
    text = cleandoc(markdown)
    main = MarkdownIt().enable("table").render(text)
    around = _BUSY if busy else dict.fromkeys(_BUSY, "")
    return Served(_PAGE.format(title=escape(title), main=main, **around), "text/html", f"{title}\n{text}")


def feed(title, *items, atom=False):
    """Each item is its age in hours, its title and its summary."""
    entries = []
    for number, (hours, headline, summary) in enumerate(items):
        at, link = ago(hours=hours), f"https://news.example/p/{900 - number}"
        headline, summary = escape(headline), escape(summary)
        entries.append(
            f'<entry><title>{headline}</title><link href="{link}"/><id>{link}</id>'
            f"<updated>{at.isoformat()}</updated><summary>{summary}</summary></entry>"
            if atom
            else f"<item><title>{headline}</title><link>{link}</link>"
            f"<pubDate>{format_datetime(at)}</pubDate><description>{summary}</description></item>"
        )
    inside = "\n".join([f"<title>{escape(title)}</title>", *entries])
    text = "\n".join([title, *(part for _, *parts in items for part in parts)])
    if atom:
        body, kind = f'<feed xmlns="http://www.w3.org/2005/Atom">{inside}</feed>', "atom"
    else:
        body, kind = f'<rss version="2.0"><channel>{inside}</channel></rss>', "rss"
    return Served(f'<?xml version="1.0" encoding="utf-8"?>\n{body}', f"application/{kind}+xml", text)


def api(value):
    spread = json.dumps(value, indent=0, ensure_ascii=False)
    return Served(json.dumps(value, ensure_ascii=False), "application/json", spread)


def plain(text, content_type="text/plain"):
    return Served(lines(text), content_type, lines(text))


def failing(status, words):
    return Served(f"<html><body><h1>{status} {words}</h1></body></html>", "text/html", "", status)
