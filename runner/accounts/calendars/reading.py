"""Reading a calendar of the config. No error names more of its address than the host: the rest is a secret."""

import asyncio
import re

from runner.accounts.calendars import caldav
from runner.accounts.calendars.event import Events
from runner.accounts.calendars.ics import events_between
from runner.accounts.calendars.requests import Client
from runner.config import CalendarAccount, MissingSecret
from runner.run import Failure
from runner.web.addresses import parse_url
from runner.web.client import MAX_SECONDS, session_for
from runner.web.document import Document


async def read_events(account: CalendarAccount, start: float, end: float, tz: str) -> Events:
    texts, owner = await _texts(account, start, end)
    work = asyncio.to_thread(events_between, texts, start, end, tz, [*owner, account.email])
    try:
        return await asyncio.wait_for(work, MAX_SECONDS)
    except TimeoutError:
        raise Failure(f"Its events could not be worked out within {MAX_SECONDS} s.") from None


async def _texts(account: CalendarAccount, start: float, end: float) -> tuple[list[str], list[str]]:
    """And what may be the addresses of their owner."""
    try:
        address, password = account.caldav or account.secret("url") or "", account.secret("password") or ""
        url = parse_url(re.sub("(?i)^webcals?:", "https:", address.strip()))
    except MissingSecret as missing:
        raise Failure(str(missing)) from None
    except Failure:
        raise Failure("Its address in the config must start with https://, http:// or webcal://.") from None
    user, password, url = account.user or url.user, password or url.password or "", url.with_user(None)
    async with session_for(url) as session:
        client = Client(session, url, user, password)
        if account.caldav:
            texts, owner = await caldav.texts_between(client, url, account.only, start, end)
            return texts, [*owner, user or ""]
        _, content_type, body = await client.request("GET", url)
    owner = [user or "", *(part for part in url.parts if "@" in part)]
    return [Document.decode(body, content_type, "").text], owner
