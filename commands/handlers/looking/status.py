"""`status`: health, the queue, the outbox and the routes."""

import asyncio
from collections import Counter
from typing import Any

from commands.core.context import Context
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.jobs.health import Trouble, health
from commands.present.wording import outage_line, plainly
from runner.spec import NO_MODEL, Pin
from scheduler.endpoints import fallbacks
from scheduler.model.endpoint import endpoint_name
from scheduler.model.message import Delivery, Purpose
from scheduler.model.states import DISABLED, Status
from scheduler.notifications.links import EVERYTHING
from scheduler.notifications.voice.common import sentence, some_names
from scheduler.notifications.voice.routes import not_fallen_back_to, passes_on
from scheduler.notifications.words import escape, moment, plural

ROUTE_WAIT = 2
POOL_WAIT = 3
ALERTS_SHOWN = 3
TROUBLED_READ = 200


class Concern(str):
    """A line that counts as a thing to look at."""


Section = tuple[list[str], dict[str, Any]]


@handles("status")
async def status(context: Context, request: Request) -> Reply:
    sections = [await _jobs(context)]
    if context.operator:
        sections += [await section(context) for section in (_queue, _pools, _outbox, _routes)]
        sections.append(_doors(context))
    lines = [line for section, _ in sections for line in section]
    healthy, troubles = context.scheduler.healthy, sum(isinstance(line, Concern) for line in lines)
    if context.scheduler.disk.full:
        headline = "⛔ The disk is full, so fires wait."
    elif failure := context.scheduler.disk.failure:
        headline = f"⛔ Fires wait: {failure}. {failure.step}"
    elif not healthy:
        headline = "⛔ The scheduler is stuck: see its log."
    else:
        headline = (
            f"⚠️ Running, with {plural(troubles, 'thing')} to look at." if troubles else "✅ All is well."
        )
    data = {"healthy": healthy} | {key: value for _, values in sections for key, value in values.items()}
    if context.operator:
        data["url"] = context.scheduler.links.url("overview", EVERYTHING, context.now)
        lines.append(f"[Open the overview]({data['url']})")
    return Reply("\n".join([headline, *lines]), {"status": data})


async def _jobs(context: Context) -> Section:
    states = await context.db.jobs.states(context.only_owner)
    lines = [
        "Jobs: " + (", ".join(f"{count:,} {plainly(state)}" for state, count in states.items()) or "none")
    ]
    lines += [
        Concern(f"⛔ {plural(states[state], 'job')} disabled: `list {state}`")
        for state in sorted(DISABLED)
        if state in states
    ]
    troubled = [job for job in await context.db.overview.troubled(TROUBLED_READ) if context.may_see(job)]
    for trouble, what in (
        (Trouble.FAILING, "Failing"),
        (Trouble.MODEL_CHANGED, "Skipped, as the model has changed"),
    ):
        if names := [job.name for job in troubled if trouble in health(job)]:
            lines.append(Concern(f"⚠️ {what}: {some_names(names)}. More: `why {names[0]}`"))
    return lines, {"jobs": states}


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
    if asking:
        lines.append(f"✋ {plural(asking, 'run')} waiting for an answer: `runs status=needs_human`")
    queue = {"running": len(tickets) - len(queued), "queued": len(queued), "waiting": waits, "asking": asking}
    return lines, {"queue": queue}


async def _pools(context: Context) -> Section:
    names = sorted(filter(None, context.scheduler.executors))
    running = Counter(each.pool for each in await context.db.runs.tickets() if each.status == Status.RUNNING)
    outages = await context.db.outages.all()
    troubles = await asyncio.gather(*(_pool_trouble(context, name) for name in names))
    lines = [
        Concern(f"⚠️ Pool {escape(name)}: {running[name]} running, and {sentence(trouble)}")
        if trouble
        else f"Pool {escape(name)}: {running[name]} running"
        for name, trouble in zip(names, troubles, strict=True)
        if not outages.get(endpoint_name("", name))  # that has its own line
    ]
    pools = {
        name: {"running": running[name], "trouble": why} for name, why in zip(names, troubles, strict=True)
    }
    return lines, {"pools": pools}


async def _pool_trouble(context: Context, pool: str) -> str | None:
    try:
        return await asyncio.wait_for(context.scheduler.executors[pool].trouble(NO_MODEL, None), POOL_WAIT)
    except TimeoutError:
        return "no worker answers"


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
    refused = (await messages.in_state(Delivery.REFUSED))[-ALERTS_SHOWN:]
    for message in refused:
        read = f" To read it: `report {message.run_id}`" if message.run_id else ""
        lines.append(
            Concern(
                f"⚠️ A {message.purpose} to {escape(message.user)} was refused: {sentence(message.error)}{read}"
            )
        )
    return lines, {"outbox": backlog}


async def _routes(context: Context) -> Section:
    names, zone = list(context.settings.runner.models), await context.zone()
    served = dict(zip(names, await asyncio.gather(*(_served(context, name) for name in names)), strict=True))
    outages = await context.db.outages.all()
    lines: list[str] = [Concern(outage_line(outage, zone, context.now)) for outage in outages.values()]
    config = context.settings.runner
    swapped = await fallbacks.drifted(context.db, config)
    for own in await fallbacks.kept_near(context.db, config):
        lines.append(Concern(f"⚠️ {passes_on(own, config.models[own].fallback or '')}"))
    for name, pin in served.items():
        if (kept := swapped.get(name)) and kept.drift:
            lines.append(Concern(not_fallen_back_to(kept.pin, kept.drift)))
        elif name not in outages:
            says = f"serves {escape(pin.name)}" if pin and pin.resolved else "does not say what it serves"
            lines.append(f"Route {escape(name)}: {says}")
    routes = {name: {"serves": pin.name if pin and pin.resolved else None} for name, pin in served.items()}
    return lines, {"routes": routes, "outages": {name: outage.reason for name, outage in outages.items()}}


async def _served(context: Context, route: str) -> Pin | None:
    try:
        return await asyncio.wait_for(context.scheduler.executors[""].resolve(route), ROUTE_WAIT)
    except TimeoutError:
        return None


def _doors(context: Context) -> Section:
    doors = {name: check() for name, check in context.doors.items()}
    lines = [
        Concern(f"⚠️ {name}: {door.text}") if door.troubled else f"{name}: {door.text}"
        for name, door in doors.items()
    ]
    return lines, {"doors": {name: "⚠️ " * door.troubled + door.text for name, door in doors.items()}}
