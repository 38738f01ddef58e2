"""The commands that the sandbox misled, and that the model did not make up for."""

import json
import re
from pathlib import Path

from runner.kinds.agent.checks.evidence import only_looks
from runner.kinds.agent.conversation import Call
from runner.workspace.folder import real


def illusions(calls: list[Call], said: str) -> tuple[str, ...]:
    """`said` is the task and the report. No other way makes up for a place that they speak of."""
    doubts = []
    for number, call in enumerate(calls, 1):
        if illusion := call.illusion:
            later = [each for each in calls[number:] if not each.failed and each.name != "end_run"]
            if illusion["lost"]:
                later = [each for each in later if _writes(each, illusion["lost"])]
            if not later or not illusion["place"] or _speaks_of(said, illusion["place"]):
                doubts.append(f"{illusion['text']}.")
    return tuple(dict.fromkeys(doubts))


def _writes(call: Call, name: str) -> bool:
    writes = call.name == "write_file" or (call.name == "shell" and not only_looks(call.arguments["command"]))
    return writes and name in json.dumps(call.arguments, ensure_ascii=False)


def _speaks_of(said: str, place: str) -> bool:
    name = place.removeprefix(f"{real(Path.home())}/")
    return bool(re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", said))
