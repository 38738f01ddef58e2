"""A calendar of the config, on a real Radicale and at plain addresses."""

from datetime import UTC, date, datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from runner.accounts.calendars.process import read_apart
from runner.accounts.calendars.reading import read_events
from runner.config import CalendarAccount
from runner.run import Failure
from tests.support.radicale import ics, vevent

MONDAY = datetime(2027, 3, 8, 9, tzinfo=UTC)


async def titles(table, read=read_events):
    start = MONDAY.timestamp() - 3600
    return [
        each.title for each in (await read(CalendarAccount(**table), start, start + 2 * 86400, "UTC")).found
    ]


@pytest.fixture
def diary(diary):
    diary.put("a", vevent("Standup", MONDAY.replace(month=1), "RRULE:FREQ=DAILY", "EXDATE:20270309T090000Z"))
    diary.put("b", vevent("Next year", MONDAY.replace(year=2028)))
    diary.put("c", vevent("Zoë's birthday", date(2027, 3, 9)), calendar="Family")
    return diary


@pytest.fixture
async def site(diary):
    """Its root is a web site, and it knows where the CalDAV server is."""

    async def answer(request):
        if request.path == "/.well-known/caldav":
            raise web.HTTPMovedPermanently(diary.url)
        if request.path == "/digest.ics" and not request.headers.get("Authorization", "").startswith(
            "Digest "
        ):
            raise web.HTTPUnauthorized(
                headers={"WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth"'}
            )
        if request.path.endswith(".ics"):
            return web.Response(body=b"\xef\xbb\xbf" + ics(vevent("Café", MONDAY)).encode())
        return web.Response(text="<html>Welcome</html>", status=200 if request.path == "/" else 404)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        yield server


async def test_an_account_is_found_from_its_server_its_user_or_one_calendar(diary):
    home = f"{diary.url}/{diary.user}/"
    assert await titles(diary.table(), read_apart) == ["Standup", "Zoë's birthday"]
    assert await titles(diary.table(caldav=home)) == ["Standup", "Zoë's birthday"]
    assert await titles(diary.table(caldav=f"{home}work-1")) == ["Standup"]
    assert await titles(diary.table(only=["family"])) == ["Zoë's birthday"]
    assert await titles(diary.table(caldav=None, url=f"{home}work-1/")) == ["Standup"]


async def test_what_is_wrong_with_an_account_is_named(diary):
    with pytest.raises(Failure, match="refused the login"):
        await titles(diary.table(password="wrong"), read_apart)
    with pytest.raises(Failure, match=r"no calendar Wrok. It has: (Work, Family|Family, Work)"):
        await titles(diary.table(only=["Wrok"]))
    with pytest.raises(Failure, match="NO_SUCH_VARIABLE, which is not set"):
        await titles(diary.table(password=None, password_env="NO_SUCH_VARIABLE"))


async def test_a_redirect_to_another_server_gets_no_password(diary, site):
    with pytest.raises(Failure, match=f"leads to {diary.url}, which gets no password"):
        await titles(diary.table(caldav=str(site.make_url("/"))))


async def test_an_address_is_read_and_never_shown(site, tmp_path):
    (tmp_path / "url").write_text(f"{site.make_url('/private-0123.ics')}\n")
    assert await titles({"url_file": tmp_path / "url"}) == ["Café"]
    assert await titles({"url": str(site.make_url("/digest.ics")), "user": "me", "password": "word"}) == [
        "Café"
    ]
    for path, words in (("/private-0123", "answered 404"), ("/?private-0123", "no calendar")):
        with pytest.raises(Failure, match=words) as failure:
            await titles({"url": str(site.make_url(path))})
        assert "private" not in str(failure.value)


async def test_what_the_owner_declined_is_left_out(diary):
    def invitation(title, mine, theirs, *more):
        answers = f"ATTENDEE;PARTSTAT={mine}:MAILTO:Me@example.org\nATTENDEE;PARTSTAT={theirs}:mailto:jo@example.org"
        return vevent(title, MONDAY.replace(hour=11), answers, *more)

    diary.put("d", invitation("Sales", "DECLINED", "ACCEPTED"))
    diary.put("e", invitation("Lunch", "NEEDS-ACTION", "DECLINED"))
    assert await titles(diary.table(email="me@example.org", only=["Work"])) == ["Standup", "Lunch"]
    assert await titles(diary.table(only=["Work"])) == ["Standup", "Lunch", "Sales"]


@pytest.mark.parametrize("path", ["dav", "ical/me%40example.org/private/basic.ics", "named.ics"])
async def test_the_owner_is_known_without_being_named(path):
    text = ics(
        *["X-WR-CALNAME:me@example.org"] * (path == "named.ics"),
        vevent("Sync", MONDAY, "RRULE:FREQ=DAILY", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:me@example.org"),
        vevent(
            "Sync",
            MONDAY,
            "RECURRENCE-ID:20270308T090000Z",
            "ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.org",
        ),
    )
    described = f"""<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><response><href>/dav</href>
    <resourcetype><c:calendar/></resourcetype><c:calendar-data>{text}</c:calendar-data>
    <c:calendar-user-address-set><href>mailto:me@example.org</href></c:calendar-user-address-set>
    </response></multistatus>"""

    async def answer(request):
        return web.Response(text=text if request.method == "GET" else described)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        assert await titles({"caldav" if path == "dav" else "url": f"{server.make_url('/')}{path}"}) == [
            "Sync"
        ]
