"""Settling one tool call: at most once, and only with the approval that it needs."""

import hashlib
import json
from dataclasses import asdict, replace

from runner.kinds.agent.bounds import answer_room, charging
from runner.kinds.agent.conversation import Call, Conversation
from runner.kinds.agent.guide.corrections import correction
from runner.kinds.agent.learning.plain_reads import read_only
from runner.run import Failure, Illusion, NeedsApproval, Run, Stop
from runner.sandbox.command import is_unguarded
from runner.spec import Question
from runner.tools.catalogue import entry
from runner.tools.owner import NeedsAnswer
from runner.tools.shell import exited_badly
from runner.tools.tool import Tool

# The owner must be able to read all that they approve, and a chat message holds only so much.
MAX_APPROVAL_CHARS = 6_000

UNKNOWN_OUTCOME = (
    "This call was cut off, so its outcome is unknown. It may have taken effect: check before you repeat it."
)


async def settle(call: Call, tools: list[Tool], conversation: Conversation, run: Run) -> Question | None:
    """Gives `call` its result, or returns what the owner must be asked first."""
    if call.asked and not call.decided:
        return Question(call.asked["kind"], call.asked["text"], call.asked.get("call", ""))
    tool = next((tool for tool in tools if tool.name == call.name), None)
    outcome: str | Failure | Question | None = _without_executing(call)
    if outcome is None and tool:
        outcome = await _execute(call, tool, conversation, replace(run, approved=bool(call.decided)))
        if isinstance(outcome, Question) and outcome.call in run.spec.always:
            outcome = await _execute(call, tool, conversation, replace(run, approved=True))
    run.progress(0, 0)
    if isinstance(outcome, Question) and not (obstacle := _cannot_ask(outcome, conversation)):
        conversation.record("asked", kind=outcome.kind, text=run.mask(outcome.text), call=outcome.call)
    elif isinstance(outcome, Question):
        conversation.finish_call(f"Error: {obstacle}", failed=True)
    elif isinstance(outcome, str):
        unmade = bool(call.decided and call.asked and call.asked["kind"] == "approval")
        failed = (
            outcome == UNKNOWN_OUTCOME or (unmade and not call.started) or exited_badly(call.name, outcome)
        )
        conversation.finish_call(outcome, failed=failed)
    else:
        advice = correction(call.name, call.arguments, tools) if outcome is None or not call.label else ""
        conversation.finish_call(
            f"Error: {' '.join(filter(None, [str(outcome or ''), advice]))}", failed=True
        )
    return None


def _digest(call: Call, shown: str, run: Run) -> str:
    """Empty where it leads to a command outside the sandbox: the same words may run something else tomorrow."""
    runs = call.name == "shell" or entry(call.name).module == "coding"
    if is_unguarded(run) and (runs or (run.spec.has_command and call.name in ("write_file", "edit_file"))):
        return ""
    return hashlib.sha256(json.dumps([call.name, call.arguments, shown], sort_keys=True).encode()).hexdigest()


def _cannot_ask(question: Question, conversation: Conversation) -> str | None:
    if conversation.thread:
        return "this needs the owner's approval, which a helper cannot ask for."
    if len(question.text) > MAX_APPROVAL_CHARS:
        return (
            f"not done. The owner must approve it, and can be shown only {MAX_APPROVAL_CHARS} "
            "characters at a time. Do it in smaller steps."
        )
    return None


def _without_executing(call: Call) -> str | None:
    # A sub-agent keeps its own thread in the journal, and so can go on where it was.
    if call.started and call.name != "subagent" and not call.repeatable:
        return UNKNOWN_OUTCOME
    if not call.asked or not call.decided:
        return None
    decision, text = call.decided["kind"], call.decided["text"]
    if call.asked["kind"] == "question":
        words = text if decision == "answer" else "Yes." if decision == "approve" else "No."
        return f"The owner answered: {words}"
    if decision == "approve":
        return None
    said = f"They said: {text}" if decision == "answer" else "Do not try to get the same done another way."
    return f"The owner did not approve this call, so it was not executed. {said}"


async def _execute(call: Call, tool: Tool, conversation: Conversation, run: Run) -> str | Failure | Question:
    if entry(call.name).module == "coding":
        answer_room(run, conversation.journal, 0)
        run = charging(run, conversation)

    def note(illusion: Illusion) -> None:
        conversation.record(
            "illusion", sync=False, **{key: run.mask(text) for key, text in asdict(illusion).items()}
        )

    run = replace(run, on_illusion=note)
    conversation.record("started")
    run.progress(0, 0)
    try:
        return await tool.call(read_only(run) if call.learnt else run, call.arguments)
    except NeedsApproval as action:
        if call.learnt:
            return Failure("this was not read ahead, since it needs the owner's approval.")
        return Question("approval", str(action), _digest(call, str(action), run))
    except NeedsAnswer as question:
        return Question("question", str(question))
    except Failure as failure:
        return failure
    except Stop:
        raise
    except Exception as error:  # the model's arguments can upset a tool in any way, and it can try others
        return Failure(f"{type(error).__name__}: {error}")
