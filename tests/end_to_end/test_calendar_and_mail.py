"""From a real Radicale and a real Dovecot, through the real bot, to the owner's phone."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import dovecot, radicale
from tests.support.dovecot import letter
from tests.support.radicale import vevent
from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.slow


async def test_each_event_and_each_mail_is_told_once_across_a_kill(home, diary, inbox):
    diary.put("a", vevent("Dentist", datetime.now(UTC) + timedelta(minutes=14), "LOCATION:Mill Lane"))
    inbox.deliver(letter("Before the kill"))
    async with ScriptedModel("One mail.", "Another mail.") as model:
        accounts = {"calendars": {"work": diary.table()}, "mailboxes": {"inbox": inbox.table()}}
        await home.start(models={"local": {"base_url": model.url}}, **accounts)
        await home.send("remind calendar=work before=15m", "It rings 15m before")
        assert (await home.phone.expect("Dentist (Mill Lane)")).body.startswith("🔔 In 1")
        await home.send("watch parcel every 1h mail=inbox contains=locker", "0 matching messages")
        await home.send("schedule brief every 24h calendar=work mail=inbox: Brief me.", "is set")
        await home.send("run brief", "One mail.")
        await home.bot.kill()
        inbox.deliver(letter("Your parcel", html="<p>It is in <b>locker</b> 17.</p>"))
        await home.bot.start()
        await home.send("edit brief workspace= cmd=echo Sunny", "is changed")
        await home.send("run brief", "Another mail.")
        await home.send("run parcel", "It is in locker 17.")
    given = [
        [each in request.text for each in ("Dentist", "Before the", "Your parcel")]
        for request in model.requests
    ]
    assert given == [[True, True, False], [True, False, True]]
    assert await home.count("Dentist (Mill Lane)") == 1
    assert dovecot.PASSWORD not in home.bot.log and radicale.PASSWORD not in home.bot.log
