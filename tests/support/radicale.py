"""A real Radicale on loopback. Each test has an account of its own."""

import secrets
import subprocess
import sys
import tempfile
from base64 import b64encode
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.bot_process import free_port
from tests.support.programs import listening

PASSWORD = "caldav-password-0123"
_MAKE = """<c:mkcalendar xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><d:set><d:prop>
<d:displayname>{}</d:displayname></d:prop></d:set></c:mkcalendar>"""


def vevent(title, start, *more, minutes=30, uid=None):
    """`start` is an aware time, a date for all day, or the lines that say when."""
    if isinstance(start, datetime):
        end = start + timedelta(minutes=minutes)
        start = f"DTSTART:{start.astimezone(UTC):%Y%m%dT%H%M%SZ}\nDTEND:{end.astimezone(UTC):%Y%m%dT%H%M%SZ}"
    elif not isinstance(start, str):
        start = f"DTSTART;VALUE=DATE:{start:%Y%m%d}"
    lines = [f"UID:{uid or title}", "DTSTAMP:20260101T000000Z", f"SUMMARY:{title}", start, *more]
    return "\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"])


def ics(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *parts, "END:VCALENDAR", ""]).replace(
        "\n", "\r\n"
    )


class Account:
    def __init__(self, server):
        self.url, self.user, self._made = server.url, f"user{secrets.token_hex(4)}", set()
        with server.users.open("a") as users:
            users.write(f"{self.user}:{PASSWORD}\n")

    def table(self, **more):
        """A `[calendars.NAME]` table that points here."""
        return {"caldav": self.url, "user": self.user, "password": PASSWORD, **more}

    def put(self, name, *events, calendar="Work"):
        """An event, with its exceptions. The same name replaces it."""
        if calendar not in self._made:
            self._request("MKCALENDAR", f"{calendar.lower()}-1/", _MAKE.format(calendar))
            self._made.add(calendar)
        self._request("PUT", f"{calendar.lower()}-1/{name}.ics", ics(*events))

    def delete(self, name, calendar="Work"):
        self._request("DELETE", f"{calendar.lower()}-1/{name}.ics", "")

    def _request(self, method, path, body):
        login = b64encode(f"{self.user}:{PASSWORD}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "text/calendar; charset=utf-8"}
        request = Request(f"{self.url}/{self.user}/{path}", body.encode(), headers, method=method)
        build_opener(ProxyHandler({})).open(request).close()


class Radicale:
    def __init__(self, folder):
        self.port, self.users = free_port(), folder / "users"
        self.url = f"http://127.0.0.1:{self.port}"


@contextmanager
def running_radicale():
    with tempfile.TemporaryDirectory(prefix="radicale-") as folder:
        server = Radicale(Path(folder))
        server.users.touch()
        options = {
            "config": "",
            "server-hosts": f"127.0.0.1:{server.port}",
            "storage-filesystem-folder": f"{folder}/collections",
            "auth-type": "htpasswd",
            "auth-htpasswd-filename": server.users,
            "auth-htpasswd-encryption": "plain",
            "auth-delay": 0,
            "logging-level": "error",
        }
        command = [sys.executable, "-m", "radicale", *(f"--{key}={value}" for key, value in options.items())]
        with listening(command, server.port, stderr=subprocess.DEVNULL):
            yield server


@pytest.fixture(scope="session")
def radicale():
    with running_radicale() as server:
        yield server


@pytest.fixture
def diary(radicale):
    return Account(radicale)
