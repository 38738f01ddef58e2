"""`history`: what each version of a job changed."""

from itertools import pairwise

from commands.core.context import Context
from commands.core.lookup import find_job
from commands.core.registry import handles
from commands.core.reply import Reply
from commands.grammar import Request, option_texts, when_text
from commands.present.wording import with_leader_named
from runner.words import one_line
from scheduler.model.job import Definition
from scheduler.notifications.voice.common import title
from scheduler.notifications.words import code, iso, moment

VERSIONS_SHOWN = 15
TASK_SHOWN = 80
_LESSON = "lesson: "


@handles("history")
async def history(context: Context, request: Request) -> Reply:
    job = await find_job(context, request)
    versions = await context.db.versions.newest(job.id, VERSIONS_SHOWN + 1)
    texts = [await _as_typed(context, version.definition) for version in versions]
    lines, listed = [f"{title(job)} · version {job.version}"], []
    for version, (new, old) in zip(versions[:VERSIONS_SHOWN], pairwise([*texts, {}]), strict=False):
        changed = {key: new.get(key, "") for key in new | old if new.get(key, "") != old.get(key, "")}
        words = ", ".join(_change_in_words(key, value) for key, value in changed.items()) or "no change"
        lines.append(f"**{version.number}** · {moment(version.made_at, job.tz, context.now)} · {words}")
        listed.append(
            {"version": version.number, "at": iso(version.made_at), "by": version.made_by, "changed": changed}
        )
    if versions and versions[0].parent:
        lines.append(f"To go back to version {versions[0].parent}: `undo {job.name}`")
    return Reply("\n".join(lines), {"versions": listed}, job_id=job.id)


async def _as_typed(context: Context, job: Definition) -> dict[str, str]:
    when = when_text(await with_leader_named(context, job.schedule), job.tz)
    return {
        "when": when,
        "name": job.name,
        "tz": job.tz,
        **option_texts(job.options, job.tz),
        "task": job.task,
        **{f"{_LESSON}{lesson}": "taught" for lesson in job.lessons},
    }


def _change_in_words(key: str, value: str) -> str:
    if key == "task":
        return f"task {code(one_line(value, TASK_SHOWN))}"
    if key.startswith(_LESSON):
        return f"{value or 'untaught'} {code(one_line(key.removeprefix(_LESSON), TASK_SHOWN))}"
    return code(value if key == "when" else f"{key}={value}")
