"""What to say about a look, given the last one. Pure. An empty report means silence."""

from dataclasses import replace
from urllib.parse import quote

from runner.kinds.watch.changes.diff import Diff, compare, compare_steady, keeping
from runner.kinds.watch.changes.items import MAX_FEED_ITEMS, new_items
from runner.kinds.watch.changes.noise import ageless, first_age, steady
from runner.kinds.watch.conditions import described, holds, meanings, phrases_hold, within
from runner.kinds.watch.options import has_noise, has_threshold
from runner.kinds.watch.phrases import mentions
from runner.kinds.watch.reading import Reading
from runner.kinds.watch.seen import Seen, digest_of, fits
from runner.kinds.watch.wording import LINE_CHARS, inline
from runner.run import Failure
from runner.spec import RunOptions, RunSpec
from runner.web.addresses import parse_url
from runner.web.feed import Item
from runner.words import code_block, one_line, paragraphs, plural

SHOWN_ITEMS = 20
PREVIEW_LINES = 5


def text_news(spec: RunSpec, reading: Reading, last: Seen | None, seen: Seen) -> tuple[str, Seen]:
    options = spec.options
    condition = described(options)
    held = bool(condition) and holds(options, reading)
    seen = replace(_kept(options, reading, seen), held=held)
    if last is None:
        report = _first_look(options, reading, held=held)
    elif not condition:
        report = _changes(options, reading, last, seen)
    elif held and not last.held:
        subject = f"At {inline(reading.price, 40)}, it" if reading.price else "It"
        report = paragraphs(f"{subject} {described(options, 'now')}", compare(last, reading.text).details())
    else:
        # Silence would be believed, though another of the candidates meets the condition.
        missed = not held and any(within(options, each.values[0]) for each in reading.candidates[1:])
        report = "The price is now in doubt" if missed and not (seen.doubt_told or reading.sold_out) else ""
    if not report:
        return "", replace(seen, doubt_told=seen.doubt_told and bool(reading.candidates))
    noise = "" if seen.noise_told or not has_noise(options) else _noise(reading.text, seen)
    seen = replace(seen, noise_told=seen.noise_told or bool(noise), doubt_told=bool(reading.candidates))
    if reading.candidates:
        seen = replace(seen, choices=[each.selector for each in reading.candidates])
    return paragraphs(report, _doubt(spec, reading), noise, _link(options.url or "")), seen


def _kept(options: RunOptions, reading: Reading, seen: Seen) -> Seen:
    text = reading.text
    if has_noise(options) and not fits(text):  # a sketch cannot be rid of its noise later
        text = ageless(text)
    return replace(keeping(seen, text), offer=reading.offer, number=reading.number, names=list(reading.names))


def text_diff(options: RunOptions, text: str, last: Seen, seen: Seen) -> Diff | None:
    """None if nothing changed but noise."""
    if not has_noise(options) or last.text is None:
        compared = ageless(text) if has_noise(options) else text
        return None if last.digest in map(digest_of, (text, compared)) else compare(last, compared)
    old, new = steady(last.text, seen.spots), steady(text, seen.spots)
    return None if [key for key, _ in old] == [key for key, _ in new] else compare_steady(old, new)


def _changes(options: RunOptions, reading: Reading, last: Seen, seen: Seen) -> str:
    diff = text_diff(options, reading.text, last, seen)
    if not last.offer or last.offer == reading.offer:
        return paragraphs(diff.headline(), diff.details()) if diff else ""
    offers = Diff([last.offer], [reading.offer or "no price"])
    return paragraphs(offers.headline(), diff.details() if diff else "")


def _noise(text: str, seen: Seen) -> str:
    counted = {line for key, line in steady(text, seen.spots) if key == ageless(line)}
    moving = next((line for line in text.splitlines() if line not in counted), "")
    examples = " and ".join(f"“{inline(each, 40)}”" for each in (first_age(text), moving) if each)
    return examples and f"It ignores what moves by itself, such as {examples}."


def _doubt(spec: RunSpec, reading: Reading) -> str:
    name, options = spec.job_name, spec.options
    if not reading.candidates:
        return f"The number is ambiguous: it may mean {meanings(reading)}." if reading.values[1:] else ""
    listed = (
        f"{number}. **{inline(each.price, 30)}** in “{inline(each.surroundings)}”"
        for number, each in enumerate(reading.candidates, 1)
    )
    return paragraphs(
        "I am not sure which price is the product's, and go by the first:",
        "\n".join(listed),
        f"Reply with the number of the right one, or send `pick {name} {len(reading.candidates[:2])}`",
        f"If it is none of them, a script may fill it in: `edit {name} render=on`"
        if options.url and not options.render
        else "",
    )


def _first_look(options: RunOptions, reading: Reading, *, held: bool) -> str:
    lines = (reading.price or reading.text).splitlines() or ["nothing"]
    sight = inline(lines[0], 60) + (f" (and {plural(len(lines) - 1, 'more line')})" if lines[1:] else "")
    sight += " (sold out)" if reading.sold_out and reading.price else ""
    if held:
        return paragraphs(
            f"It {described(options, 'already')}"
            + ("" if options.stock and not reading.price else f": {sight}"),
            _preview(lines),
            "You will hear when that has stopped being true and is true again.",
        )
    promise = f"You will hear when it {described(options) or 'changes'}."
    offer = reading.offer and f"Its price is watched too: {inline(reading.offer)}"
    return paragraphs(f"Sees now: {sight}", _preview(lines), offer, promise)


def _preview(lines: list[str]) -> str:
    if len(lines) == 1 and len(lines[0]) <= 60:
        return ""
    return code_block("\n".join(one_line(line, LINE_CHARS) for line in lines[:PREVIEW_LINES]))


def feed_news(options: RunOptions, items: list[Item], last: Seen | None, seen: Seen) -> tuple[str, Seen]:
    """On a feed, `contains` and `lacks` choose among the new items."""
    if has_threshold(options):
        raise Failure("This is a feed, which has no one number. Use contains= in place of above= and below=.")
    if options.stock:
        raise Failure("This is a feed, which has no one product. Use contains= in place of stock=on.")
    if len(items) > MAX_FEED_ITEMS:
        raise Failure(f"The feed has more than {MAX_FEED_ITEMS:,} items. Watch a shorter one.")
    unseen, known = new_items(items, last)
    seen = replace(seen, items=known)
    new = [item for item in unseen if is_wanted(options, f"{item.title}\n{item.summary}")]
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


def is_wanted(options: RunOptions, text: str) -> bool:
    """An item that denies a phrase is still about it."""
    return phrases_hold(options, text, mentions) and not any(mentions(text, each) for each in options.ignore)


def _bullets(items: list[Item]) -> str:
    return "\n".join(f"- “{inline(item.title, LINE_CHARS)}” {_link(item.link)}".rstrip() for item in items)


def _link(url: str) -> str:
    """A link that shows where it leads, without the login that a URL may hold."""
    try:
        address = parse_url(url).with_user(None)
    except Failure:
        return ""
    return f"[{inline(address.raw_host or '')}]({quote(str(address), safe='%/:?#=&+,;@')})"
