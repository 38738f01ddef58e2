"""What a source must hold as the report gives it: links, identifiers and quotations."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from runner.kinds.agent.checks.figures import BLANK
from runner.kinds.agent.checks.records import delimited

_ADDRESS = re.compile(
    r"(?:https?(?:\\?:|&#58;|&colon;)(?:\\?/){2}|mailto:|(?<![\w./@-])www\.)"
    r"(?:\[[0-9a-f:]{2,45}\])?(?:[^\s<>\"`|()\[\]“”«»]|\([^\s<>\"`()]{0,200}\)|\[\w{0,30}\](?!\())++",
    re.I,
)
_TRAILING = ".,;:!?*_~'’…\\。，"
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|igshid|ref|ref_src)(?:=|$)")
_RELATIVE = re.compile(r"""(?:\]\(|href=["'])([^\s()"':]{1,500})[)"' ]|["\s](/[\w%][^\s"'<>()]{0,500})""")
_SCHEMELESS = re.compile(r"(?<![\w./-])(?:[\w-]{1,63}\.){1,6}[a-z]{2,20}(?::\d+)?(?:/[^\s<>\"`|()\[\]]*)?")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+")
_CODE = (
    r"^ {0,3}(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
    r"|(?<![`\\])(?P<ticks>`++)[^`\n]+(?P=ticks)(?!`)"
)
_INLINE = (
    r"!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,1000}+)\]"
    r"""\(\s*+<?(?P<target>(?:[^\s()<>]|\([^\s()]{0,200}\))++)>?(?:\s+["'(][^\n]{0,300}?["')])?\s*+\)"""
)
_QUOTATION = re.compile(
    r'(?<![\w"=])"(?=\S)([^"\n]{1,2000}+)"(?![:\w])|“([^“”\n]++)”|„([^„“”\n]++)[“”]|«([^«»\n]++)»|^ {0,3}> ?(.+)',
    re.M,
)
IDENTIFIER = re.compile(
    r"(?<![\w.])(?:(?![1-9]\d{0,2}(?:\.\d{3}){2}(?!\.?\d))\d++(?:\.\d++){2,}+(?:-?(?:a|b|rc|alpha|beta)\.?\d++)?"
    r"|(?P<hash>(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{7,}+(?:-[0-9a-f]{4,}+)*+)(?!\w)"
    r"|(?<![^\W\d]-)[^\W\d](?:[^\W\d]++|[-.](?=\w))*+\d\w*+(?:[-.]\w++)*+)",
    re.I,
)
_MAX_BASES = 20
_MAX_SEARCHES = 1000


class Link(NamedTuple):
    start: int
    spelled: str

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.spelled)


def links_in(text: str) -> Iterator[Link]:
    for found in _ADDRESS.finditer(text):
        if (spelled := found[0].rstrip(_TRAILING)) and _ADDRESS.match(spelled):
            yield Link(found.start(), spelled)


def without_scheme(link: str) -> str:
    return re.sub(r"(?i)\Ahttps?://", "", link).rstrip("/")


def spellings_in(text: str) -> set[str]:
    """Each address without its scheme: as it is written, and with an end left off. None has a letter added."""
    found = set()
    for each in {text, _unescaped(re.sub(r"\\[nrt\"]", " ", text)).replace("\\/", "/")}:
        for address in {*(link.spelled for link in links_in(each)), *_SCHEMELESS.findall(each)}:
            whole = without_scheme(address.rstrip(_TRAILING))
            found |= {whole, *(re.split(end, whole)[0].rstrip("/") for end in ("#", "[?#]", "[,;']", "/"))}
    return found


def _unescaped(text: str) -> str:
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
    return re.sub(r"&#?\w{2,8};", lambda entity: unescape(entity[0]), text)


def normal_address(address: str) -> str:
    address = _unescaped(address)
    address = re.sub(r"\A(?:https?://)?(?:www\.)?", "", address.replace("\\", ""), flags=re.I)
    place, _, query = address.partition("#")[0].rstrip(_TRAILING).partition("?")
    host, _, path = place.partition("/")
    kept = sorted(
        unquote(pair.replace("+", " ")) for pair in query.split("&") if pair and not _TRACKING.match(pair)
    )
    host = host.lower().removesuffix(":443").removesuffix(":80")
    return f"{host}/{unquote(path)}".rstrip("/") + ("?" + "&".join(kept) if kept else "")


class KnownLinks:
    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources

    def confirm(self, address: str) -> bool:
        normal = normal_address(address)
        return normal in self._absolute or normal in self._implied or self._resolves(normal)

    @cached_property
    def _spelled(self) -> list[list[str]]:
        # In JSON, a line break is spelled with a letter that would seem to be part of the address.
        texts = (source.replace("\\n", "\n") for source in self._sources)
        return [list(dict.fromkeys(link.spelled for link in links_in(text))) for text in texts]

    @cached_property
    def _absolute(self) -> set[str]:
        return {normal_address(address) for addresses in self._spelled for address in addresses}

    @cached_property
    def _implied(self) -> set[str]:
        """Hosts, and addresses with no scheme or in a row of CSV."""
        known = {re.split(r"[/?]", address)[0] for address in self._absolute}
        known |= {re.split(r"[,;']", address)[0].rstrip("/") for address in self._absolute}
        for source in self._sources:
            known |= {normal_address(address) for address in set(_SCHEMELESS.findall(source))}
            known |= {f"mailto:{address.lower().rstrip('.')}" for address in _EMAIL.findall(source)}
        return known

    def _resolves(self, normal: str) -> bool:
        last = normal.rpartition("/")[2]
        for relative in self._relative.get(last, ()):
            for base in self._hosts.get(normal.partition("/")[0], ()):
                with suppress(ValueError):
                    if normal_address(urljoin(base, relative)) == normal:
                        return True
        return False

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        hosts: dict[str, list[str]] = {}
        for address in (address for addresses in self._spelled for address in addresses):
            if len(bases := hosts.setdefault(normal_address(address).partition("/")[0], [])) < _MAX_BASES:
                bases.append(address)
        return hosts

    @cached_property
    def _relative(self) -> dict[str, set[str]]:
        """By their last part, so that only the few that can match are resolved."""
        by_end: dict[str, set[str]] = {}
        for source in self._sources:
            for relative in {marked or bare for marked, bare in _RELATIVE.findall(source)}:
                by_end.setdefault(normal_address(f"host/{relative}").rpartition("/")[2], set()).add(relative)
        return by_end


def defused(report: str, items: Collection[str]) -> str:
    """The report with each of these links in a code span, where no client makes it clickable."""
    unwanted = set(items)

    def defuse(found: re.Match[str]) -> str:
        if found["label"] is not None:
            label, target = defused(found["label"], unwanted), found["target"]
            if not any(link.spelled in unwanted for link in links_in(target)):
                return found[0]
            address = f"`{target.replace('`', '')}`"
            return address if label in ("", address) else f"{label} ({address})"
        link = next(links_in(found["auto"] or found["bare"] or ""), None)
        if not link or link.spelled not in unwanted:
            return found[0]
        return f"`{found['auto']}`" if found["auto"] else f"`{link.spelled}`{found[0][len(link.spelled) :]}"

    forms = rf"{_CODE}|{_INLINE}|<(?P<auto>{_ADDRESS.pattern})>|(?P<bare>{_ADDRESS.pattern})"
    return re.sub(forms, defuse, report, flags=re.I | re.M) if unwanted else report


def quotations_in(text: str) -> Iterator[tuple[int, int]]:
    prose = re.sub(r"`[^`\n]*+`", lambda code: BLANK * len(code[0]), text)
    for found in _QUOTATION.finditer(prose):
        start, end = found.span(found.lastindex or 0)
        if found[5] and (inner := _QUOTATION.search(prose, start + found[5].startswith(">"), end)):
            start, end = inner.span(inner.lastindex or 0)
        if len(_words(text[start:end]).split()) >= 3 and not text.startswith(("—", "–", "--"), start):
            yield start, end


def _words(text: str) -> str:
    text = re.sub(r"\]\([^\s()]*+\)|</?\w{1,10}>|(?<!\w)(?:https?://|www\.)\S+|['’]", "", text)
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class SourceText:
    def __init__(self, sources: Sequence[str]) -> None:
        self.sources = sources
        self._searched: dict[str, bool] = {}

    @cached_property
    def text(self) -> str:
        """In lower case, with no comma between values that could be taken for part of a number."""
        text = "\n".join("\n".join(map(" | ".join, delimited(source))) or source for source in self.sources)
        text = re.sub(r"\[[-\d.,]++\]", lambda numbers: numbers[0].replace(",", ", "), text)
        return re.sub(r"\\[nt]", " ", _unescaped(text)).lower()

    def matches(self, pattern: str) -> bool:
        if pattern not in self._searched and len(self._searched) < _MAX_SEARCHES:
            self._searched[pattern] = bool(re.search(pattern, self.text))
        return self._searched.get(pattern, False)

    def holds(self, literal: str, before: str = r"[^\W_]", after: str = r"[^\W_]|[.,:]\d") -> bool:
        """With neither `before` nor `after` beside it. It leads the pattern, which makes the search fast."""
        escaped = re.escape(literal.lower())
        return self.matches(rf"{escaped}(?<!{before}{escaped})(?<!\d[.,:]{escaped})(?!{after})")

    def says(self, quotation: str) -> bool:
        omissions = rf"…|\.\.\.|\[[^\[\]]{{0,20}}\](?!\()|(?<![({BLANK}]){BLANK}+"
        return all(f" {_words(piece)}" in self._words for piece in re.split(omissions, quotation))

    def knows(self, identifier: re.Match[str]) -> bool:
        name = identifier[0].lower()
        if identifier["hash"]:
            return self.holds(name, after="(?!)")
        if version := re.fullmatch(r"v?(\d+\.\d.*)", name):
            return self.holds(version[1], r"\d", r"\w|\.\d" if name.count(".") > 1 else r"\d")
        if self.holds(name, after=r"[^\W_]|\.\d"):
            return True
        # With none of its shape in the sources, it may be a word such as UTF-8, or PR-123 for #123.
        return not self.matches(re.sub(r"\d+", r"\\d+", re.escape(name))) and all(
            len(digits) < 3 or self.holds(digits, r"\d", r"\d")
            for digits in re.findall(r"\d+(?:\.\d+)*", name)
        )

    @cached_property
    def _words(self) -> str:
        return f" {_words(self.text)} "
