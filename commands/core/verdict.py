"""The one verdict of `status`, the overview, the check-in and the heartbeat."""

from collections.abc import Callable, Mapping

from commands.core.doors import DoorHealth
from commands.jobs.health import Trouble, health
from commands.present.wording import outage_text
from runner.config import RunnerConfig
from scheduler.endpoints import fallbacks
from scheduler.endpoints.roll_call import Absent
from scheduler.engine.tick import Scheduler
from scheduler.model.endpoint import Outage, endpoint_name
from scheduler.model.job import Job
from scheduler.model.states import DISABLED, JobState
from scheduler.model.verdict import Concern, Verdict
from scheduler.notifications.voice.common import sentence, some_names
from scheduler.notifications.voice.routes import not_fallen_back_to, passes_on
from scheduler.notifications.words import escape, plural
from scheduler.rules.fires import route_of
from scheduler.settings import DAY
from scheduler.store.database import Database

Doors = Mapping[str, Callable[[], DoorHealth]]
ROLL_CALL_AGE = 30  # an open overview asks every ten seconds
TROUBLED_READ = 200
REFUSALS_SHOWN = 3
REFUSAL_DAYS = 7  # nothing mends one, so it has to age out
_TROUBLES = {
    Trouble.FAILING: "Failing",
    Trouble.MODEL_CHANGED: "Skipped, as the model has changed",
    Trouble.STARVED: "Getting no turn",
}


def halt(scheduler: Scheduler, doors: Doors) -> str:
    """Why the bot as a whole does not do its work, or nothing. It reads no store, which may be the cause."""
    if scheduler.disk.full:
        return "The disk is full, so fires wait."
    if failure := scheduler.disk.failure:
        return f"Fires wait: {failure}. {failure.step}"
    if not scheduler.healthy:
        return "The scheduler is stuck: see its log."
    shut = _shut(doors)
    return shut and f"{shut} is not connected, so messages wait."


async def judge(scheduler: Scheduler, doors: Doors, user: str, *, afresh: bool = False) -> Verdict:
    """A guest's verdict is on their own jobs, and names no server."""
    db, settings = scheduler.store.browse, scheduler.settings
    absent = await scheduler.roll_call.absent(0 if afresh else ROLL_CALL_AGE)
    outages = await db.outages.all()
    if settings.is_operator(user):
        zone = (await db.preferences.get(user)).tz or settings.timezone
        concerns = [
            *await _of_jobs(db, None),
            *(Concern(outage_text(outage, zone, scheduler.clock.now())) for outage in outages.values()),
            *_of_absent(absent, outages),
            *await _of_fallbacks(db, settings.runner),
            *await _of_refusals(db, scheduler.clock.now()),
            *(Concern(f"{name}: {door.text}") for name, check in doors.items() if (door := check()).troubled),
        ]
    else:
        jobs = await db.jobs.listed(user, JobState.ACTIVE)
        held = [job.name for job in jobs if _is_held(job, route_of(job, settings), absent, outages)]
        concerns = await _of_jobs(db, user)
        if held:
            concerns.append(Concern(f"The model is not available for: {some_names(held)}."))
    return Verdict(halt(scheduler, doors), tuple(concerns), cut_off=bool(_shut(doors)))


def _shut(doors: Doors) -> str:
    return next((name for name, check in doors.items() if not check().connected), "")


async def _of_jobs(db: Database, owner: str | None) -> list[Concern]:
    if not (troubled := await db.overview.troubled(TROUBLED_READ, owner)):
        return []
    states = await db.jobs.states(owner)
    lines = [
        (f"{plural(states[state], 'job')} disabled: `list {state}`", "⛔")
        for state in sorted(DISABLED)
        if state in states
    ]
    for trouble, what in _TROUBLES.items():
        if names := [job.name for job in troubled if trouble in health(job)]:
            lines.append((f"{what}: {some_names(names)}. More: `why {names[0]}`", "⚠️"))
    ids = {job.id for job in troubled}
    if asking := [run for run in await db.runs.asking() if owner is None or run.job_id in ids]:
        lines.append((f"{plural(len(asking), 'run')} waiting for an answer: `runs status=needs_human`", "✋"))
    return [Concern(text, sign, of_jobs=True) for text, sign in lines]


def _of_absent(absent: Absent, outages: dict[str, Outage]) -> list[Concern]:
    """Those that have no outage to speak for them."""
    causes = [(f"Route {name}", cause) for name, cause in absent.routes.items() if name not in outages]
    causes += [
        (f"Pool {name}", cause)
        for name, cause in absent.pools.items()
        if endpoint_name("", name) not in outages
    ]
    return [Concern(f"{escape(name)} does not work: {sentence(cause)}") for name, cause in causes]


async def _of_fallbacks(db: Database, config: RunnerConfig) -> list[Concern]:
    texts = [
        passes_on(own, config.models[own].fallback or "") for own in await fallbacks.kept_near(db, config)
    ]
    texts += [
        not_fallen_back_to(kept.pin, kept.drift)
        for kept in (await fallbacks.drifted(db, config)).values()
        if kept.drift
    ]
    return list(map(Concern, texts))


def _is_held(job: Job, route: str, absent: Absent, outages: dict[str, Outage]) -> bool:
    pool = job.options.worker or ""
    return job.uses_model and (
        (pool in absent.pools if pool else route in absent.routes)
        or any(outage.covers(route, pool, job.options.model) for outage in outages.values())
    )


async def _of_refusals(db: Database, now: float) -> list[Concern]:
    return [
        Concern(
            f"A {message.purpose} to {escape(message.user)} was refused: {sentence(message.error)}"
            + (f" To read it: `report {message.run_id}`" if message.run_id else "")
        )
        for message in await db.messages.refused_since(now - REFUSAL_DAYS * DAY, REFUSALS_SHOWN)
    ]
