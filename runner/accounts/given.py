"""A job's calendars and mail as a script gets them."""

import asyncio

from runner.accounts.calendars.days import read_days
from runner.accounts.lookup import mailbox_of
from runner.accounts.mail.arrivals import arrivals
from runner.accounts.mail.cursor import packed, unpacked
from runner.accounts.mail.wording import listing
from runner.run import Run


async def given_texts(run: Run) -> tuple[list[str], str | None]:
    """A text for each, and the `seen` that goes with them."""
    spec = run.spec
    texts = [(await read_days(run, name)).text for name in spec.options.calendar]
    cursors = unpacked(spec.seen)
    for name in spec.options.mail:
        found = await asyncio.to_thread(arrivals, mailbox_of(run, name), cursors.get(name))
        texts.append(listing(found, spec.tz))
        cursors[name] = found.cursor
    return texts, packed(cursors) if spec.options.mail else None
