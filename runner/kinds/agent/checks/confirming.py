"""What a report says that is in none of its sources, and cannot be derived from them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property, lru_cache

from runner.kinds.agent.checks.attribution import Span, misattributed
from runner.kinds.agent.checks.dates import KnownDates, Moment, epochs_in, moments_in
from runner.kinds.agent.checks.derivations import Claim, Derivations, stems
from runner.kinds.agent.checks.figures import (
    AMBIGUOUS_WORD,
    BLANK,
    Amounts,
    Figure,
    Range,
    blanked,
    figures_in,
)
from runner.kinds.agent.checks.literals import (
    IDENTIFIER,
    KnownLinks,
    SourceText,
    defused,
    links_in,
    quotations_in,
)
from runner.kinds.agent.checks.records import list_lengths

__all__ = ["defused", "unconfirmed"]

_FENCE = re.compile(r"^[ \t]*+(```+|~~~+)[ \t]*+([\w+#-]*+)[^`\n]*\n.*?(?:^[ \t]*+\1|\Z)", re.M | re.S)
_DATA = re.compile(
    r"|text|txt|plain(?:text)?|output|console|logs?|json[cl]?|[ct]sv|ya?ml|toml|ini|xml|diff|md|markdown"
)
_NUMBERING = re.compile(
    r"^[ \t>#*_(]*+\d{1,3}[.)](?=[\s*_])|^\| *\d\d? *(?=\|)|\[\^?\d\d?\]|\(\d\)|(?<!\w)(?:#|no\. ?)\d\b|\b24/7\b|&#\d+;"
    r"|\b(?:step|question|option|part|item|story|tip|rank|schritt|frage|étape|paso) \d\b|\d\ufe0f?\u20e3",
    re.M | re.I,
)
_CLAUSE_END = re.compile(r"[.!?;]\s|\n")
# No more are worked out, so that a huge report cannot take minutes.
_MAX_DERIVED = 60
_CONTEXT_CHARS = 200
_SHORT_SOURCE = 200


def unconfirmed(report: str, sources: Sequence[str], now: datetime, *, links_only: bool = False) -> list[str]:
    """Links, figures, dates and quotations, as the report spells them. The first source is the task."""
    text = blanked(
        report, (code.span() for code in _FENCE.finditer(report) if not _DATA.fullmatch(code[2].lower()))
    )
    known = KnownLinks(sources)
    links = [link for link in links_in(report) if text[link.start] != BLANK]
    spans = [link.span for link in links if not known.confirm(link.spelled)]
    if not links_only:
        text = blanked(text, (link.span for link in links))
        doubted = [*_Check(text, _Sources(sources, now)).unconfirmed(), *misattributed(text, sources)]
        uncopied = blanked(report, _copied_lines(report, sources)) if doubted else report
        spans += [(start, end) for start, end in doubted if uncopied[start] != BLANK]
    items = (report[start:end].strip().rstrip(". ") for start, end in sorted(spans))
    return list(dict.fromkeys(filter(None, items)))


def _copied_lines(report: str, sources: Sequence[str]) -> Iterator[Span]:
    lines = {line.strip() for source in sources for line in source.split("\n")}
    parts = (*re.finditer(".+", report), *re.finditer("`[^`\n]+`", report))
    return (part.span() for part in parts if part[0].strip("` \t\r") in lines)


# A report that is sent back is checked again, most often against the same sources.
_moments = lru_cache(maxsize=2)(moments_in)


@lru_cache(maxsize=2)
def _amounts(text: str) -> Amounts:
    text = blanked(text, (moment[:2] for moment in _moments(text)))
    return Amounts(figures_in(IDENTIFIER.sub(BLANK, re.sub(r"://[^\s\"|)]+", BLANK, text))))


class _Sources(SourceText):
    """Each index is built when it is first needed."""

    def __init__(self, sources: Sequence[str], now: datetime) -> None:
        super().__init__(sources)
        self.now, self.derivations = now, Derivations(sources, now)

    @cached_property
    def dates(self) -> KnownDates:
        return KnownDates([*_moments(self.text), *epochs_in(self.text)], self.text, self.now)

    @cached_property
    def amounts(self) -> Amounts:
        return _amounts(self.text)

    @cached_property
    def brief_amounts(self) -> Amounts:
        """Those of the task, and of an answer such as that of `grep -c`."""
        text = "\n".join(s for s in self.sources if len(s) < _SHORT_SOURCE and s.count("\n") < 3)
        return Amounts(figures_in(blanked(text, (moment[:2] for moment in moments_in(text)))))


class _Check:
    def __init__(self, text: str, read: _Sources) -> None:
        self._text, self._read = text, read
        self._dates: list[Moment] = []

    def unconfirmed(self) -> Iterator[Span]:
        read = self._read
        prose = blanked(self._text, (code.span() for code in _FENCE.finditer(self._text)))
        yield from (span for span in quotations_in(prose) if not read.says(prose[span[0] : span[1]]))
        text = _NUMBERING.sub(lambda found: BLANK * len(found[0]), self._text)
        text = re.sub(r"(?<![^\W_])_|_(?![^\W_])", "*", text)
        moments = moments_in(text)
        for moment in moments:
            if read.holds(text[moment.start : moment.end], r"\d", r"\d") or read.dates.confirm(moment):
                self._dates.append(moment)
            else:
                yield moment[:2]
        text = blanked(text, (moment[:2] for moment in moments))
        yield from (found.span() for found in IDENTIFIER.finditer(text) if not read.knows(found))
        text = IDENTIFIER.sub(lambda found: BLANK * len(found[0]), text)
        figures = [figure for figure in figures_in(text) if not AMBIGUOUS_WORD.match(text, figure.start)]
        yield from (figure[:2] for figure in self._unconfirmed_figures(figures))

    def _unconfirmed_figures(self, figures: list[Figure]) -> list[Figure]:
        named: list[Figure] = []
        doubted: list[Figure] = []
        for figure in figures:
            (named if self._is_read(self._claim(figure, [])) else doubted).append(figure)
        # Twice, since a total may come before the figures that it is the total of.
        for _ in range(2):
            before = len(named)
            for figure in doubted[:_MAX_DERIVED]:
                nearest = sorted(named, key=lambda other: abs(other.start - figure.start))
                if self._is_derived(self._claim(figure, nearest[:_MAX_DERIVED])):
                    named.append(figure)
                    doubted.remove(figure)
            if len(named) == before:
                break
        return doubted

    def _claim(self, figure: Figure, named: list[Figure]) -> Claim:
        before = _CLAUSE_END.split(self._text[max(0, figure.start - _CONTEXT_CHARS) : figure.start])[-1]
        after = _CLAUSE_END.split(self._text[figure.end : figure.end + _CONTEXT_CHARS])[0]
        return Claim(figure, before.lower(), after.lower(), named)

    def _is_read(self, claim: Claim) -> bool:
        figure, read = claim.figure, self._read
        spelled = self._text[figure.start : figure.end]
        if read.derivations.categories(claim):
            return self._is_stated(spelled, claim)
        # A short number alone is also found in dates and addresses.
        if (len(spelled) > 2 or claim.is_label) and read.holds(spelled):
            return True
        if read.amounts.hold(claim.sought, exactly=claim.is_count):
            return True
        if figure.parts:
            return all(self._is_read(self._claim(part, [])) for part in figure.parts)
        if re.fullmatch(r"\d{3,}", spelled):  # as in INV1042
            return read.holds(spelled, r"\d", r"[.,]?\d") or read.dates.knows_year(figure.value)
        return bool(re.fullmatch(r"\d+\.\d+", spelled)) and read.holds(spelled, r"\d", r"\d")  # 3.12.1

    def _is_stated(self, spelled: str, claim: Claim) -> bool:
        """Whether a source gives this count itself, and does not merely hold the number somewhere."""
        read, number = self._read, f"{claim.figure.value:.0f}"
        words = "|".join(map(re.escape, stems(claim.subject)))
        return (
            read.brief_amounts.hold(claim.sought)
            or (len(number) > 2 and read.holds(spelled))
            or any(read.holds(form, after=rf"(?! (?:[a-z]+ )?(?:{words}))") for form in {spelled, number})
            or read.matches(rf"(?:{words})\w{{0,12}}\"?[:= ] ?{number}(?![.:]?\d| ?[a-z])")
        )

    def _is_derived(self, claim: Claim) -> bool:
        figure, read = claim.figure, self._read
        if categories := read.derivations.categories(claim):
            return read.derivations.count_is_right(claim, categories)
        if claim.is_label:
            return False
        if figure.value == 0 and (claim.is_whole or figure.kind == "percent"):
            return True
        if claim.is_whole and claim.is_among([len(read.sources) - 1, *self._list_lengths]):
            return True
        if claim.may_be_part_of_date and read.dates.knows_part(figure.value):
            return True
        return self._is_interval(claim) or read.derivations.confirm(claim)

    @cached_property
    def _list_lengths(self) -> set[int]:
        return set(list_lengths(self._text))

    def _is_interval(self, claim: Claim) -> bool:
        for _, value, step in (amount for amount in claim.figure.amounts if amount.kind == "time"):
            if value == 86400 and re.search("last|past|next", claim.before):
                return True
            # An age is also rounded down.
            sought = [*claim.sought, Range("time", value, value + step - 1)]
            spans = [(low, high) for kind, low, high in sought if kind == "time"]
            if any(
                low <= gap <= high for gap in self._read.dates.intervals(self._dates) for low, high in spans
            ):
                return True
        return False
