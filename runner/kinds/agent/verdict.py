"""Whether a model's last words mean that the work is done."""

import json
import re
from collections.abc import Collection
from typing import Literal, Protocol

from runner.run import Ending, Run
from runner.spec import Outcome

REASON_CHARS = 200

_DRESSING = " \t\r\n*_`\"'.#>"
_FAILED = re.compile(r"[\s*_`#>]*\[FAILED\][\s*_`:.-]*(.*)", re.I | re.S)
_GAVE_UP = re.compile(
    r"((I['’]m |I am )?sorry,? (but )?|unfortunately,? )?"
    r"I( could ?n['’o]t| can ?(not|['’]t)|( was| am|['’]m) "
    r"(unable|not able) to) (do|complete|finish|perform) (the|this|your) (task|request)",
    re.I,
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.S)
_CALL_MARKUP = re.compile(
    r"<tool_call>|\[TOOL_CALLS\]|<function=|<\|python_tag\|>|<invoke name=|<｜tool▁call"
)


class Concluding(Protocol):
    conclusion: Ending | None


async def end_run(
    agent: Concluding, run: Run, status: Literal["nothing_to_report", "failed"], reason: str = ""
) -> str:
    agent.conclusion = _could_not(reason) if status == "failed" else Ending(outcome=Outcome.OK, silent=True)
    return "Noted."


def verdict(text: str, finish: str | None, tools: Collection[str]) -> Ending:
    """Judges an answer that calls no tool. Its reasoning is already taken out."""
    if finish == "length":
        return _error("the model's answer was cut off at its length limit", text)
    if finish in ("content_filter", "error"):
        return _error("the provider stopped the model's answer", text)
    if not text:
        return _error("the model's answer was empty")
    if text.strip(_DRESSING).casefold().replace("\\", "") == "[silent]":
        return Ending(outcome=Outcome.OK, silent=True)
    if failed := _FAILED.match(text):
        return _could_not(failed[1])
    if _GAVE_UP.match(text):
        return _could_not(text)
    if _is_a_call(text, tools):
        return _error("the model printed a tool call as text; its server may not be set up for tools", text)
    return Ending(outcome=Outcome.OK, report=text)


def _is_a_call(text: str, tools: Collection[str]) -> bool:
    bare = re.sub(r"\A```\w*|```\Z", "", text).strip()
    if _CALL_MARKUP.search(_CODE.sub("", text)) or _CALL_MARKUP.match(bare):
        return True
    if (written := re.fullmatch(r"\[?(\w+)\(.*\)\]?", bare, re.S)) and written[1] in tools:
        return True
    try:
        parsed = json.loads(bare)
    except (ValueError, RecursionError):
        return False
    call = parsed[0] if isinstance(parsed, list) and parsed else parsed
    if not isinstance(call, dict) or "name" not in call:
        return False
    return "arguments" in call or ("parameters" in call and str(call["name"]) in tools)


def _could_not(why: str) -> Ending:
    line = why.strip().partition("\n")[0][:REASON_CHARS]
    return _error(f"the agent could not do the task: {line or 'it gave no reason'}", why.strip())


def _error(reason: str, report: str = "") -> Ending:
    return Ending(outcome=Outcome.ERROR, reason=reason, report=report)
