"""Whether each calendar and mailbox can be read."""

import asyncio
import time
from collections.abc import AsyncIterator

from bot.config.schema import Config
from bot.doctor.finding import Finding
from runner.config import Mailbox
from runner.run import Failure
from runner.words import plural
from scheduler.settings import DAY


async def calendars(config: Config) -> AsyncIterator[Finding]:
    for name, account in config.calendars.items():
        from runner.accounts.calendars.reading import read_events
        from runner.accounts.calendars.wording import damage

        part, now = f"calendar {name}", time.time()
        try:
            events = await read_events(account, now, now + 7 * DAY, config.timezone)
        except Failure as failure:
            yield Finding.bad(part, str(failure))
            continue
        found = f"{plural(len(events.found), 'event')} in the next week"
        yield (
            Finding.doubtful(part, f"{found}. {damage(events.damaged)}")
            if events.damaged
            else Finding.good(part, found)
        )


async def mailboxes(config: Config) -> AsyncIterator[Finding]:
    for name, mailbox in config.mailboxes.items():
        try:
            await asyncio.to_thread(_open, mailbox)
        except Failure as failure:
            yield Finding.bad(f"mailbox {name}", str(failure))
        else:
            yield Finding.good(f"mailbox {name}", f"{mailbox.folder} on {mailbox.host} can be read")


def _open(mailbox: Mailbox) -> None:
    from runner.accounts.mail.imap import examined

    with examined(mailbox):
        pass
