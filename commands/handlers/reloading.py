"""`reload`: applies a changed config."""

from collections.abc import Sequence

from commands.access.scope import require_unlimited
from commands.core.context import Context
from commands.core.lookup import visible_jobs
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.jobs.definitions import check_against_config
from scheduler.model.job import Job
from scheduler.model.refusal import Refusal
from scheduler.model.states import IN_SERVICE
from scheduler.notifications.voice.common import some_names
from scheduler.notifications.words import code, escape
from scheduler.pacing import paced
from scheduler.settings import Settings


@handles("reload")
async def reload(context: Context, request: Request) -> Reply:
    require_unlimited(context, "`reload`")
    if context.read_config is None:
        raise Refusal("conflict", "This bot was not started from a config file.")
    change = await context.read_config()
    stranded = {
        job.name: fault
        async for job in paced(await visible_jobs(context) if change.applied else ())
        if job.state in IN_SERVICE
        and (fault := _fault(job, change.settings))
        and not _fault(job, context.settings)
    }
    context.after_commit(change.apply)
    lines = []
    if change.applied:
        lines.append(
            f"✅ The config is reloaded: {_keys(change.applied)}. Runs that are going keep the old one."
        )
    if change.need_restart:
        lines.append(f"⚠️ Not applied until the bot is restarted: {_keys(change.need_restart)}")
    if stranded:
        name, fault = next(iter(stranded.items()))
        lines.append(
            f"⚠️ These jobs can no longer run: {some_names(list(stranded))}. For {escape(name)}: {fault}"
        )
    data = {"applied": change.applied, "need_restart": change.need_restart, "stranded": list(stranded)}
    return Reply("\n".join(lines) or "The config has not changed.", {"reload": data})


def _keys(keys: Sequence[str]) -> str:
    return ", ".join(map(code, keys))


def _fault(job: Job, settings: Settings) -> str | None:
    try:
        check_against_config(job, settings, trusted=job.trusted)
    except Refusal as refusal:
        return refusal.message
    return None
