"""A job's `header=`: filled from its secrets at each request, and sent to one site only."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from yarl import URL

from runner.run import Failure
from runner.spec import RunOptions
from runner.web.addresses import parse_url

EXAMPLE = 'header="Authorization: Bearer $NAME" secrets=NAME'

_HEADER = re.compile(r"([A-Za-z][\w-]*): ?(\S.*)", re.ASCII)
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*))")
_CREDENTIAL = re.compile("auth|cookie|key|token|secret|password", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://[^\s<>\"'\])]*[^\s<>\"'\]).,;:!?]", re.IGNORECASE)
_OF_THE_CONNECTION = ("host", "content-length", "transfer-encoding", "connection")


@dataclass(frozen=True, slots=True)
class Headers:
    site: URL | None = None
    values: Mapping[str, str] = field(default_factory=dict, repr=False)

    def to(self, url: URL) -> Mapping[str, str]:
        if self.site is None or url.raw_host != self.site.raw_host:
            return {}
        upgraded = (self.site.port, url.scheme, url.port) == (80, "https", 443)
        return self.values if upgraded or (url.scheme, url.port) == (self.site.scheme, self.site.port) else {}


def check_header(options: RunOptions, task: str) -> None:
    """No refusal repeats a value, which may be a secret that was typed by mistake."""
    for name, value in _templates(options).items():
        used = [braced or bare for braced, bare in _VARIABLE.findall(value)]
        if not used and _CREDENTIAL.search(name):
            raise Failure(
                f"A job never stores a secret. Put it in the config's `[secrets]`, then: `{EXAMPLE}`"
            )
        if not set(used) <= set(options.secrets):
            raise Failure(f"`header` uses a name that is not in the job's `secrets`. Give both: `{EXAMPLE}`")
    if options.header:
        _site(options, task)


def filled(options: RunOptions, task: str, secrets: Mapping[str, str]) -> Headers:
    check_header(options, task)
    values = {
        name: _VARIABLE.sub(lambda used: secrets[used[1] or used[2]].strip(), value)
        for name, value in _templates(options).items()
    }
    if not all(value.isprintable() for value in values.values()):
        raise Failure("A secret in `header` has several lines, and a header has one. Mend it under [secrets]")
    return Headers(_site(options, task), values)


def _templates(options: RunOptions) -> dict[str, str]:
    templates = {}
    for text in options.header.split(" | ") if options.header else ():
        header = _HEADER.fullmatch(text.strip())
        if not header or header[1].lower() in _OF_THE_CONNECTION:
            raise Failure(f"That is no header that a job can send. Write one like `{EXAMPLE}`")
        templates[header[1]] = header[2]
    return templates


def _site(options: RunOptions, task: str) -> URL:
    addresses = [options.url] if options.url else _ADDRESS.findall(task)
    sites = {parse_url(address).origin() for address in addresses}
    if len(sites) != 1:
        raise Failure(
            "`header` goes to one site: that of `url`, or else the only one whose https:// address is in the task. "
            + ("Make a job for each site." if sites else "Add its address.")
        )
    return sites.pop()
