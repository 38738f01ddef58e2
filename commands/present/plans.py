"""A job's plan in words."""

from runner.spec import Plan
from runner.words import one_line
from scheduler.model.job import Job
from scheduler.notifications.unlinking import inert
from scheduler.notifications.words import code

CONDITION_CHARS = 300


def plan_lines(job: Job, plan: Plan | None, *, has_run: bool) -> list[str]:
    """Addresses are in code spans: a tap, or a chat's preview, would call one."""
    if plan is None:
        has_addresses = job.uses_model and any(start in job.task.lower() for start in ("http://", "https://"))
        when = "next" if has_run else "first"
        later = f"Its addresses are classed at its {when} run: to be read ahead, or only called."
        return [later] if has_addresses else []
    classes = {"Reads ahead": plan.sources, "Only calls": plan.calls, "Left to the model": plan.unclear}
    lines = [f"{name}: {', '.join(map(code, addresses))}" for name, addresses in classes.items() if addresses]
    if plan.quiet:
        condition = inert(one_line(plan.condition, CONDITION_CHARS))
        lines.append(f"Speaks only if {condition or 'there is something to tell'}")
    return lines
