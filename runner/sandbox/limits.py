"""Runs one program to its end, or to a limit of output, processes or memory."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import psutil

from runner.config import Sandbox
from runner.local.processes import descendants

MAX_OUTPUT_BYTES = 16 * 2**20
USUAL_UMASK = 0o022
_LOOK_EVERY = 0.2
# How long a background process may keep the pipes open after the command itself has ended.
_DRAIN_SECONDS = 0.5


class Execution(asyncio.SubprocessProtocol):
    def __init__(self, stdin: bytes, on_output: Callable[[bytes], None] | None) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exit_code = 0
        self.exceeded = ""  # the limit for which it was killed
        self._stdin, self._on_output = stdin, on_output
        self._exited, self._drained = asyncio.Event(), asyncio.Event()
        self._pid = 0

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
                    self._enforce(limits)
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

    def _enforce(self, limits: Sandbox) -> None:
        """Counts the whole tree, which the kernel's limits do not; nor do those bind root."""
        tree = descendants(self._pid)
        if len(tree) > limits.max_processes:
            self._stop(f"it had over {limits.max_processes} processes. Raise max_processes under [sandbox]")
        elif sum(map(_own_memory, [self._pid, *(each.pid for each in tree)])) > limits.max_memory_mb * 2**20:
            self._stop(
                f"it used over {limits.max_memory_mb} MB of memory. Raise max_memory_mb under [sandbox]"
            )

    def _stop(self, why: str) -> None:
        self.exceeded = self.exceeded or why
        self._kill()

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)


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
