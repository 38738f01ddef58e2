"""What an edit changed, as it would be typed."""

from commands.core.context import Context
from commands.grammar import option_texts, when_text
from commands.present.wording import with_leader_named
from runner.words import one_line
from scheduler.model.job import Definition
from scheduler.notifications.words import code

TASK_SHOWN = 80
_LESSON = "lesson: "


async def changes(context: Context, old: Definition | None, new: Definition) -> dict[str, str]:
    before, after = await _as_typed(context, old) if old else {}, await _as_typed(context, new)
    return {key: after.get(key, "") for key in after | before if after.get(key, "") != before.get(key, "")}


def changes_in_words(changed: dict[str, str]) -> str:
    return ", ".join(_change_in_words(key, value) for key, value in changed.items()) or "no change"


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
