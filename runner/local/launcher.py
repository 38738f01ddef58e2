"""The bot's side of the fork servers: one for each kind of run, alive only while it is of use."""

import asyncio
import os
import pickle
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE

from runner.config import RunnerConfig
from runner.kinds.traits import Kind
from runner.local.processes import Identity
from runner.run import Failure

IDLE_SECONDS = 180.0
NOW, AHEAD = b"n", b"a"  # when the process that is asked for will get its run
_START_SECONDS = 120
_ATTEMPTS = 3
_LONGEST_LINE = 256 * 2**20
_ENVIRONMENT = {
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # macOS would abort a forked child that looks up a proxy
}


@dataclass(frozen=True, slots=True)
class Child:
    """A fresh process that waits for its order, and exits if `writer` closes first."""

    identity: Identity
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class _Server:
    def __init__(self, kind: Kind, config: RunnerConfig) -> None:
        self._control, theirs = socket.socketpair()
        self._control.setblocking(False)
        self._spare: asyncio.Task[Child | None] | None = None
        self.life = asyncio.create_task(self._live(kind, config, theirs))
        self.life.add_done_callback(lambda _: theirs.close())
        self.life.add_done_callback(lambda _: self.retire())

    async def _live(self, kind: Kind, config: RunnerConfig, theirs: socket.socket) -> None:
        with suppress(OSError):  # whoever waits for a child sees its channel close
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-m", "runner.local.fork_server", kind, str(theirs.fileno())),
                str(os.getpid()),
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,
            )
            theirs.close()
            try:
                await process.communicate(pickle.dumps(config))
            finally:
                if process.returncode is None:
                    process.kill()
                    await process.wait()

    @property
    def retired(self) -> bool:
        return self._control.fileno() < 0

    def retire(self) -> None:
        """It forks what it has been asked for, then exits."""
        self._control.close()
        if spare := self._spare:
            self._spare = None
            spare.cancel()
            if spare.done() and not spare.cancelled() and not spare.exception() and (child := spare.result()):
                child.writer.close()

    def fork_ahead(self) -> None:
        self._spare = self._spare or asyncio.create_task(self._fork(AHEAD))

    async def child(self) -> Child | None:
        """None if the server or the child died."""
        spare, self._spare = self._spare, None
        if spare and (child := await spare):
            if child.identity.alive:
                return child
            child.writer.close()
        return await self._fork(NOW)

    async def _fork(self, when: bytes) -> Child | None:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_connection(sock=ours, limit=_LONGEST_LINE)
            child = None
            try:
                await self._hand_over(theirs, when)
                theirs.close()
                if (pid := await reader.readline()) and (identity := Identity.of(int(pid))):
                    child = Child(identity, reader, writer)
            except OSError:
                return None
            finally:
                if not child:
                    writer.close()
        return child

    async def _hand_over(self, channel: socket.socket, when: bytes) -> None:
        while True:
            with suppress(BlockingIOError):  # hundreds of runs wait already
                socket.send_fds(self._control, [when], [channel.fileno()])
                return
            await asyncio.sleep(0.01)


class Launcher:
    def __init__(self, kind: Kind, config: RunnerConfig) -> None:
        self._kind, self._config = kind, config
        self._server: _Server | None = None
        self._lives: set[asyncio.Task[None]] = set()
        self._users = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    def prepare(self) -> None:
        with self.in_use(), suppress(OSError):  # the run itself will report it
            self._started().fork_ahead()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """The server stays while its children run, since it is what reaps them."""
        self._users += 1
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            yield
        finally:
            self._users -= 1
            if self._server and not self._users:
                self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._server.retire)

    async def fork(self) -> Child:
        with suppress(TimeoutError):
            for _ in range(_ATTEMPTS):
                server = self._started()
                try:
                    child = await asyncio.wait_for(server.child(), _START_SECONDS)
                except TimeoutError:
                    server.life.cancel()
                    raise
                if child:
                    return child
                server.retire()
        raise Failure("its process could not be started. To find out why: nightbell doctor")

    async def close(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        for life in self._lives:
            life.cancel()
        await asyncio.gather(*self._lives, return_exceptions=True)

    def _started(self) -> _Server:
        if not self._server or self._server.retired:
            self._server = _Server(self._kind, self._config)
            self._lives.add(self._server.life)
            self._server.life.add_done_callback(self._lives.discard)
        return self._server
