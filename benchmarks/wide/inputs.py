"""Seeded inputs of any size. Each is an endless run of pieces, which is cut to a number of characters."""

import json
import random
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

NOW = datetime.now(UTC).replace(second=0, microsecond=0)
_SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]


class _Dice(random.Random):
    def word(self):
        """Few are common and most are rare, as in any language."""
        number = int(self.paretovariate(0.35)) + len(_SYLLABLES)
        return "".join(_SYLLABLES[number // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(3))

    def words(self, many):
        return " ".join(self.word() for _ in range(many))

    def amount(self):
        return f"{self.uniform(5, 5000):.2f}"

    def instant(self):
        return NOW + timedelta(minutes=15 * self.randrange(-20_000, 5_000))


def _markdown(dice, n):
    return f"- Item {n:07}: some **bold** text, `code` and a [link](https://example.org/).\n"


def _paragraph(dice, n):
    return f"<p>{dice.words(12).capitalize()}, long enough to count as a page's own text.</p>\n"


def _row(dice, n):
    return f"{dice.instant():%Y-%m-%d},{dice.words(2).title()},{dice.word()},{dice.randrange(90)},{dice.amount()}\n"


def _record(dice, n):
    record = {
        "id": n,
        "name": dice.words(2),
        "due": f"{dice.instant():%FT%TZ}",
        "amount": float(dice.amount()),
    }
    return "," * bool(n) + json.dumps(record)


def _logged(dice, n):
    level = dice.choice(["INFO"] * 8 + ["WARN", "ERROR"])
    return f"{NOW - timedelta(seconds=n):%F %T} {level} {dice.words(5)} in {dice.randrange(9000)} ms\n"


def _prose(dice, n):
    said = f"On {dice.instant():%d %B %Y at %H:%M}, {dice.words(2).title()} paid ${dice.amount()}"
    return f'{said} for {dice.words(9)}, or {dice.randrange(99)}% more, and said "{dice.words(6)}".\n\n'


def _feed_item(dice, n):
    return (
        f"<item><title>{dice.words(7).capitalize()}</title><link>https://example.org/{n}</link>"
        f"<pubDate>{format_datetime(dice.instant())}</pubDate><description>{dice.words(30)}</description></item>\n"
    )


def _teaser(dice, n):
    return (
        f'<li class="tile"><a href="/p/{n}">{dice.words(3).title()}</a> <del>${dice.amount()}</del> '
        f'<span class="price">${dice.amount()}</span> <small>{dice.words(8)}</small></li>\n'
    )


def _event(dice, n):
    start = dice.instant()
    lines = [
        "BEGIN:VEVENT",
        f"UID:{n}@example.org",
        f"SUMMARY:{dice.words(4)}",
        f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}",
        "DURATION:PT45M",
        f"DESCRIPTION:{dice.words(25)}",
        *["RRULE:FREQ=WEEKLY"] * (n % 20 == 0),
        "END:VEVENT",
    ]
    return "".join(f"{line}\r\n" for line in lines)


def _letter(dice, n):
    """In an mbox."""
    sent, sender = NOW - timedelta(hours=2), f"{dice.word()}@example.org"
    body = "".join(f"<p>{dice.words(40)} ${dice.amount()}</p>\n" for _ in range(3))
    return (
        f"From {sender} {sent:%a %b %e %T %Y}\nFrom: {sender}\nSubject: {dice.words(5)}\n"
        f"Date: {format_datetime(sent)}\nMessage-ID: <{n}@example.org>\nContent-Type: text/html\n\n{body}\n"
    )


_PRODUCT = '<main><h1>Kettle</h1><p class="price">$49.90</p><button>Add to cart</button></main>'
# By the end of a file's name: its start, its pieces and its end.
KINDS = {
    "md": ("", _markdown, ""),
    "html": ("<html><body>", _paragraph, "</body></html>"),
    "shop.html": (f"<html><title>Kettle</title><body>{_PRODUCT}<h2>Also bought</h2><ul>", _teaser, "</ul>"),
    "csv": ("date,client,product,units,amount\n", _row, ""),
    "json": ('{"items":[', _record, "]}"),
    "log": ("", _logged, ""),
    "txt": ("", _prose, ""),
    "xml": ('<rss version="2.0"><channel><title>News</title>\n', _feed_item, "</channel></rss>"),
    "ics": ("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:wide\r\n", _event, "END:VCALENDAR\r\n"),
    "mbox": ("", _letter, ""),
}


def text(kind, size):
    start, piece, end = KINDS[kind]
    dice, pieces, left = _Dice(kind), [], size - len(start) - len(end)
    while (left := left - len(made := piece(dice, len(pieces)))) >= 0 or not pieces:
        pieces.append(made)
    return "".join([start, *pieces, end])


def in_words(size):
    return f"{size // 10**6} MB" if size >= 10**6 else f"{size // 1000} KB"
