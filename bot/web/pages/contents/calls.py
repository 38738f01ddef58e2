"""A fire's tool calls: cut to the size of a page, and whole as text."""

import json
from pathlib import Path
from typing import Any, TypedDict

from runner.journal import ToolCall, tool_calls
from runner.words import plural

CALLS = 100
CALL_CHARS = 2_000
FIRST_LINES, LAST_LINES = 8, 20  # of a text that is cut
ARGUMENTS = 12


class Call(TypedDict):
    number: int  # from 1, in its fire
    run_id: str
    name: str
    arguments: list[tuple[str, str]]
    result: str | None
    failed: bool
    cut: bool


def calls_of(journal: Path, run_ids: list[str]) -> dict[int, ToolCall]:
    """By number. A follow-up's journal also holds the calls of the fire that it asks about."""
    return dict(enumerate((call for call in tool_calls(journal) if call.run_id in run_ids), 1))


def for_a_page(calls: dict[int, ToolCall]) -> list[Call]:
    """Of too many, the last failures, and then those at both ends."""
    failures = [number for number, call in calls.items() if call.failed][-CALLS // 2 :]
    ranked = sorted(calls, key=lambda number: (number not in failures, min(number, len(calls) + 1 - number)))
    return [_shortened(number, calls[number]) for number in sorted(ranked[:CALLS])]


def as_text(calls: dict[int, ToolCall]) -> str:
    parts = []
    for number, call in calls.items():
        parts.append(f"=== {number}. {call.name}{' (failed)' * call.failed}")
        parts += [f"--- {name}\n{_text(value)}" for name, value in call.arguments.items()]
        parts.append("--- It has no result\n" if call.result is None else f"--- Result\n{call.result}\n")
    return "\n".join(parts)


def _shortened(number: int, call: ToolCall) -> Call:
    whole = [(name, _text(value)) for name, value in call.arguments.items()]
    arguments = [(_ends(name), _ends(value)) for name, value in whole[:ARGUMENTS]]
    if len(whole) > ARGUMENTS:
        arguments.append(("…", f"and {len(whole) - ARGUMENTS:,} more"))
    result = call.result and _ends(call.result)
    return Call(
        number=number,
        run_id=call.run_id,
        name=_ends(call.name),
        arguments=arguments,
        result=result,
        failed=call.failed,
        cut=arguments != whole or result != call.result,
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _ends(text: str) -> str:
    """Its start and its end, where an error is, in whole lines if it has any."""
    if len(text) <= CALL_CHARS:
        return text
    start, end = text[: CALL_CHARS // 4], text[-3 * CALL_CHARS // 4 :]
    if "\n" in start[len(start) // 2 :]:
        start = start.rpartition("\n")[0]
    if "\n" in end[: len(end) // 2]:
        end = end.partition("\n")[2]
    start, end = "\n".join(start.split("\n")[:FIRST_LINES]), "\n".join(end.split("\n")[-LAST_LINES:])
    return f"{start}\n… {plural(len(text) - len(start) - len(end), 'character')} left out …\n{end}"
