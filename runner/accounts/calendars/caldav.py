"""The two CalDAV requests that reading takes: finding an account's calendars, and asking for a span of time."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from lxml import etree
from yarl import URL

from runner.accounts.calendars.requests import Client, Refused
from runner.run import Failure

_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMES.items())
_PROPERTIES = f"""<d:propfind {_DECLARED}><d:prop><d:resourcetype/><d:displayname/><d:current-user-principal/>
<c:calendar-home-set/><c:calendar-user-address-set/><c:supported-calendar-component-set/></d:prop></d:propfind>"""
_QUERY = f"""<c:calendar-query {_DECLARED}><d:prop><c:calendar-data/></d:prop><c:filter>
<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT"><c:time-range start="{{}}" end="{{}}"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""
_MARGIN = 2 * 86_400  # a server places all-day events in a zone of its own


@dataclass(frozen=True, slots=True)
class _Resource:
    url: URL
    element: etree._Element = field(repr=False)

    def texts(self, path: str) -> list[str]:
        return [str(each).strip() for each in self.element.xpath(f".//{path}", namespaces=_NAMES)]

    def link(self, name: str) -> URL | None:
        return next((self.url.join(URL(href)) for href in self.texts(f"{name}/d:href/text()")), None)

    @property
    def has_events(self) -> bool:
        holds = self.texts("c:supported-calendar-component-set/c:comp/@name") or ["VEVENT"]
        return bool(self.texts("d:resourcetype/c:calendar")) and "VEVENT" in holds

    @property
    def name(self) -> str:
        return "".join(self.texts("d:displayname/text()")) or self.url.path.rstrip("/").rpartition("/")[2]


async def texts_between(
    client: Client, url: URL, only: tuple[str, ...], start: float, end: float
) -> tuple[list[str], list[str]]:
    """And the addresses under which the account is invited."""
    span = (f"{datetime.fromtimestamp(at, UTC):%Y%m%dT%H%M%SZ}" for at in (start - _MARGIN, end + _MARGIN))
    query, texts = _QUERY.format(*span), []
    calendars, owner = await _calendars(client, url)
    for calendar in _chosen(calendars, only):
        for resource in await _ask(client, "REPORT", calendar.url, query, depth=1):
            texts += resource.texts("c:calendar-data/text()")
    return texts, owner


def _chosen(calendars: list[_Resource], only: tuple[str, ...]) -> list[_Resource]:
    if not calendars:
        raise Failure("The account has no calendar there. Check caldav and user in the config.")
    names = [each.name for each in calendars]
    for name in only:
        if name.casefold() not in map(str.casefold, names):
            raise Failure(
                f"The account has no calendar {name}. It has: {', '.join(names)}. Mend only in the config."
            )
    return [each for each in calendars if not only or each.name.casefold() in map(str.casefold, only)]


async def _calendars(client: Client, url: URL) -> tuple[list[_Resource], list[str]]:
    """`url` is a calendar, or anything from which RFC 6764 leads to the account's own."""
    try:
        here = await _describe(client, url)
    except Refused as refused:
        if refused.status == 401 or url.path != "/":
            raise
        here = await _describe(client, url.with_path("/.well-known/caldav"))
    user, home = here, here.link("c:calendar-home-set")
    if not home and (principal := here.link("d:current-user-principal")):
        try:
            user = await _describe(client, principal)
        except Refused:
            if not here.has_events:  # one calendar may be all that the login is allowed
                raise
        home = user.link("c:calendar-home-set")
    owner = user.texts("c:calendar-user-address-set/d:href/text()")
    if here.has_events:
        return [here], owner
    listed = await _ask(client, "PROPFIND", home or here.url, _PROPERTIES, depth=1)
    return [each for each in listed if each.has_events], owner


async def _describe(client: Client, url: URL) -> _Resource:
    if not (found := await _ask(client, "PROPFIND", url, _PROPERTIES, depth=0)):
        raise _not_caldav(url)
    return found[0]


async def _ask(client: Client, method: str, url: URL, xml: str, *, depth: int) -> list[_Resource]:
    headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
    url, _, body = await client.request(method, url, headers, xml.encode())
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, huge_tree=True))
        if root.tag != "{DAV:}multistatus":
            raise _not_caldav(url)
        return [
            _Resource(url.join(URL(each.findtext("d:href", "", _NAMES).strip())), each)
            for each in root.findall("d:response", _NAMES)
        ]
    except (etree.XMLSyntaxError, ValueError):
        raise _not_caldav(url) from None


def _not_caldav(url: URL) -> Refused:
    return Refused(
        f"{url.host} does not speak CalDAV at that address. For an .ics address, use the key url.", 200
    )
