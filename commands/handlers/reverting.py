"""`revert`."""

from dataclasses import asdict

from commands.access.scope import require_unlimited
from commands.core.context import Context
from commands.core.lookup import job_called, named_run
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from runner.run import Failure
from runner.spec import Reverted
from runner.workspace.copies import KEPT_DAYS
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.run import Run
from scheduler.model.states import Status
from scheduler.notifications.voice.common import sentence, title
from scheduler.notifications.words import code, plural


@handles("revert")
async def revert(context: Context, request: Request) -> Reply:
    require_unlimited(context, "`revert`")
    if not (named := await named_run(context, request)):
        if request.target and not await job_called(context, request.target):
            raise Refusal("not_found", f"There is no run {code(request.target)}. See `runs`")
        see = f"runs {request.target or ''}".strip()
        raise Refusal("invalid", f"Which run? Send `revert RUN`, or reply to its report. See `{see}`")
    job, run = named
    live = (await context.db.runs.live([job.id]))[job.id]
    if going := next((each for each in live if each.status is Status.RUNNING or each.fire == run.fire), None):
        raise Refusal("conflict", f"{code(job.name)} is still at work there. First: `stop {going.id}`")
    if run.pool not in context.scheduler.executors:
        raise Refusal("conflict", f"That run was in the pool {code(run.pool)}, which the config lacks.")
    try:
        done = await context.scheduler.executors[run.pool].revert(job.id, run.fire)
    except Failure as failure:
        raise Refusal("failed", f"It may not be reverted: {sentence(str(failure))}") from None
    if not done:
        raise Refusal(
            "not_found",
            f"Nothing is kept of run `{run.id}`: it changed no file, had no snapshot, "
            f"or is over {KEPT_DAYS} days old.",
        )
    return Reply(_outcome(job, run, done), {"reverted": asdict(done)}, job_id=job.id, run_id=run.id)


def _outcome(job: Job, run: Run, done: Reverted) -> str:
    deeds = [
        done.restored and f"{plural(done.restored, 'file')} brought back",
        done.removed and f"{plural(done.removed, 'added file')} removed",
    ]
    did = ", ".join(deed for deed in deeds if deed) or "no file needed to change"
    if not (done.left or done.failed):
        return f"✅ {title(job)}: run `{run.id}` is reverted: {did}."
    how = f"is reverted only in part: {did}" if any(deeds) else "is not reverted"
    lines = [f"⚠️ {title(job)}: run `{run.id}` {how}."]
    if done.left:
        lines.append(
            f"Left alone, since they have changed after the run: {_some(done.left_names, done.left)}."
        )
    if done.failed:
        lines.append(f"These failed: {_some(done.failed_names, done.failed)}.")
    return "\n".join([*lines, f"To try again once they are out of the way: `revert {run.id}`"])


def _some(names: tuple[str, ...], count: int) -> str:
    more = f" and {count - len(names):,} more" if count > len(names) else ""
    return ", ".join(map(code, names)) + more
