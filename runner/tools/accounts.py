"""The tools that read more of a job's calendars and mail than it was given."""

import asyncio
from datetime import date

from runner.accounts.calendars.days import MOST_DAYS, WEEK, read_days
from runner.accounts.lookup import mailbox_of
from runner.run import Failure, Run


async def calendar(run: Run, first_day: date | None = None, days: int = WEEK) -> str:
    if not 0 < days <= MOST_DAYS or (first_day and not 1970 < first_day.year < 2200):
        raise Failure(f"Give 1 to {MOST_DAYS} days, from a first_day such as 2031-03-05.")
    read = {name: await read_days(run, name, days, first_day) for name in run.spec.options.calendar}
    return "\n\n".join(f"Calendar {name}: {each.text}" for name, each in read.items())


async def mail(run: Run, id: str, attachment: str = "") -> str:
    from runner.accounts.mail.arrivals import one_message
    from runner.accounts.mail.wording import attachment_text, in_full

    for name in run.spec.options.mail:
        if message := await asyncio.to_thread(one_message, mailbox_of(run, name), id.strip()):
            break
    else:
        raise Failure("There is no such message, or it has been moved. Copy its id from the list.")
    if not attachment:
        return in_full(message, run.spec.tz)
    meant = [each for each in message.attachments if each.name.casefold() == attachment.strip().casefold()]
    if not meant:
        names = ", ".join(each.name for each in message.attachments) or "none"
        raise Failure(f"It has no such attachment. It has: {names}.")
    return "\n\n".join([await asyncio.to_thread(attachment_text, each, run.spec.tz) for each in meant])
