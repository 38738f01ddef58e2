"""Pages that stand in for the one that was asked for: bot checks, cookie walls, logins and maintenance."""

import re

from runner.kinds.watch.phrases import affirms
from runner.kinds.watch.seen import Seen, digest_of
from runner.run import Failure
from runner.spec import RunOptions
from runner.web.page import Page, error_page, text_of
from runner.words import one_line

_GATE = re.compile(
    r"checking (your browser|if the site)|(you are|you.re|are you) (a |not a )?(human|robot)|captcha|unusual traffic"
    r"|security check|pardon our interruption|press (&|and) hold|access (to this page has been )?denied"
    r"|we value your privacy|before you continue|bevor sie .{0,20}fortfahren|your privacy choices",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"cookie|consent|maintenance|back (soon|shortly)|right back|temporarily (closed|down|unavailable)|went wrong"
    r"|try again later|waiting room|in (the queue|line)|(sign|log) in to|wartung|mantenimiento|manutenzione",
    re.IGNORECASE,
)
_SHORT_CHARS = 600
_LONGEST_WALL_CHARS = 5_000
_KEPT_SHARE = 0.3


def names_of(page: Page) -> list[str]:
    """Digests of its title and its first heading, by which it is known again."""
    return [digest_of(name)[:10] if name else "" for name in (page.title, _heading(page))]


def check_is_no_wall(page: Page, last: Seen | None, options: RunOptions) -> None:
    heading = _heading(page) or page.title
    short = len(page.text) < _SHORT_CHARS
    if page.is_error or (short and _GATE.search(f"{page.title}\n{heading}")):
        raise error_page(page.title if page.is_error else heading)
    # A selector that matches nothing fails by itself, and a notice may be the very thing that is awaited.
    if options.select or (options.contains and affirms(page.text, options.contains)):
        return
    absence_counts = bool(options.lacks)  # any wall, in whatever language, would pass for good news
    if last is None or len(page.text) > _LONGEST_WALL_CHARS:
        return
    before = len(last.text or "")
    # A wall may keep the page's title.
    gutted = absence_counts and before > _SHORT_CHARS and len(page.text) < _KEPT_SHARE * before
    if not _is_another(page, last, by_title=not gutted):
        return
    worded = _GATE.search(page.text) or _NOTICE.search(
        f"{heading}\n{page.text if short or absence_counts else ''}"
    )
    shrunk = absence_counts and is_renamed(page, last) and len(page.text) < max(_SHORT_CHARS, before / 2)
    if worded or gutted or shrunk:
        raise another_page(page)


def is_renamed(page: Page, last: Seen) -> bool:
    known = set(filter(None, last.names))
    return bool(last.names) and known.isdisjoint(names_of(page))


def another_page(page: Page) -> Failure:
    shown = one_line(_heading(page) or page.title or page.text, 60)
    return Failure(
        f"The site shows another page in its place (“{shown}”). If that is for good, make the watch anew."
    )


def _is_another(page: Page, last: Seen, *, by_title: bool) -> bool:
    title, heading = names_of(page)
    if last.names and (
        heading == last.names[1] if heading or last.names[1] else by_title and title == last.names[0]
    ):
        return False
    kept = sum(len(line) for line in (last.text or "").splitlines() if line in page.text)
    return kept <= _KEPT_SHARE * len(last.text or "")


def _heading(page: Page) -> str:
    return next(filter(None, map(text_of, page.root.iter("h1"))), "")
