"""What changed in a text, in linear time. A line that only moved is not shown."""

from collections import Counter
from dataclasses import dataclass, replace
from os.path import commonprefix
from zlib import crc32

from runner.kinds.watch.seen import Seen, digest_of, fits
from runner.kinds.watch.wording import LINE_CHARS, inline
from runner.words import code_block, one_line, paragraphs, plural

SHOWN_LINES = 10  # each of removed and added

_BUCKETS = 4096
_LEAD_CHARS = 20  # of what precedes the change in a long line
_HEADLINE_CHARS = 50


@dataclass(frozen=True, slots=True)
class Diff:
    removed: list[str]
    added: list[str]
    complete: bool = True  # False: the old text was too large to keep, and only new lines are known

    def headline(self) -> str:
        if self.removed and len(self.removed) == len(self.added) == 1:
            (old,), (new,) = self._focused(_HEADLINE_CHARS)
            return f"Changed: {inline(old, _HEADLINE_CHARS)} → {inline(new, _HEADLINE_CHARS)}"
        if lines := self.added or self.removed:
            verb = "Added" if self.complete and not self.removed else "Changed" if self.added else "Removed"
            more = f" (and {plural(len(lines) - 1, 'more line')})" if len(lines) > 1 else ""
            return f"{verb}: {inline(lines[0])}{more}"
        return "Changed: the same lines in another order" if self.complete else "Changed"

    def details(self) -> str:
        removed, added = self._focused(LINE_CHARS)
        lines = [*_shown("-", removed, len(self.removed)), *_shown("+", added, len(self.added))]
        block = code_block("\n".join(lines)).replace("\n", "diff\n", 1)  # named, so clients colour it
        note = "" if self.complete else "The text is too large to keep, so this may not be all that changed."
        return paragraphs(block if lines else "", note)

    def _focused(self, width: int) -> tuple[list[str], list[str]]:
        """The first lines. Where an old and a new one are long and start alike, that start is cut."""
        removed, added = self.removed[:SHOWN_LINES], self.added[:SHOWN_LINES]
        for index, (old, new) in enumerate(zip(removed, added, strict=False)):
            same = len(commonprefix([old, new]))  # noqa: RUF071 (these are not paths)
            earliest = max(0, same - _LEAD_CHARS)
            start = earliest and (old.find(" ", earliest, same) + 1 or earliest)
            if start and max(len(old), len(new)) > width:
                removed[index], added[index] = f"…{old[start:]}", f"…{new[start:]}"
        return removed, added


def _shown(sign: str, lines: list[str], total: int) -> list[str]:
    more = [f"{sign} … and {plural(total - len(lines), 'more line')}"] if total > len(lines) else []
    return [f"{sign} {one_line(line, LINE_CHARS)}" for line in lines] + more


def keeping(seen: Seen, text: str) -> Seen:
    """`seen` with what a later `compare` needs of `text`."""
    if fits(text):
        return replace(seen, digest=digest_of(text), text=text)
    return replace(seen, digest=digest_of(text), sketch=_sketch(text))


def compare(last: Seen, text: str) -> Diff:
    new = Counter(text.splitlines())
    if last.text is not None:
        old = Counter(last.text.splitlines())
        return Diff(list((old - new).elements()), list((new - old).elements()))
    # A bucket that gained one line grew by that line's checksum, which tells which line it is.
    gains = {(now - then) % 2**32 for then, now in zip(last.sketch, _sketch(text), strict=True)}
    return Diff([], [line for line in new if crc32(line.encode()) in gains], complete=False)


def compare_steady(old: list[tuple[str, str]], new: list[tuple[str, str]]) -> Diff:
    """Of lines as they are compared and as they are written."""
    return Diff(_beyond(old, new), _beyond(new, old))


def _beyond(lines: list[tuple[str, str]], others: list[tuple[str, str]]) -> list[str]:
    surplus = Counter(key for key, _ in lines) - Counter(key for key, _ in others)
    written = dict(lines)
    return [written[key] for key in surplus.elements()]


def _sketch(text: str) -> list[int]:
    sums = [0] * _BUCKETS
    for checksum in map(crc32, map(str.encode, text.splitlines())):
        sums[checksum % _BUCKETS] += checksum
    return [total % 2**32 for total in sums]
