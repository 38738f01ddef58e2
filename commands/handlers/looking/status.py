"""`status`: the verdict, the queue, the outbox and the routes."""

import asyncio
from collections import Counter
from typing import Any

from commands.core.context import Context
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.core.verdict import ROLL_CALL_AGE, judge
from commands.grammar import Request
from commands.present.wording import plainly
from runner.spec import Pin
from scheduler.model.message import Delivery, Purpose
from scheduler.model.states import Status
from scheduler.notifications.links import EVERYTHING
from scheduler.notifications.voice.common import sentence
from scheduler.notifications.words import escape, moment

ROUTE_WAIT = 2
ALERTS_SHOWN = 3

Section = tuple[list[str], dict[str, Any]]


@handles("status")
async def status(context: Context, request: Request) -> Reply:
    verdict = await judge(context.scheduler, context.doors, context.caller.user, afresh=context.operator)
    sections = [await _jobs(context)]
    if context.operator:
        sections += [await section(context) for section in (_queue, _pools, _outbox, _routes)]
        sections.append(_doors(context))
    lines = verdict.lines + [line for section, _ in sections for line in section]
    data = {
        "healthy": context.scheduler.healthy,
        "verdict": verdict.level,
        "concerns": [concern.text for concern in verdict.concerns],
    } | {key: value for _, values in sections for key, value in values.items()}
    if context.operator:
        data["url"] = context.scheduler.links.url("overview", EVERYTHING, context.now)
        lines.append(f"[Open the overview]({data['url']})")
    return Reply("\n".join(lines), {"status": data})


async def _jobs(context: Context) -> Section:
    states = await context.db.jobs.states(context.only_owner)
    counts = ", ".join(f"{count:,} {plainly(state)}" for state, count in states.items())
    return [f"Jobs: {counts or 'none'}"], {"jobs": states}


async def _queue(context: Context) -> Section:
    tickets = await context.db.runs.tickets()
    queued = [ticket for ticket in tickets if ticket.status == Status.QUEUED]
    waits = Counter(
        ticket.reason or ("a retry is pending" if ticket.not_before else "it is about to start")
        for ticket in queued
    )
    asking = len(await context.db.runs.asking())
    lines = [f"Runs: {len(tickets) - len(queued)} running, {len(queued):,} queued"]
    lines += [f"⏳ {count:,} waiting: {sentence(reason)}" for reason, count in waits.most_common(5)]
    queue = {"running": len(tickets) - len(queued), "queued": len(queued), "waiting": waits, "asking": asking}
    return lines, {"queue": queue}


async def _pools(context: Context) -> Section:
    names = sorted(filter(None, context.scheduler.executors))
    running = Counter(each.pool for each in await context.db.runs.tickets() if each.status == Status.RUNNING)
    absent = (await context.scheduler.roll_call.absent(ROLL_CALL_AGE)).pools
    lines = [f"Pool {escape(name)}: {running[name]} running" for name in names]
    return lines, {"pools": {name: {"running": running[name], "trouble": absent.get(name)} for name in names}}


async def _outbox(context: Context) -> Section:
    messages = context.db.messages
    if not context.settings.delivers:
        zone, alerts = await context.zone(), await messages.newest(Delivery.KEPT, Purpose.ALERT, ALERTS_SHOWN)
        kept = [
            f"{moment(alert.created_at, zone, context.now)}: {alert.body.splitlines()[0]}" for alert in alerts
        ]
        lines = [
            "Outbox: there is no Matrix, so reports are only kept." + (" The last alerts:" if kept else ""),
            *kept,
        ]
        return lines, {"outbox": {}, "alerts": [alert.body for alert in alerts]}
    backlog = dict.fromkeys((Delivery.PENDING, Delivery.HELD, Delivery.REFUSED), 0) | await messages.backlog()
    lines = [f"Outbox: {backlog[Delivery.PENDING]:,} to send, {backlog[Delivery.HELD]:,} held"]
    return lines, {"outbox": backlog}


async def _routes(context: Context) -> Section:
    names = list(context.settings.runner.models)
    absent = (await context.scheduler.roll_call.absent(ROLL_CALL_AGE)).routes
    present = [name for name in names if name not in absent]
    pins = await asyncio.gather(*(_served(context, name) for name in present))
    served = dict.fromkeys(names) | dict(zip(present, pins, strict=True))
    outages = await context.db.outages.all()
    lines = [
        f"Route {escape(name)}: "
        + (f"serves {escape(pin.name)}" if pin and pin.resolved else "does not say what it serves")
        for name, pin in served.items()
        if name not in outages and name not in absent
    ]
    routes = {name: {"serves": pin.name if pin and pin.resolved else None} for name, pin in served.items()}
    return lines, {"routes": routes, "outages": {name: outage.reason for name, outage in outages.items()}}


async def _served(context: Context, route: str) -> Pin | None:
    try:
        return await asyncio.wait_for(context.scheduler.executors[""].resolve(route), ROUTE_WAIT)
    except TimeoutError:
        return None


def _doors(context: Context) -> Section:
    doors = {name: check() for name, check in context.doors.items()}
    lines = [f"{name}: {door.text}" for name, door in doors.items() if not door.troubled]
    return lines, {"doors": {name: "⚠️ " * door.troubled + door.text for name, door in doors.items()}}
