"""What is known of a run's process, as lines of JSON.

The bot writes the first line, which names the process, before the process is given its work. The process
appends the rest and sends the same lines to the bot, so a later bot can learn all that this one would have.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from runner.local.processes import Identity
from runner.models.meter import Meter
from runner.spec import RunResult
from runner.workspace.paths import make_private_folder, private, sync_file

_RESULT = TypeAdapter(RunResult)
TERMINATED_LINE = b'"terminated"\n'  # the last words of a process that got SIGTERM


def _line(**event: Any) -> bytes:
    return json.dumps(event).encode() + b"\n"


def tokens_line(tokens_in: int, tokens_out: int, cost: float | None) -> bytes:
    return _line(tokens=[tokens_in, tokens_out], cost=cost)


def result_line(result: RunResult) -> bytes:
    # The line break in front parts it from a line that a kill or a full disk tore.
    return b"\n" + _line(result=asdict(result))


def append(path: Path, line: bytes, *, durably: bool = False) -> None:
    """Never fails: the bot hears the line anyway, and only a crash would miss it."""
    with suppress(OSError), open(path, "ab", buffering=0, opener=private) as file:
        file.write(line)
        if durably:
            sync_file(file)


@dataclass(slots=True)
class Record:
    run_id: str
    process: Identity
    spent: Meter = field(default_factory=Meter)
    result: RunResult | None = None

    def begin(self, path: Path, durably: bool) -> None:
        """A run with no record is taken never to have begun. `durably` keeps that true through a power cut."""
        make_private_folder(path.parent)
        with open(path, "wb", opener=private) as file:
            file.write(_line(run=self.run_id, process=asdict(self.process)))
            if durably:
                sync_file(file)

    def take(self, line: bytes) -> None:
        with suppress(ValueError):  # a torn line
            match json.loads(line):
                case {"tokens": [tokens_in, tokens_out]} as event:
                    self.spent.add(tokens_in, tokens_out, event.get("cost"))
                case {"result": result}:
                    self.result = _RESULT.validate_python(result)

    @classmethod
    def read(cls, path: Path, run_id: str) -> "Record | None":
        """None if that run never had a process."""
        try:
            first, *rest = path.read_bytes().splitlines()
            head = json.loads(first)
        except (FileNotFoundError, ValueError):
            return None
        if head["run"] != run_id:
            return None
        record = cls(run_id, Identity(**head["process"]))
        for line in rest:
            record.take(line)
        return record
