"""A watch's options as people type them, and the check that a new watch must pass."""

import math
import re
from typing import TYPE_CHECKING

from runner.kinds.watch.phrases import STRAIGHT_QUOTES, affirms, folded
from runner.kinds.watch.wording import figure
from runner.run import Failure
from runner.spec import RunOptions
from runner.web.addresses import parse_url

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathQuery

MAX_PATH_CHARS = 500


def check(options: RunOptions) -> None:
    """Raises `Failure`, with cause and fix, for a watch that could never work."""
    (_check_mail if options.mail else _check_source)(options)
    if options.url:
        parse_url(options.url)
    if max(len(options.select or ""), len(options.json or ""), *map(len, options.ignore)) > MAX_PATH_CHARS:
        raise Failure(f"A selector or JSON path is at most {MAX_PATH_CHARS} characters. Shorten it.")
    if options.select:
        xpath_of(options.select)
    if options.json:
        json_query(options.json)
    _check_conditions(options)


def _check_mail(options: RunOptions) -> None:
    names = ("url", "cmd", "select", "json", "above", "below", "stock", "render", "header")
    if odd := next(
        (name for name in names if getattr(options, name) is not getattr(RunOptions(), name)), None
    ):
        raise Failure(
            f"A watch of `mail` chooses messages by `contains`, `lacks` and `ignore`, and takes no `{odd}`. "
            f"Leave it out, or clear it: `{odd}=`"
        )


def _check_source(options: RunOptions) -> None:
    if options.url and options.cmd:
        raise Failure("A watch reads `url` or `cmd`, not both. Leave one out, or clear it: `cmd=`")
    if not options.url and not options.cmd:
        raise Failure("A watch needs something to read. Add `url=https://example.org/news`")
    if options.select and options.json:
        raise Failure("A watch takes `select` or `json`, not both. Leave one out, or clear it: `json=`")
    if options.cmd and (options.render or options.header):
        raise Failure(
            "`render` and `header` are for a watch with `url`. Leave them out, or clear them: `render= header=`"
        )
    if options.stock and options.json:
        raise Failure(
            '`stock` reads a page, not JSON. Leave it out, and add `contains="in stock"` or the like'
        )


def _check_conditions(options: RunOptions) -> None:
    above, below = options.above, options.below
    if not all(math.isfinite(limit) for limit in (above, below) if limit is not None):
        raise Failure("above= and below= take a number, such as below=600")
    if above is not None and below is not None and above >= below:
        raise Failure(
            f"No number is both above {figure(above)} and below {figure(below)}. "
            "To hear of either, make one watch for each."
        )
    if not all(folded(phrase) for phrase in (options.contains, options.lacks) if phrase is not None):
        raise Failure('contains= and lacks= take some text, such as contains="in stock"')
    if options.contains and options.lacks and affirms(options.contains, options.lacks):
        raise Failure(f"No text both contains “{options.contains}” and lacks “{options.lacks}”. Drop one.")


def has_noise(options: RunOptions) -> bool:
    """Whether all of an address is watched for any change. What the owner chose is never noise."""
    chosen = (
        options.cmd or options.select or options.json or options.contains or options.lacks or options.stock
    )
    return not (chosen or has_threshold(options))


def has_threshold(options: RunOptions) -> bool:
    return options.above is not None or options.below is not None


def xpath_of(selector: str) -> str:
    from cssselect import SelectorError

    from runner.kinds.watch.markup.selector import to_xpath

    try:
        return to_xpath(selector.translate(STRAIGHT_QUOTES))
    except (SelectorError, RecursionError):
        raise bad_selector(selector) from None


def bad_selector(selector: str) -> Failure:
    return Failure(
        f"select={selector} is not a CSS selector that a watch can use. "
        "Write one like select=.price, or leave it out for the page's main text."
    )


def json_query(typed: str) -> "JSONPathQuery":
    """Takes JSONPath (`$.a.b`), jq's paths (`.a[0]`, `.a[].b`) and plain names (`price`)."""
    import jsonpath_rfc9535 as jsonpath

    path = typed.translate(STRAIGHT_QUOTES).strip()
    if path == ".":
        path = "$"
    elif not path.startswith("$"):
        path = ("$" if path.startswith((".", "[")) else "$.") + path.replace("[]", "[*]")
        path = path.replace("$.[", "$[", 1)
    if not set(path) & set("?'\""):
        # JSONPath wants a key such as last-price or 24h in brackets.
        path = re.sub(r"(\.?)\.([\w@-]+)", lambda key: f"{key[1] * 2}['{key[2]}']", path)
    try:
        return jsonpath.compile(path)
    except (jsonpath.JSONPathError, RecursionError):
        raise Failure(
            f"json={typed} is not a JSON path. Write one like json=price or json=items[0].price, "
            "with any odd key as in json=rates['gold price']"
        ) from None
