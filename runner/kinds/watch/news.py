"""What to say about a look, given the last one. Pure. An empty report means silence."""

from dataclasses import replace
from urllib.parse import quote

from runner.kinds.watch.conditions import described, holds, meanings, phrases_hold
from runner.kinds.watch.diff import compare, keeping
from runner.kinds.watch.reading import Reading, has_threshold
from runner.kinds.watch.seen import Seen, digest_of
from runner.kinds.watch.wording import LINE_CHARS, inline, paragraphs
from runner.run import Failure
from runner.spec import RunOptions
from runner.web.addresses import parse_url
from runner.web.feed import Item
from runner.words import code_block, one_line, plural

MAX_FEED_ITEMS = 5_000
SHOWN_ITEMS = 20
PREVIEW_LINES = 5


def text_news(options: RunOptions, reading: Reading, last: Seen | None, seen: Seen) -> tuple[str, Seen]:
    condition = described(options)
    seen = replace(keeping(seen, reading.text), held=bool(condition) and holds(options, reading))
    if last is None:
        report = _first_look(options, reading, held=seen.held)
    elif (last.held or not seen.held) if condition else seen.digest == last.digest:
        return "", seen
    else:
        diff = compare(last, reading.text)
        subject = f"At {inline(reading.price, 40)}, it" if reading.price else "It"
        headline = f"{subject} {described(options, 'now')}" if condition else diff.headline()
        report = paragraphs(headline, diff.details())
    doubt = f"The number is ambiguous: it may mean {meanings(reading)}." if len(reading.values) > 1 else ""
    return paragraphs(report, doubt, _link(options.url or "")), seen


def _first_look(options: RunOptions, reading: Reading, *, held: bool) -> str:
    lines = (reading.price or reading.text).splitlines() or ["nothing"]
    sight = inline(lines[0], 60) + (f" (and {plural(len(lines) - 1, 'more line')})" if lines[1:] else "")
    if held:
        return paragraphs(
            f"It {described(options, 'already')}: {sight}",
            _preview(lines),
            "You will hear when that has stopped being true and is true again.",
        )
    promise = f"You will hear when it {described(options) or 'changes'}."
    return paragraphs(f"Sees now: {sight}", _preview(lines), promise)


def _preview(lines: list[str]) -> str:
    if len(lines) == 1 and len(lines[0]) <= 60:
        return ""
    return code_block("\n".join(one_line(line, LINE_CHARS) for line in lines[:PREVIEW_LINES]))


def feed_news(options: RunOptions, items: list[Item], last: Seen | None, seen: Seen) -> tuple[str, Seen]:
    """On a feed, `contains` and `lacks` choose among the new items."""
    if has_threshold(options):
        raise Failure("This is a feed, which has no one number. Use contains= in place of above= and below=.")
    if len(items) > MAX_FEED_ITEMS:
        raise Failure(f"The feed has more than {MAX_FEED_ITEMS:,} items. Watch a shorter one.")
    listed = {digest_of(item.id)[:10]: item for item in items}
    # Items that left the feed are remembered too, since they can come back.
    known = dict.fromkeys(last.items if last else ())
    seen = replace(seen, items=list(dict.fromkeys([*listed, *known]))[:MAX_FEED_ITEMS])
    unseen = (item for key, item in listed.items() if key not in known)
    new = [item for item in unseen if phrases_hold(options, f"{item.title}\n{item.summary}")]
    if last is None:
        condition = described(options)
        matching = f", {len(new):,} matching" if condition else ""
        promise = f"You will hear of each new item{condition and f' that {condition}'}."
        headline = f"Sees now: a feed of {plural(len(items), 'item')}{matching}"
        return paragraphs(headline, _bullets(new[:3]), promise), seen
    if not new:
        return "", seen
    headline = f"{plural(len(new), 'new item')}: {inline(new[0].title)}{', …' if new[1:] else ''}"
    more = f"And {len(new) - SHOWN_ITEMS:,} more." if len(new) > SHOWN_ITEMS else ""
    return paragraphs(headline, _bullets(new[:SHOWN_ITEMS]), more), seen


def _bullets(items: list[Item]) -> str:
    return "\n".join(f"- “{inline(item.title, LINE_CHARS)}” {_link(item.link)}".rstrip() for item in items)


def _link(url: str) -> str:
    """A link that shows where it leads, without the login that a URL may hold."""
    try:
        address = parse_url(url).with_user(None)
    except Failure:
        return ""
    return f"[{inline(address.raw_host or '')}]({quote(str(address), safe='%/:?#=&+,;@')})"
