"""A fire's journal: one JSON record a line, only ever appended to.

Every attempt at a fire continues from it. Each record has a `type`, the `run` that wrote it, and its
`thread`: 0 for the agent, another number for each sub-agent.

    prompt      the task, or a follow-up question, with its data
    plan        how the task was understood
    note        a word to the model, such as why the last attempt ended, or what is wrong with its answer
    reply       what the model said, the calls it wants, and what that cost
    answer      what the model said to one narrow question, and what that cost
    choice      that answer says what to read, and can be learnt
    calls       calls that are made for the model, such as a read of the task's source
    started     the next call is about to be executed
    asked       the next call waits for the owner
    decided     the owner approved, denied or answered
    illusion    the sandbox misled the next call, or threw its output away
    result      the next call is over
    spent       what a coding agent's own requests cost
    notes       the job's notes, as the run changed them
    compacted   how much of the conversation is no longer sent

Calls are executed in order, so "the next call" is the first of its thread that has no result.
"""

import json
import os
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.spec import RunSpec
from runner.workspace.paths import make_private_folder, sync_file, write_durably

Record = dict[str, Any]


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]
    result: str | None  # None: it waits, or was cut off
    run_id: str
    failed: bool = False


class Journal:
    def __init__(self, path: Path, run_id: str) -> None:
        self._path = path
        self._run_id = run_id
        lines = whole_lines(path)
        self.records = _parsed(lines)
        make_private_folder(path.parent)
        path.touch(mode=0o600)
        os.truncate(path, len(lines))

    def append(self, kind: str, thread: int, /, *, sync: bool = True, **fields: Any) -> Record:
        record = {"type": kind, "run": self._run_id, "thread": thread, **fields}
        with self._path.open("ab") as file:
            file.write(json.dumps(record).encode() + b"\n")
            if sync:
                sync_file(file)
        self.records.append(record)
        return record

    def start_from(self, other: Path) -> None:
        lines = whole_lines(other)
        write_durably(self._path, lines)
        self.records = _parsed(lines)


def tool_calls(path: Path) -> list[ToolCall]:
    """Every call that was made by the model or for it, sub-agents' too, each under the run that last dealt with it."""
    return calls_in(read_records(path))


def since_last_prompt(records: list[Record]) -> list[Record]:
    """This fire's own records. A follow-up's journal starts with those of the fire that it asks about."""
    prompts = [n for n, each in enumerate(records) if each["type"] == "prompt" and not each["thread"]]
    return records[prompts[-1] :] if prompts else []


def read_reminders(spec: RunSpec, records: list[Record]) -> bool:
    """Every job may list the owner's reminders, and from then on it holds something private."""
    return bool(spec.reminders) and any(call.name == "reminders" for call in calls_in(records))


def calls_in(records: list[Record]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    open_calls: dict[int, deque[ToolCall]] = defaultdict(deque)
    for record in records:
        waiting = open_calls[record["thread"]]
        if record["type"] == "prompt":
            waiting.clear()
        elif record["type"] in ("reply", "calls"):
            made = [
                ToolCall(each["name"], each["arguments"], None, record["run"]) for each in record["calls"]
            ]
            calls += made
            waiting += made
        elif record["type"] == "started":
            waiting[0].run_id = record["run"]
        elif record["type"] == "result":
            call = waiting.popleft()
            # Journals of the first release have no such field.
            call.failed = record.get("failed", record["text"].startswith(("Error: ", "[exit ")))
            call.result = record["text"]
    return calls


def read_records(path: Path) -> list[Record]:
    return _parsed(whole_lines(path))


def whole_lines(path: Path) -> bytes:
    """A crash can leave half a line at the end. What it announced had not begun."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return b""
    return content[: content.rfind(b"\n") + 1]


def _parsed(lines: bytes) -> list[Record]:
    return [json.loads(line) for line in lines.splitlines()]
