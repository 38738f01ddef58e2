"""A job's plan in words."""

from runner.learnt import Learnt
from runner.words import inert, one_line
from scheduler.model.job import Job
from scheduler.model.job_records import KeptPlan
from scheduler.notifications.words import code, plural, tokens

CONDITION_CHARS = 300
READ_CHARS = 160


def plan_lines(job: Job, kept: KeptPlan | None, *, has_run: bool) -> list[str]:
    """Addresses are in code spans: a tap, or a chat's preview, would call one."""
    if kept is None:
        has_addresses = job.uses_model and any(start in job.task.lower() for start in ("http://", "https://"))
        when = "next" if has_run else "first"
        later = f"Its {when} run decides which of its addresses are read ahead, and which only called."
        return [later] if has_addresses and job.options.learn else []
    plan = kept.plan
    classes = {"Reads ahead": plan.sources, "Only calls": plan.calls, "Left to the model": plan.unclear}
    lines = [f"{name}: {', '.join(map(code, addresses))}" for name, addresses in classes.items() if addresses]
    if plan.quiet:
        condition = inert(one_line(plan.condition, CONDITION_CHARS))
        lines.append(f"Speaks only if the answer is {plan.on}: {condition or 'Is there something to tell?'}")
    return lines + _learnt_lines(kept.learnt)


def _learnt_lines(learnt: Learnt) -> list[str]:
    lines = []
    if reads := [code(one_line(each, READ_CHARS)) for each in learnt.reads]:
        lines.append(f"Has learnt to begin with: {', '.join(reads)}")
    if learnt.saved.requests or learnt.unchanged:
        skipped = f", with {plural(learnt.unchanged, 'fire')} unchanged" * bool(learnt.unchanged)
        saved = f"{plural(learnt.saved.requests, 'request')} and about {tokens(learnt.saved.tokens)} tokens"
        lines.append(f"Its plan has saved {saved}{skipped}")
    return lines
