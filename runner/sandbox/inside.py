"""Reaching into a sandbox: its command waits until we hold its folders in memory, which then outlast it."""

import asyncio
import json
import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from runner.run import Failure

# Only a sandbox that is fully set up has this folder.
OWN_FOLDER = Path("/dev/.nightbell")
_LOOK_EVERY = 0.002
_REFUSALS = 500


def file_in_memory(stack: ExitStack, text: str) -> int:
    """A descriptor for bubblewrap to make a file from."""
    # Some builds of Python, such as conda-forge's, lack os.memfd_create.
    descriptor = stack.enter_context(tempfile.TemporaryFile(dir="/dev/shm")).fileno()  # noqa: SIM115
    os.pwrite(descriptor, text.encode(), 0)
    return descriptor


class Inside:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._news, news = os.pipe()
        gate, self._gate = os.pipe()
        os.set_blocking(self._news, False)
        for descriptor in (self._news, news, gate, self._gate):
            stack.callback(os.close, descriptor)
        self.words = ["--info-fd", str(news), "--block-fd", str(gate)]
        self.descriptors = [news, gate]
        self._root = Path()
        self._first: psutil.Process | None = None

    async def reach(self, exited: asyncio.Event) -> bool:
        """Waits for the sandbox to be set up. False if that failed."""
        news, refusals = b"", 0
        while not exited.is_set():
            with suppress(BlockingIOError):
                news += os.read(self._news, 4096)
            try:
                self._root = Path(f"/proc/{json.loads(news)['child-pid']}/root")
                self.path(OWN_FOLDER).stat()
                self._first = psutil.Process(int(self._root.parent.name))
                return True
            except PermissionError:
                if (refusals := refusals + 1) > _REFUSALS:
                    raise Failure(
                        f"the system does not let the bot read its sandbox at {self._root}"
                    ) from None
            except (ValueError, OSError, psutil.Error):
                pass
            await asyncio.sleep(_LOOK_EVERY)
        return False

    async def emptied(self) -> None:
        """Its first process is the last to go, a moment after the command."""
        with suppress(psutil.Error):
            while self._first and self._first.is_running() and self._first.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(_LOOK_EVERY)

    def path(self, path: Path) -> Path:
        """A path of the sandbox as seen from here, for as long as the sandbox lives."""
        return self._root / path.relative_to("/")

    def hold(self, folder: Path) -> int:
        descriptor = os.open(self.path(folder), os.O_RDONLY | os.O_DIRECTORY)
        self._stack.callback(os.close, descriptor)
        return descriptor

    def release(self) -> None:
        os.write(self._gate, b"\n")
