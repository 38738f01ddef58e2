"""Whether `above`, `below`, `contains` and `lacks` hold. All that a watch has must hold together."""

from decimal import Decimal

from runner.kinds.watch.options import folded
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
    words = " and ".join(bounds + [f"{name} “{inline(phrase)}”" for name, phrase in phrases if phrase])
    return words and " ".join(filter(None, ("is" if bounds else "", adverb, words)))


def holds(options: RunOptions, reading: Reading) -> bool:
    if not phrases_hold(options, reading.text):
        return False
    verdicts = {_within(options, value) for value in reading.values}
    if len(verdicts) > 1:
        raise Failure(
            f"“{one_line(reading.price, 60)}” is ambiguous: it may mean {meanings(reading)}. "
            "Point select= or json= at one whole price."
        )
    return False not in verdicts


def phrases_hold(options: RunOptions, text: str) -> bool:
    if not (options.contains or options.lacks):
        return True
    text = folded(text)
    return folded(options.contains or "") in text and not (options.lacks and folded(options.lacks) in text)


def meanings(reading: Reading) -> str:
    return one_line(" or ".join(map(figure, reading.values)), 80)


def _within(options: RunOptions, value: Decimal) -> bool:
    number = float(value)  # as the limit was read, so that 599.99 is not below 599.99
    return (options.above is None or number > options.above) and (
        options.below is None or number < options.below
    )
