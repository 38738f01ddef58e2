"""From a model's answer to an offer. The answer is untrusted: it is only ever parsed, tried and shown."""

import re

from commands.core.context import Context
from commands.core.dry_run import dry_run
from commands.core.lookup import find_job
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import OPTIONS, Request, parse
from commands.grammar.text import inside_backticks
from commands.present.wording import in_words, outlook
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.notifications.words import block, moment

MAX_DRAFT = 4_000
_MAKES = ("schedule", "remind", "watch")
_CHANGES = ("edit", "pause", "resume")
_FENCED = re.compile(r"```\w*\n(.*?)```", re.DOTALL)
# What is approved must be what is seen: no control characters, and none that reorder or hide text.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def command_in(answer: str) -> str | None:
    """The answer as a command that may be drafted, if it is one."""
    text = re.sub(r"\A\s*command:", "", _UNSEEN.sub("", answer), flags=re.IGNORECASE)
    text = text.partition("\nRequest:")[0].strip()  # a small model may go on making up examples
    fenced = _FENCED.search(text)
    text = fenced[1].strip() if fenced and not _starts_as_command(text) else text
    if not text.lower().startswith("edit"):  # only a task that exists has several lines: the rest is chatter
        text = text.partition("\n")[0].strip()
    text = inside_backticks(text) or text
    try:
        request = parse(text)
    except Refusal:
        return None
    # Shell commands, workspaces, secrets and rooms are granted to what an operator typed, never to a model.
    privileged = any(OPTIONS[key].operators_only for key in request.options if key in OPTIONS)
    allowed = request.command in (*_MAKES, *_CHANGES) and request.target != "all" and not privileged
    return text if allowed and len(text) <= MAX_DRAFT else None


def _starts_as_command(text: str) -> bool:
    return text.partition(" ")[0].lower() in (*_MAKES, *_CHANGES)


async def offer(context: Context, command: str) -> Reply:
    """Refuses what the command itself would be refused for."""
    request = parse(command)

    async def show(trial: Context) -> Reply:
        done = await dispatch(trial, request)
        job = await find_job(trial, Request("show", target=done.job_id))
        if job.kind.traits.task_is_command and request.body:
            raise Refusal("forbidden", "A script's command is never drafted. Type it: `edit JOB: COMMAND`")
        if job.state is JobState.PAUSED:
            until = f" until {moment(job.paused_until, job.tz, trial.now)}" if job.paused_until else ""
            fires = f"Paused{until}."
        else:
            fires = outlook(job, trial.now)
        words = await in_words(trial, job)
        lines = ["Shall I do this?", block(command), words[0].upper() + words[1:], fires]
        text = "\n".join(filter(None, lines)) + "\n\nGive this a 👍, or reply with what to change."
        return Reply(text, offer=command, job_id=job.id if request.command in _CHANGES else None)

    return await dry_run(context, show)
