"""What becomes of a wish: a look is taken, a question is asked, and a change is offered."""

from dataclasses import replace

from commands.chat.drafting.commanding import command_for
from commands.chat.drafting.wish import Missing, Wish
from commands.core.context import Context
from commands.core.dry_run import dry_run
from commands.core.registry import dispatch
from commands.core.reply import Reply
from commands.grammar import COMMANDS, OPTIONS, Request, parse
from commands.grammar.mistake import Unclear
from commands.grammar.table import GROUPS, MAKERS
from commands.present.wording import in_words, outlook, until
from scheduler.model.refusal import Refusal
from scheduler.model.states import JobState
from scheduler.notifications.words import block

_LOOKS = frozenset(
    {"help", "recipes", "when", "history", "export", *(command.name for command in GROUPS["Look"])}
)
_TIMED = frozenset({*MAKERS.values(), "edit", "pause", "resume", "enable"})


def only_looks(request: Request) -> bool:
    return request.command in _LOOKS and request.words != ("clear",)


def may_be_offered(request: Request) -> bool:
    """Shell commands, workspaces, secrets and rooms are granted to what an operator typed, never to a reaction."""
    privileged = any(OPTIONS[key].operators_only for key in request.options if key in OPTIONS)
    granting = request.command in ("approve", "import") or (request.command == "edit" and request.body)
    return not (privileged or granting or COMMANDS[request.command].operators_only)


async def reply_to(context: Context, wish: Wish) -> Reply:
    try:
        command = await command_for(context, wish)
    except Missing as missing:
        return Reply(str(missing), draft=wish.packed())
    except Unclear as unclear:
        return replace(Reply.refusing(unclear), draft=wish.packed())
    request = parse(command)
    if only_looks(request):
        return await dispatch(context, request)
    if not (wish.options or may_be_offered(replace(request, body=None))):
        raise Refusal("forbidden", "That is never drafted. Type it as a command: see `help`")
    return replace(await _offer(context, command, request), draft=wish.packed())


async def _offer(context: Context, command: str, request: Request) -> Reply:
    """Refuses what the command itself would be refused for."""

    async def show(trial: Context) -> Reply:
        done = await dispatch(trial, request)
        job, lines = await trial.db.jobs.get(done.job_id or ""), ["Shall I do this?", block(command)]
        if job and job.kind.traits.task_is_command and request.body:
            raise Refusal("forbidden", "A script's command is never drafted. Type it: `edit JOB: COMMAND`")
        if job and request.command == "teach":
            lines[0] = "Shall it keep to this from now on?"
        elif job and request.command in _TIMED:
            words = await in_words(trial, job)
            paused = f"Paused{until(job.paused_until, job.tz, trial.now)}."
            fires = paused if job.state is JobState.PAUSED else outlook(job, trial.now)
            lines += [words[0].upper() + words[1:], fires]
        text = "\n".join(filter(None, lines)) + "\n\nGive this a 👍, or reply with what to change."
        return Reply(text, offer=command, job_id=None if COMMANDS[request.command].kind else done.job_id)

    return await dry_run(context, show)
