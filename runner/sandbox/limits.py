"""Runs one program to its end, or to a limit of output, processes, memory or disk."""

import asyncio
import os
import shutil
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import psutil

from runner.config import Sandbox
from runner.local.processes import descendants

MAX_OUTPUT_BYTES = 16 * 2**20
SPARE_DISK_BYTES = 500 * 2**20
USUAL_UMASK = 0o022
_LOOK_EVERY = 0.2
# How long a background process may keep the pipes open after the command itself has ended.
_DRAIN_SECONDS = 0.5


class Execution(asyncio.SubprocessProtocol):
    def __init__(
        self, stdin: bytes, on_output: Callable[[bytes], None] | None, *, spares_disk: bool = False
    ) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exit_code = 0
        self.exceeded = ""  # the limit for which it was killed
        self._stdin, self._on_output = stdin, on_output
        self._exited, self._drained = asyncio.Event(), asyncio.Event()
        self._pid = 0
        self._spares_disk = spares_disk

    async def run(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        descriptors: Sequence[int],
        limits: Sandbox | None,
        on_start: Callable[[asyncio.Event], Awaitable[None]] | None = None,
    ) -> None:
        """`on_start` is given an event that is set when the program has exited."""
        disk = _Disk(folder) if self._spares_disk else None
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: self,
            *words,
            stdin=PIPE if self._stdin else DEVNULL,
            cwd=folder,
            env=environment,
            pass_fds=descriptors,
            start_new_session=True,
            umask=USUAL_UMASK,
        )
        try:
            if isinstance(pipe := transport.get_pipe_transport(0), asyncio.WriteTransport):
                pipe.write(self._stdin)
                pipe.write_eof()
            if on_start:
                await on_start(self._exited)
            while not await _within(_LOOK_EVERY, self._exited):
                if limits:
                    self._enforce(limits, disk)
            await _within(_DRAIN_SECONDS, self._drained)
        finally:
            self._kill()
            await self._exited.wait()
            transport.close()
        code = transport.get_returncode() or 0
        self.exit_code = code if code >= 0 else 128 - code  # a signal, as shells give it

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._pid = transport.get_extra_info("subprocess").pid

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        room = MAX_OUTPUT_BYTES - len(self.stdout) - len(self.stderr)
        if kept := data[:room]:
            (self.stdout if fd == 1 else self.stderr).extend(kept)
            if self._on_output:
                self._on_output(kept)
        if len(data) > room:
            self._stop(f"it printed more than {MAX_OUTPUT_BYTES >> 20} MB. Send its output to a file")

    def process_exited(self) -> None:
        self._exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()

    def _enforce(self, limits: Sandbox, disk: "_Disk | None") -> None:
        """Counts the whole tree, which the kernel's limits do not; nor do those bind root."""
        tree = descendants(self._pid)
        if len(tree) > limits.max_processes:
            self._stop(f"it had over {limits.max_processes} processes. Raise max_processes under [sandbox]")
        elif sum(map(_own_memory, [self._pid, *(each.pid for each in tree)])) > limits.max_memory_mb * 2**20:
            self._stop(
                f"it used over {limits.max_memory_mb} MB of memory. Raise max_memory_mb under [sandbox]"
            )
        elif disk and disk.is_filled_by([self._pid, *(each.pid for each in tree)]):
            self._stop("it was about to fill the workspace's disk. Free some space there")

    def _stop(self, why: str) -> None:
        self.exceeded = self.exceeded or why
        self._kill()

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)


class _Disk:
    def __init__(self, folder: Path) -> None:
        self._folder, self._had = folder, _free(folder)

    def is_filled_by(self, pids: list[int]) -> bool:
        """A disk that something else fills, or that was nearly full before, is no fault of the command."""
        free = _free(self._folder)
        taken = self._had - free
        return free < SPARE_DISK_BYTES and taken > free and sum(map(_written, pids)) > taken / 2


def _free(folder: Path) -> int:
    try:
        return shutil.disk_usage(folder).free
    except OSError:
        return 0


def _written(pid: int) -> int:
    """With what its ended children wrote."""
    try:
        return int(psutil.Process(pid).io_counters().write_chars)
    except (psutil.Error, AttributeError):  # macOS does not say
        return 0


def _own_memory(pid: int) -> int:
    """Leaves out mapped files, which every process of a program would count again."""
    try:
        memory = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return int(memory.rss - getattr(memory, "shared", 0))


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
