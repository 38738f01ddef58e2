"""What a report says that is in none of its sources, and cannot be derived from them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from html import unescape
from itertools import combinations, product

from runner.kinds.agent.checks.dates import KnownDates, Moment, epochs_in, moments_in
from runner.kinds.agent.checks.derivations import Claim, Derivations, stems
from runner.kinds.agent.checks.figures import (
    AMBIGUOUS_WORDS,
    BLANK,
    Amounts,
    Figure,
    blanked,
    figures_in,
    ranges,
)
from runner.kinds.agent.checks.links import KnownLinks, defused, links_in
from runner.kinds.agent.checks.records import Rows, Table, delimited

__all__ = ["defused", "unconfirmed"]

Span = tuple[int, int]

_FENCE = re.compile(r"^[ \t]*+(```+|~~~+)[ \t]*+([\w+#-]*+)[^`\n]*\n.*?(?:^[ \t]*+\1|\Z)", re.M | re.S)
_DATA = re.compile(
    r"|text|txt|plain(?:text)?|output|console|logs?|json[cl]?|[ct]sv|ya?ml|toml|ini|xml|diff|md|markdown"
)
_NUMBERING = re.compile(
    r"^[ \t>#*_(]*+\d{1,3}[.)](?=[\s*_])|^\| *\d\d? *(?=\|)|\[\^?\d\d?\]|\(\d\)|(?<!\w)(?:#|no\. ?)\d\b|\b24/7\b|&#\d+;"
    r"|\b(?:step|question|option|part|item|story|tip|rank|schritt|frage|étape|paso) \d\b|\d\ufe0f?\u20e3",
    re.M | re.I,
)
_QUOTATION = re.compile(
    r'(?<![\w"=])"(?=\S)([^"\n]{1,2000}+)"(?![:\w])|“([^“”\n]++)”|„([^„“”\n]++)[“”]|«([^«»\n]++)»|^ {0,3}> ?(.+)',
    re.M,
)
_IDENTIFIER = re.compile(
    r"(?<![\w.])(?:(?![1-9]\d{0,2}(?:\.\d{3}){2}(?!\.?\d))\d++(?:\.\d++){2,}+(?:-?(?:a|b|rc|alpha|beta)\.?\d++)?"
    r"|(?P<hash>(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{7,}+(?:-[0-9a-f]{4,}+)*+)(?!\w)"
    r"|(?<![^\W\d]-)[^\W\d](?:[^\W\d]++|[-.](?=\w))*+\d\w*+(?:[-.]\w++)*+)",
    re.I,
)
_CLAUSE_END = re.compile(r"[.!?;]\s|\n")
_SUBJECT_AFTER = re.compile(
    r"[ *_`]*+((?:(?!(?:and|or|but|of|in|on|at|to|from|for|with|out|und|et|y)\b)[^\W\d]+[ *_`\"]*+){1,4})"
)
_SUBJECT_BEFORE = re.compile(r"((?:[^\W\d]+[ *_`]*+){1,4})[:=|(][ *_`]*+$")
_COMPARING = re.compile(r"\b(?:more|fewer|less|new|additional|further|mehr|weniger)\b")
# Past these, only what is indexed is confirmed, so that a huge report cannot take minutes.
_MAX_SEARCHES = 1000
_MAX_DERIVED = 60
_CONTEXT_CHARS = 200
_SHORT_SOURCE = 200
_FEW_DATES = 6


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
        doubted = list(_Check(text, _Sources(sources, now)).unconfirmed())
        uncopied = blanked(report, _copied_lines(report, sources)) if doubted else report
        spans += [(start, end) for start, end in doubted if uncopied[start] != BLANK]
    items = (report[start:end].strip().rstrip(". ") for start, end in sorted(spans))
    return list(dict.fromkeys(filter(None, items)))


def _copied_lines(report: str, sources: Sequence[str]) -> Iterator[Span]:
    lines = {line.strip() for source in sources for line in source.split("\n")}
    return (line.span() for line in re.finditer(".+", report) if line[0].strip() in lines)


def _words(text: str) -> str:
    text = re.sub(r"\]\([^\s()]*+\)|</?\w{1,10}>|(?<!\w)(?:https?://|www\.)\S+|['’]", "", text)
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class _Sources:
    """Each index is built when it is first needed."""

    def __init__(self, sources: Sequence[str], now: datetime) -> None:
        self.sources, self.now, self.derivations = sources, now, Derivations(sources, now)
        self._searched: dict[str, bool] = {}

    @cached_property
    def text(self) -> str:
        """In lower case, with no escapes, and no comma between cells that could be taken for part of a number."""
        texts = ("\n".join(map(" | ".join, delimited(source))) for source in self.sources)
        text = "\n".join(
            f"{source[:_SHORT_SOURCE].rpartition(chr(10))[0].partition(',')[0]}\n{cells}" if cells else source
            for source, cells in zip(self.sources, texts, strict=True)
        )
        text = re.sub(r"\[[-\d.,]++\]", lambda numbers: numbers[0].replace(",", ", "), text)
        text = re.sub(r"\\u([0-9a-fA-F]{4})|\\[nt]", lambda code: chr(int(code[1] or "20", 16)), text)
        return re.sub(r"&#?\w{2,8};", lambda entity: unescape(entity[0]), text).lower()

    def hold(self, literal: str, before: str = r"\w", after: str = r"\w|[.,:]\d") -> bool:
        # The literal comes first, since only then is the search fast.
        escaped = re.escape(literal.lower())
        pattern = rf"{escaped}(?<!{before}{escaped})(?<!\d[.,:]{escaped})(?!{after})"
        if pattern not in self._searched and len(self._searched) < _MAX_SEARCHES:
            self._searched[pattern] = literal.lower() in self.text and bool(re.search(pattern, self.text))
        return self._searched.get(pattern, False)

    @cached_property
    def words(self) -> str:
        return f" {_words(self.text)} "

    @cached_property
    def _moments(self) -> list[Moment]:
        return moments_in(self.text)

    @cached_property
    def dates(self) -> KnownDates:
        return KnownDates([*self._moments, *epochs_in(self.text)], self.text, self.now)

    @cached_property
    def identifiers(self) -> set[str]:
        return {found[0] for found in _IDENTIFIER.finditer(self.text)}

    @cached_property
    def shapes(self) -> set[str]:
        return {re.sub(r"\d+", "0", identifier) for identifier in self.identifiers}

    @cached_property
    def amounts(self) -> Amounts:
        text = blanked(self.text, (moment[:2] for moment in self._moments))
        return Amounts(figures_in(_IDENTIFIER.sub(BLANK, re.sub(r"://[^\s\"|)]+", BLANK, text))))


class _Check:
    def __init__(self, text: str, read: _Sources) -> None:
        self._text, self._read = text, read
        self._dates: list[Moment] = []

    def unconfirmed(self) -> Iterator[Span]:
        yield from self._quotations()
        text = blanked(self._text, (found.span() for found in _NUMBERING.finditer(self._text)))
        text = re.sub(r"(?<![^\W_])_|_(?![^\W_])", "*", text)
        moments = moments_in(text)
        for moment in moments:
            if self._read.hold(text[moment.start : moment.end], r"\d", r"\d") or self._read.dates.confirm(
                moment
            ):
                self._dates.append(moment)
            else:
                yield moment[:2]
        text = blanked(text, (moment[:2] for moment in moments))
        identifiers = list(_IDENTIFIER.finditer(text))
        yield from (found.span() for found in identifiers if not self._knows_identifier(found))
        text = blanked(text, (found.span() for found in identifiers))
        figures = [
            f
            for f in figures_in(text)
            if re.split("[ -]", text[f.start : f.end].lower())[0] not in AMBIGUOUS_WORDS
        ]
        yield from (figure[:2] for figure in self._unconfirmed_figures(figures))

    def _quotations(self) -> Iterator[Span]:
        prose = blanked(self._text, (code.span() for code in _FENCE.finditer(self._text)))
        prose = blanked(prose, (code.span() for code in re.finditer(r"`[^`\n]*+`", prose)))
        for count, found in enumerate(_QUOTATION.finditer(prose)):
            start, end = found.span(found.lastindex or 0)
            if found[5] and (inner := _QUOTATION.search(prose, start + found[5].startswith(">"), end)):
                start, end = inner.span(inner.lastindex or 0)
            quoted = re.sub(rf"\]\({BLANK}+\)", "", self._text[start:end])
            if len(_words(quoted).split()) < 3 or (found[5] and found[5].startswith(("—", "–", "--"))):
                continue
            pieces = filter(
                None, map(_words, re.split(rf"…|\.\.\.|\[[^\[\]]{{0,20}}\](?!\()|{BLANK}+", quoted))
            )
            if count > _MAX_SEARCHES or not all(f" {piece}" in self._read.words for piece in pieces):
                yield start, end

    def _knows_identifier(self, found: re.Match[str]) -> bool:
        name, read = found[0].lower(), self._read
        if found["hash"]:
            return read.hold(name, after="(?!)") or name in read.identifiers
        if version := re.fullmatch(r"v?(\d+\.\d.*)", name):
            whole = r"\w|\.\d" if name.count(".") > 1 else r"\d"
            return read.hold(version[1], r"\d", whole) or name in read.identifiers
        if read.hold(name, r"[^\W_]", r"[^\W_]|\.\d") or name in read.identifiers:
            return True
        if re.sub(r"\d+", "0", name) in read.shapes:
            return False
        # Such as UTF-8, or PR-123 for #123.
        return all(
            len(digits) < 3 or read.hold(digits, r"\d", r"\d")
            for digits in re.findall(r"\d+(?:\.\d+)*", name)
        )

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
        subject = _SUBJECT_AFTER.match(after) or _SUBJECT_BEFORE.search(before[-40:])
        sought = ranges(figure, before)
        return Claim(
            figure, sought, subject[1].lower() if subject else "", f"{before} {after}".lower(), named
        )

    def _is_read(self, claim: Claim) -> bool:
        figure, read = claim.figure, self._read
        spelled = self._text[figure.start : figure.end]
        if self._categories(claim):
            return self._is_stated(spelled, claim)
        # A short number alone is also found in dates and addresses.
        if (len(spelled) > 2 and read.hold(spelled, r"[^\W_]", r"[^\W_]|[.,:]\d")) or read.amounts.hold(
            claim.sought
        ):
            return True
        if figure.parts:
            return all(self._is_read(self._claim(part, [])) for part in figure.parts)
        if re.fullmatch(r"\d{3,}|\d+\.\d+", spelled):  # as in INV1042, or 3.12 for 3.12.1
            return read.hold(spelled, r"\d", r"\d" if "." in spelled else r"\.?\d") or read.dates.knows_year(
                figure.value
            )
        return False

    def _categories(self, claim: Claim) -> list[tuple[Table, Rows]]:
        if _COMPARING.search(claim.subject) or self._text[claim.figure.start - 1 : claim.figure.start] == "#":
            return []
        return self._read.derivations.categories(claim)

    def _is_stated(self, spelled: str, claim: Claim) -> bool:
        """Whether a source gives this count itself, and does not merely hold the number somewhere."""
        read, number = self._read, f"{claim.figure.value:.0f}"
        short = "\n".join(
            source for source in read.sources if len(source) < _SHORT_SOURCE and source.count("\n") < 3
        )
        if Amounts(figures_in(blanked(short, (m[:2] for m in moments_in(short))))).hold(claim.sought):
            return True
        words = "|".join(map(re.escape, stems(claim.subject)))
        return (
            any(read.hold(form, after=rf"(?! (?:[a-z]+ )?(?:{words}))") for form in {spelled, number})
            or bool(re.search(rf"(?:{words})\w{{0,12}}\"?[:=] ?{number}(?![.:]?\d| ?[a-z])", read.text))
            or (claim.figure.value >= 100 and read.hold(spelled))
        )

    def _is_derived(self, claim: Claim) -> bool:
        figure, derivations = claim.figure, self._read.derivations
        if self._text[figure.start - 1 : figure.start] == "#":
            return self._read.hold(self._text[figure.start : figure.end])
        if categories := self._categories(claim):
            return derivations.count_is_right(claim, categories)
        if claim.is_whole:
            near_date = re.search(
                r"(?i)\b(?:at|from|to|until|on|um|bis|am|le|el|à) $",
                self._text[max(0, figure.start - 7) : figure.start],
            )
            near_date = near_date or re.match(
                r"\.?(?: ?[-–] ?| (?:and|to|und|bis) )\d", self._text[figure.end : figure.end + 8]
            )
            if (
                figure.value == 0
                or claim.is_among(self._own_counts())
                or (near_date and self._read.dates.knows_part(figure.value))
            ):
                return True
        return (figure.kind == "time" and self._is_interval(claim)) or derivations.confirm(claim)

    def _own_counts(self) -> Iterator[float]:
        yield len(self._read.sources) - 1
        item = r"(?m)^(?:[-*+•]|\**\d+[.)]|#{2,4}) "
        yield len(re.findall(item, self._text))
        yield len(re.findall(r"(?m)^[#* ]*+\d+[.)]", self._text))
        for block in re.split(r"\n\n|:\**\n", self._text):
            yield max(len(re.findall(r"(?m)^ *+(?:[-*+•]|\d+[.)]) ", block)), block.count("\n|") - 1)
        for series in re.findall(r"[:(] ?((?:[^,:()\n]{1,60}, ){0,30}[^,:()\n]{1,120})", self._text):
            yield len(re.split(r",? (?:and|und|et|y|e|en) |, ", series))

    def _is_interval(self, claim: Claim) -> bool:
        """Between now and a date that was read, or between two that belong together."""
        now, read = self._read.now, self._read.dates.instants
        named = [at for moment in self._dates[:_FEW_DATES] for at in moment.instants(now)]
        pairs = [*product([now], [*named, *read]), *combinations(named, 2)]
        pairs += combinations(read, 2) if len(read) <= _FEW_DATES else []
        _, value, step = next(amount for amount in claim.figure.amounts if amount.kind == "time")
        if value == 86400 and re.search("last|past|next", claim.sentence):
            return True
        for one, other in pairs:
            seconds, days = abs(one.timestamp() - other.timestamp()), abs((one.date() - other.date()).days)
            if value <= seconds < value + step or days * 86400 == value:
                return True
            if any(kind == "time" and low <= seconds <= high for kind, low, high in claim.sought):
                return True
        return False
