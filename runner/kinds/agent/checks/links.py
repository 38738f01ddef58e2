"""The links of a report: finding them, comparing them with those read, and making them unclickable."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote, urljoin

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
_MAX_BASES = 20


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


def _normal(address: str) -> str:
    address = re.sub(r"&#?\w{2,8};", lambda entity: unescape(entity[0]), address.replace("\\u0026", "&"))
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
        normal = _normal(address)
        return normal in self._absolute or normal in self._implied or self._resolves(normal)

    @cached_property
    def _spelled(self) -> list[list[str]]:
        # In JSON, a line break is spelled with a letter that would seem to be part of the address.
        texts = (source.replace("\\n", "\n") for source in self._sources)
        return [list(dict.fromkeys(link.spelled for link in links_in(text))) for text in texts]

    @cached_property
    def _absolute(self) -> set[str]:
        return {_normal(address) for addresses in self._spelled for address in addresses}

    @cached_property
    def _implied(self) -> set[str]:
        """Hosts, and addresses with no scheme or in a row of CSV."""
        known = {re.split(r"[/?]", address)[0] for address in self._absolute}
        known |= {re.split(r"[,;']", address)[0].rstrip("/") for address in self._absolute}
        for source in self._sources:
            known |= {_normal(address) for address in set(_SCHEMELESS.findall(source))}
            known |= {f"mailto:{address.lower().rstrip('.')}" for address in _EMAIL.findall(source)}
        return known

    def _resolves(self, normal: str) -> bool:
        last = normal.rpartition("/")[2]
        for relative in self._relative.get(last, ()):
            for base in self._hosts.get(normal.partition("/")[0], ()):
                with suppress(ValueError):
                    if _normal(urljoin(base, relative)) == normal:
                        return True
        return False

    @cached_property
    def _hosts(self) -> dict[str, list[str]]:
        hosts: dict[str, list[str]] = {}
        for address in (address for addresses in self._spelled for address in addresses):
            if len(bases := hosts.setdefault(_normal(address).partition("/")[0], [])) < _MAX_BASES:
                bases.append(address)
        return hosts

    @cached_property
    def _relative(self) -> dict[str, set[str]]:
        """By their last part, so that only the few that can match are resolved."""
        by_end: dict[str, set[str]] = {}
        for source in self._sources:
            for relative in {marked or bare for marked, bare in _RELATIVE.findall(source)}:
                by_end.setdefault(_normal(f"host/{relative}").rpartition("/")[2], set()).add(relative)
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
