"""Reading a job's calendars and mailboxes before its model is asked, whatever tools it has.

Beside each call's result the journal gets an `account` record, with the same as values.
"""

import asyncio
from dataclasses import asdict
from functools import partial
from typing import Any

from runner.accounts.calendars.days import WEEK, read_days
from runner.accounts.lookup import mailbox_of
from runner.accounts.mail.cursor import Cursor, packed, unpacked
from runner.journal import Journal, Record, since_last_prompt
from runner.kinds.agent.calls import settle
from runner.kinds.agent.conversation import Call, Conversation
from runner.kinds.agent.replies import masked
from runner.run import Run
from runner.tools.catalogue import ACCOUNT_TOOLS
from runner.tools.tool import Tool

SUMMED_UP, OPENING_CHARS = 10, 1_500  # the messages whose text an overview goes into


async def read_ahead(run: Run, conversation: Conversation, days: int = WEEK) -> list[Call]:
    """Makes each read once for a fire, and returns them."""
    spec = run.spec
    if not (spec.options.calendar or spec.options.mail):
        return []
    await _settle(run, conversation)  # one that was cut off
    if conversation.is_follow_up:
        return []
    wanted: list[tuple[str, str, dict[str, Any]]] = [
        ("calendar", f"The calendar {name}", {"name": name, "days": max(days, WEEK)})
        for name in spec.options.calendar
    ]
    wanted += [
        ("mail", f"The mailbox {name}", {"name": name}) for name in spec.options.mail if spec.takes_mail
    ]
    calls = []
    for tool, label, arguments in wanted:
        id = " ".join(map(str, [tool, *arguments.values()]))
        made = next((call for call in conversation.calls if call.id == id and call.label), None)
        # Once it has begun, the fire goes on with what it was given.
        if made is None and all(call.label and call.output is not None for call in conversation.calls):
            call = {"id": id, "name": tool, "arguments": arguments, "label": label, "repeatable": True}
            conversation.record("calls", sync=False, calls=[call])
            await _settle(run, conversation)
            made = conversation.calls[-1]
        calls += [made] if made else []
    return calls


def values_of(call: Call, journal: Journal) -> Record:
    return [each for each in _records(journal) if each["label"] == call.label][-1]


def seen_after(run: Run, journal: Journal) -> str | None:
    """For a fire that has ended well. One that another fire has overtaken must not turn a cursor back."""
    known = unpacked(run.spec.seen)
    moved = {
        each["name"]: Cursor(**each["cursor"] | {"marks": tuple(each["cursor"]["marks"])})
        for each in _records(journal)
        if "cursor" in each and each["after"] == _place(known.get(each["name"]))
    }
    return packed(known | moved) if moved else None


def _records(journal: Journal) -> list[Record]:
    return [each for each in since_last_prompt(journal.records) if each["type"] == "account"]


def _place(cursor: Cursor | None) -> list[int]:
    return [cursor.validity, cursor.uid] if cursor else []


async def _settle(run: Run, conversation: Conversation) -> None:
    if (call := conversation.next_call) and call.label and call.name in ACCOUNT_TOOLS:
        read = _calendar if call.name == "calendar" else _mailbox
        await settle(
            call, [Tool(call.name, "", {}, partial(read, conversation, call.label))], conversation, run
        )


async def _calendar(conversation: Conversation, label: str, run: Run, arguments: dict[str, Any]) -> str:
    read = await read_days(run, arguments["name"], arguments["days"])
    conversation.record("account", sync=False, label=label, **masked(asdict(read.events), run.mask))
    return read.text


async def _mailbox(conversation: Conversation, label: str, run: Run, arguments: dict[str, Any]) -> str:
    from runner.accounts.mail.arrivals import arrivals
    from runner.accounts.mail.wording import headline, listing, opening, share

    name = arguments["name"]
    cursor = unpacked(run.spec.seen).get(name)
    found = await asyncio.to_thread(arrivals, mailbox_of(run, name), cursor)
    for message in found.messages:  # before any cut, which could leave half a secret
        message.text = run.mask(message.text)
    chars = min(OPENING_CHARS, share(found.messages))  # no more than its call's result has
    messages = [
        {
            "sender": each.sender_name,
            "subject": each.subject,
            "text": opening(each, chars) if number < SUMMED_UP else "",
            "attachments": [file.name for file in each.attachments],
        }
        for number, each in enumerate(found.messages)
    ]
    conversation.record(
        "account",
        sync=False,
        label=label,
        name=name,
        headline=headline(len(messages), first=found.first, waiting=found.waiting),
        messages=masked(messages, run.mask),
        after=_place(cursor),
        cursor=asdict(found.cursor),
    )
    return listing(found, run.spec.tz)
