"""Which hosts a job may read. Pure decisions: the client asks before each look-up and each connection."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import ip_network

from yarl import URL

from runner.config import Fetch
from runner.spec import RunSpec
from runner.tools.catalogue import holds_private
from runner.web.addresses import Address, Network, is_public, literal, unwrapped

# A URL or a path is taken whole, so that a name inside it names nothing.
_MENTION = re.compile(
    r"""
      https?://(?:[^\s/?\#@]*@)?(?P<in_url>(?:\[[\da-f:.]+\]|[\w.-]+)(?::\d+)?)(?:[/?\#][^\s<>"\])]*)?
    | (?<![\w.@/\\-])(?P<bare>(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?)(?![\w@-]|\.\w)(?:[/?][^\s<>"\])]*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Anyone can register notes.md or setup.py, so these endings name a host only after http:// or https://.
FILE_ENDINGS = (".md", ".py", ".sh", ".rs", ".pl", ".pm", ".cc", ".so", ".tf", ".mk", ".ml", ".zip", ".mov")
_LOCAL = re.compile(r"(localhost|\d+(\.\d+){3}|.*\.(lan|local|home)):\d+", re.I)
_SITE = re.compile(
    r"(www\..*|.*\.(com|org|net|edu|gov|info|dev|app|news|blog|shop|(?!js|ts|db|gz|xz|go|rb|kt|cs)[a-z]{2}))(:\d+)?",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Site:
    host: str  # a name, *.name, an address, or a network such as 192.168.1.0/24
    ports: tuple[int, ...] = ()  # none: any

    def covers(self, host: str, port: int | None) -> bool:
        if self.ports and port not in self.ports:
            return False
        if address := literal(host):
            with suppress(ValueError):
                return address in ip_network(self.host, strict=False)
        host = host.rstrip(".")
        return host.endswith(self.host[1:]) if self.host.startswith("*.") else host == self.host


def _sites(entries: Iterable[str], ports: tuple[int, ...] = ()) -> Iterator[Site]:
    """Reads hosts as people list them: with or without a scheme, a port or a path."""
    for entry in entries:
        try:
            yield Site(str(ip_network(entry, strict=False)), ports)
        except ValueError:
            with suppress(ValueError):
                url = URL(entry if "://" in entry else f"//{entry}")
                if url.raw_host:
                    yield Site(url.raw_host.rstrip("."), (url.explicit_port,) if url.explicit_port else ports)


def _mentions(task: str) -> Iterator[str]:
    for found in _MENTION.finditer(task):
        if found["in_url"]:
            yield found["in_url"].rstrip(".")
        elif not found["bare"].lower().endswith(FILE_ENDINGS):
            yield found["bare"]


def addresses_in(task: str) -> dict[str, str]:
    """Each web address as the task spells it, and as a URL. A name that may as well be a file's is none."""
    addresses = {}
    for found in _MENTION.finditer(task):
        written = found[0]
        if written.count("(") > written.count(")") and task[found.end() : found.end() + 1] == ")":
            written += ")"
        written = written.rstrip(".,;:!?'`*_’”»")
        if found["in_url"]:
            addresses[written] = written
        elif _LOCAL.fullmatch(found["bare"]):
            addresses[written] = f"http://{written}"
        elif _SITE.fullmatch(found["bare"]) and not found["bare"].lower().endswith(FILE_ENDINGS):
            addresses[written] = f"https://{written}"
    return addresses


def without_addresses(text: str, stand_in: str, addresses: Iterable[str] | None = None) -> str:
    """All of them, unless some are given. The longest go first, since one may begin with another."""
    for written in sorted(addresses_in(text) if addresses is None else addresses, key=len, reverse=True):
        text = text.replace(written, stand_in)
    return text


@dataclass(frozen=True, slots=True)
class Access:
    named: tuple[Site, ...]  # by the job's author; never by its data
    private: tuple[Site, ...]  # may be on this machine or its network
    any_public: bool

    @classmethod
    def of(cls, spec: RunSpec, config: Fetch) -> "Access":
        options = spec.options
        typed = [*_mentions(spec.task), *([options.url] if options.url else [])]
        # Naming one service on a machine does not open its others.
        named = (*_sites(typed, ports=(80, 443)), *_sites(options.hosts))
        return cls(
            named=named,
            private=(*_sites(config.allow_private), *(named if spec.operator else ())),
            any_public="*" in options.hosts or not (spec.private or holds_private(options)),
        )

    @classmethod
    def of_commands(cls, hosts: Sequence[str], config: Fetch) -> "Access":
        """For `net=HOSTS`, which only an operator's job has."""
        named = tuple(_sites(hosts))
        return cls(named=named, private=(*_sites(config.allow_private), *named), any_public="*" in hosts)

    def naming(self, url: URL) -> "Access":
        """With the site of `url` too, which has been allowed once. That opens no private address."""
        return replace(self, named=(*self.named, *_sites([str(url.origin())], ports=(80, 443))))

    def must_ask(self, url: URL) -> bool:
        bare = (url.raw_host or "").removeprefix("www.")
        named = any(site.covers(host, url.port) for site in self.named for host in (bare, f"www.{bare}"))
        return not (self.any_public or named)

    def may_connect(self, host: str, port: int | None, address: Address, own: Iterable[Network] = ()) -> bool:
        if is_public(address, own):
            return True
        # Whoever controls a name chooses its address, so a name never leads to a cloud's link-local services.
        spellings = [str(address)] if unwrapped(address).is_link_local else [str(address), host]
        return any(site.covers(spelling, port) for site in self.private for spelling in spellings)
