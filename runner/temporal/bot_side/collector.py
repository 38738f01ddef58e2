"""Copies a remote run's log to the bot's disk. It may start again from the top at any time."""

import asyncio
import logging
from dataclasses import replace
from pathlib import Path

from runner import sent_files
from runner.reports import conclude
from runner.run import Ending
from runner.spec import Outcome, RunResult, RunSpec
from runner.temporal.messages import (
    Ended,
    EndedPiece,
    FilePiece,
    GivenUp,
    Grown,
    Message,
    Taken,
    pack,
    unpack,
)
from runner.temporal.slots import Slots
from runner.unfinished import left_behind
from runner.workspace.paths import JobFiles, make_private_folder, sync_file, write_durably

log = logging.getLogger(__name__)
_FULL_DISK_SECONDS = 5


class Collector:
    def __init__(self, slots: Slots, spec: RunSpec, files: JobFiles) -> None:
        self._slots, self._spec, self._data_dir = slots, spec, files.data_dir
        self._journal, self._report = files.journal(spec.fire_id), files.report(spec.run_id)
        self.grown = Grown(0, 0, 0)
        self._pieces: list[bytes] = []  # of a file, or of the ending
        self.count = 0
        self.taken: Taken | None = None
        self.result: RunResult | None = None

    async def catch_up(self) -> None:
        while not self.result and (entry := await self._slots.get(self.count)):
            try:
                await asyncio.to_thread(self._take, *unpack(entry))
            except OSError as error:  # Temporal keeps it until there is room
                log.error("a remote run's files cannot be saved: %s", error.strerror)
                await asyncio.sleep(_FULL_DISK_SECONDS)
            else:
                self.count += 1

    async def give_up(self, outcome: Outcome, reason: str) -> None:
        """Ends the log, unless the worker has added to it since the last look."""
        await self._slots.put(self.count, pack(GivenUp(outcome, reason)))
        await self.catch_up()

    def _take(self, message: Message, body: bytes) -> None:
        match message:
            case Taken():
                self.taken = message
            case Grown():
                _write_at(self._journal, message.offset, body)
                self.grown = message
            case FilePiece(last=False) | EndedPiece(last=False):
                self._pieces.append(body)
            case FilePiece():
                folder = sent_files.folder_of(self._spec, self._data_dir)
                write_durably(folder / sent_files.plain_name(message.name), b"".join([*self._pieces, body]))
                self._pieces = []
            case EndedPiece():
                ended, report = unpack(b"".join([*self._pieces, body]))
                assert isinstance(ended, Ended)
                if report:
                    write_durably(self._report, report)
                self.result = sent_files.with_files(ended.result, self._spec, self._data_dir)
            case GivenUp():
                report_so_far = left_behind(self._spec, self._journal) if self.taken else ""
                ending = Ending(outcome=message.outcome, reason=message.reason, report=report_so_far)
                self.result = replace(
                    conclude(ending, self._report, str),  # the worker has masked the journal
                    outcome=message.outcome,
                    tokens_in=self.grown.tokens_in,
                    tokens_out=self.grown.tokens_out,
                    priced_tokens=self.grown.priced_tokens,
                    cost=self.grown.cost,
                )


def _write_at(path: Path, offset: int, data: bytes) -> None:
    make_private_folder(path.parent)
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)
        sync_file(file)
