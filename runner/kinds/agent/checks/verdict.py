"""What a model's last words say by themselves: a report, silence, a failure, or something that is no answer."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol

from runner.kinds.agent.checks.printed_calls import is_printed_call
from runner.kinds.agent.checks.wording import announces, is_silence, refuses
from runner.run import Ending, Run
from runner.spec import Outcome

REASON_CHARS = 200
SILENCE = Ending(outcome=Outcome.OK, silent=True)

_END_RUN = re.compile(r"""\W*status["']: ?["'](failed|nothing_to_report)["']""")  # its bare arguments
_FAILED = re.compile(r"[\s*_`#>]*\[FAILED\][\s*_`:.-]*(.*)", re.I | re.S)


@dataclass(frozen=True, slots=True)
class Objection:
    """Why an answer is sent back. The model gets one chance for each `kind`."""

    kind: Literal["printed", "undone", "unconfirmed"]
    note: str
    otherwise: Ending  # if it has had that chance


class Concluding(Protocol):
    conclusion: Ending | None


async def end_run(
    agent: Concluding, run: Run, status: Literal["nothing_to_report", "failed"], reason: str = ""
) -> str:
    agent.conclusion = could_not(reason) if status == "failed" else SILENCE
    return "Noted."


def verdict(text: str, finish: str | None, tools: Collection[str]) -> Ending | Objection:
    """Judges an answer that calls no tool. Its reasoning is already taken out."""
    if finish == "length":
        return error("the model's answer was cut off at its length limit", text)
    if finish in ("content_filter", "error"):
        return error("the provider stopped the model's answer", text)
    if not text:
        return error("the model's answer was empty")
    if is_silence(text):
        return SILENCE
    if failed := _FAILED.match(text):
        return could_not(failed[1])
    if is_printed_call(text, tools) or _END_RUN.match(text):
        note = "That was only text, so nothing was called. Make the call itself, or give your report."
        reason = "the model printed a tool call as text; its server may not be set up for tools"
        return Objection("printed", note, error(reason))
    if refuses(text):
        yours = f"You have these tools: {', '.join(tools)}. " * bool(tools)
        return Objection("undone", f"{yours}Do the task now. If it cannot be done, say so.", could_not(text))
    if announces(text):
        note = "You only said what you would do. Do it now, and then report."
        return Objection("undone", note, error("the model only said what it would do", text))
    return Ending(outcome=Outcome.OK, report=text)


def could_not(why: str) -> Ending:
    line = why.strip().partition("\n")[0][:REASON_CHARS]
    return error(f"the agent could not do the task: {line or 'it gave no reason'}", why.strip())


def error(reason: str, report: str = "") -> Ending:
    return Ending(outcome=Outcome.ERROR, reason=reason, report=report)
