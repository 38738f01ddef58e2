"""`timezone`, `quiet` and `checkin`: each shows a preference of its sender, or sets it."""

from dataclasses import replace
from typing import Any

from commands.core.context import Context
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, clock_text, parse_clock, parse_quiet
from scheduler.model.preferences import Person
from scheduler.notifications.words import escape, moment


async def _set(context: Context, **changes: Any) -> Person:
    transaction, user = await context.write(), context.caller.user
    person = replace(await transaction.db.preferences.get(user), **changes)
    await transaction.db.preferences.put(user, person)
    # What is held goes out when the quiet hours now end, which may be at once.
    await transaction.db.messages.hold_until(
        user, await transaction.outbox.quiet_until(user) or transaction.now
    )
    return person


@handles("timezone")
async def timezone(context: Context, request: Request) -> Reply:
    if request.words:
        await _set(context, tz=request.words[0])
    zone = await context.zone()
    there = f"{escape(zone)}, where it is {moment(context.now, zone, context.now).removeprefix('today ')}"
    if request.words:
        text = f"✅ Your zone is {there}. Your new jobs use it; to move one that exists: `edit JOB tz={zone}`"
    else:
        text = f"Your zone is {there}. To change it: `timezone Europe/Berlin`"
    return Reply(text, {"timezone": zone})


@handles("quiet")
async def quiet(context: Context, request: Request) -> Reply:
    person = await context.db.preferences.get(context.caller.user)
    if request.words:
        person = await _set(
            context, quiet=None if request.words[0] == "off" else parse_quiet(request.words[0])
        )
    if person.quiet is None:
        return Reply("🔔 You have no quiet hours. To set some: `quiet 22:00-07:00`", {"quiet": None})
    hours = "-".join(map(clock_text, person.quiet))
    text = (
        f"🌙 Quiet hours are {hours} ({escape(await context.zone())}). Reports and alerts wait, and come as one "
        "message. Reminders and jobs with `urgent=on` ring through. To end them: `quiet off`"
    )
    return Reply(text, {"quiet": hours})


@handles("checkin")
async def checkin(context: Context, request: Request) -> Reply:
    person = await context.db.preferences.get(context.caller.user)
    if request.words:
        minute = None if request.words[0] == "off" else parse_clock(request.words[0])
        person = await _set(context, checkin=minute, last_checkin=context.now)
    if person.checkin is None:
        return Reply(
            "You get no daily line on how your jobs did. To get one: `checkin 18:00`", {"checkin": None}
        )
    at = clock_text(person.checkin)
    zone = escape(await context.zone())
    return Reply(
        f"✅ Each day at {at} ({zone}) you get one line on how your jobs did. To end it: `checkin off`",
        {"checkin": at},
    )
