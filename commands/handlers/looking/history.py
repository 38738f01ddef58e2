"""`history`: what each version of a job changed."""

from commands.core.context import Context
from commands.core.lookup import find_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request
from commands.present.edits import changes, changes_in_words
from scheduler.notifications.voice.common import title
from scheduler.notifications.words import iso, moment

VERSIONS_SHOWN = 15


@handles("history")
async def history(context: Context, request: Request) -> Reply:
    job = await find_job(context, request)
    versions = await context.db.versions.newest(job.id, VERSIONS_SHOWN + 1)
    earlier = [*(version.definition for version in versions[1:]), None]
    lines, listed = [f"{title(job)} · version {job.version}"], []
    for version, old in zip(versions[:VERSIONS_SHOWN], earlier, strict=False):
        changed = await changes(context, old, version.definition)
        words = changes_in_words(changed)
        lines.append(f"**{version.number}** · {moment(version.made_at, job.tz, context.now)} · {words}")
        listed.append(
            {"version": version.number, "at": iso(version.made_at), "by": version.made_by, "changed": changed}
        )
    if versions and versions[0].parent:
        lines.append(f"To go back to version {versions[0].parent}: `undo {job.name}`")
    return Reply("\n".join(lines), {"versions": listed}, job_id=job.id)
