"""Whether `above`, `below`, `contains`, `lacks` and `stock` hold. All that a watch has must hold together."""

from collections.abc import Callable
from decimal import Decimal

from runner.kinds.watch.phrases import affirms
from runner.kinds.watch.reading import Reading
from runner.kinds.watch.wording import figure, inline
from runner.run import Failure
from runner.spec import RunOptions
from runner.words import one_line


def described(options: RunOptions, adverb: str = "") -> str:
    """The conditions as markdown, such as "is now below 600"; empty for a watch that has none."""
    limits = (("above", options.above), ("below", options.below))
    phrases = (("contains", options.contains), ("lacks", options.lacks))
    bounds = [f"{name} {figure(limit)}" for name, limit in limits if limit is not None]
    bounds += ["in stock"] if options.stock else []
    words = " and ".join(bounds + [f"{name} “{inline(phrase)}”" for name, phrase in phrases if phrase])
    return words and " ".join(filter(None, ("is" if bounds else "", adverb, words)))


def holds(options: RunOptions, reading: Reading) -> bool:
    if not phrases_hold(options, reading.text) or (options.stock and not reading.in_stock):
        return False
    if reading.sold_out and options.below is not None:
        return False
    verdicts = {within(options, value) for value in reading.values}
    if len(verdicts) > 1:
        raise Failure(
            f"“{one_line(reading.price, 60)}” is ambiguous: it may mean {meanings(reading)}. "
            "Point select= or json= at one whole price."
        )
    return False not in verdicts


def phrases_hold(options: RunOptions, text: str, says: Callable[[str, str], bool] = affirms) -> bool:
    present = not options.contains or says(text, options.contains)
    return present and not (options.lacks and says(text, options.lacks))


def meanings(reading: Reading) -> str:
    return one_line(" or ".join(map(figure, reading.values)), 80)


def within(options: RunOptions, value: Decimal) -> bool:
    number = float(value)  # as the limit was read, so that 599.99 is not below 599.99
    return (options.above is None or number > options.above) and (
        options.below is None or number < options.below
    )
