"""Making runs, and placing a job on its schedule. Pure."""

from dataclasses import replace
from typing import Any

from runner.kinds.traits import Kind
from runner.spec import Continuation
from scheduler.model.job import Job, short_id
from scheduler.model.run import RUN_ID_LENGTH, Lane, Run, Trigger
from scheduler.model.states import IN_SERVICE, JobState
from scheduler.rules.governor import PRIORITIES
from scheduler.schedules.schedule import At, next_fire
from scheduler.settings import Settings

_LANES = {
    Trigger.SCHEDULE: Lane.SCHEDULED,
    Trigger.NOTICE: Lane.SCHEDULED,
    Trigger.AFTER: Lane.SCHEDULED,
    Trigger.WEBHOOK: Lane.API,
    Trigger.API: Lane.API,
}


def new_fire(job: Job, trigger: Trigger, settings: Settings, now: float, **fields: Any) -> Run:
    run_id = short_id(RUN_ID_LENGTH)
    fields = {"kind": job.kind, "lane": _LANES.get(trigger, Lane.INTERACTIVE), "due_at": now, **fields}
    placement = placed(job, fields["kind"], fields["lane"], settings)
    return Run(
        id=run_id,
        fire=run_id,
        job_id=job.id,
        version=job.version,
        trigger=trigger,
        created_at=now,
        **placement,
        **fields,
    )


def next_attempt(
    job: Job, run: Run, continuation: Continuation | None, settings: Settings, now: float, **fields: Any
) -> Run:
    kept = {
        name: getattr(run, name) for name in ("kind", "lane", "due_at", "recurring", "failures", "revivals")
    }
    so_far = run.fire_cost
    carry = replace(
        run.carry,
        continuation=continuation,
        spent=so_far.tokens,
        priced_tokens=so_far.priced_tokens,
        cost=so_far.dollars,
        ran=0,
        stands_in_for="",
    )
    fields = kept | {"carry": carry} | fields
    following = new_fire(job, run.trigger, settings, now, **fields)
    return replace(following, fire=run.fire, attempt=run.attempt + 1, version=run.version)


def placed(job: Job, kind: Kind, lane: Lane, settings: Settings) -> dict[str, Any]:
    """Where in the queue a run stands, and where it will execute."""
    own_priority = None if lane is Lane.INTERACTIVE else job.options.priority
    return {
        "priority": own_priority or PRIORITIES[lane],
        "route": route_of(job, settings) if kind.traits.uses_model else "",
        "pool": job.options.worker or "",
    }


def route_of(job: Job, settings: Settings) -> str:
    """A worker has routes of its own, even if this machine has none."""
    return settings.runner.route_name(job.options.model) or ("default" if job.options.worker else "")


def clock_trigger(job: Job) -> Trigger:
    return Trigger.API if job.via_api and job.once else Trigger.SCHEDULE


def spent(job: Job) -> bool:
    """Whether this is a one-shot whose fire has been claimed."""
    return isinstance(job.schedule, At) and job.last_due is not None and job.last_due >= job.schedule.instant


def is_last_claim(job: Job, run: Run) -> bool:
    """Whether the run is of the last fire that the clock brought. After an edit, an older one may still be going."""
    return run.trigger in (Trigger.SCHEDULE, Trigger.API) and run.due_at == job.last_due


def done_if_spent(job: Job) -> Job:
    """For a job whose last fire is over: a one-shot must not look as if it had one to come."""
    return job.become(JobState.DONE) if job.state in IN_SERVICE and spent(job) else job


def activated(job: Job, now: float, **changes: Any) -> Job:
    """The job, active, and aimed at its first fire after now. A one-shot's fire stands however late it is."""
    if isinstance(job.schedule, At):
        fire = None if spent(job) else job.schedule.instant
    else:
        fire = next_fire(job.schedule, job.tz, max(now, job.last_due or now))
    return job.become(JobState.ACTIVE, next_fire=fire, next_notice=next_notice(job, now), **changes)


def next_notice(job: Job, now: float) -> float | None:
    after = max(now, job.last_due or now)
    # Half a millisecond keeps rounding from finding the notice that was just given.
    fires = ((next_fire(job.schedule, job.tz, after + lead + 0.0005), lead) for lead in job.options.before)
    return min((fire - lead for fire, lead in fires if fire is not None), default=None)
