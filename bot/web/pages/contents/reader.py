"""Prepares a run's contents without holding up the tick.

Markdown, highlighting and comparing are pure Python: in a thread they would fight the event loop for the
interpreter, and could not be stopped. So all but the lightest go to a process that lives while pages are read.
"""

import asyncio
import json
import logging
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path

from bot.web.pages.contents.layout import Contents, Sources, contents

TIME_LIMIT = 3.0  # seconds of processor time
IDLE_LIFE = 300
_PATIENCE = 15  # with the wait for other pages, and for the process to start
_ANSWER_BYTES = 2**26
_LIGHT_CHARS = 6_000
_LIGHT_MARKS = 300
_LIGHT_CELLS = 2_000
_LIGHT_JOURNAL_BYTES = 200_000
_MARK = re.compile(r"[\[\]*_~`<>&|@:\\\n]")
_CODE_IN_A_LANGUAGE = re.compile(r"(```|~~~)[^\n\w]*\w")

log = logging.getLogger(__name__)


class Reader:
    def __init__(self) -> None:
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._retiring: asyncio.TimerHandle | None = None

    async def read(self, sources: Sources) -> Contents | None:
        """None if they are damaged, or take longer than TIME_LIMIT."""
        try:
            if light := await asyncio.to_thread(_read_if_light, sources):
                return light
            async with asyncio.timeout(_PATIENCE), self._turn:
                return await self._ask(sources)
        except (OSError, ValueError, LookupError) as error:
            log.warning("run %s is shown as plain text: %s", sources["run_id"], type(error).__name__)
            return None

    async def close(self) -> None:
        if process := self._process:
            self._retire()
            await process.wait()

    async def _ask(self, sources: Sources) -> Contents:
        if self._retiring:
            self._retiring.cancel()
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-m", "bot.web.pages.contents.reader_process", str(TIME_LIMIT)),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                limit=_ANSWER_BYTES,
            )
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(json.dumps(sources).encode() + b"\n")
            answer: Contents = json.loads(await self._process.stdout.readline())
        except BaseException:
            await self.close()  # or the next page would get this one's answer
            raise
        self._retiring = asyncio.get_running_loop().call_later(IDLE_LIFE, self._retire)
        return answer

    def _retire(self) -> None:
        if self._retiring:
            self._retiring.cancel()
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
        self._process = None


def _read_if_light(sources: Sources) -> Contents | None:
    """Most reports take less time than starting a process does."""
    report, journal = sources["report"], sources["journal"] and Path(sources["journal"])
    light = (
        len(report) <= _LIGHT_CHARS
        and len(sources["previous"] or "") <= _LIGHT_CHARS
        and len(_MARK.findall(report)) <= _LIGHT_MARKS
        and report.count("|") * report.count("\n") <= _LIGHT_CELLS
        and not _CODE_IN_A_LANGUAGE.search(report)
        and (not journal or not journal.exists() or journal.stat().st_size <= _LIGHT_JOURNAL_BYTES)
    )
    return contents(sources) if light else None
