"""The bot's side of the fork servers: one for each kind of run, alive only while it is of use."""

import asyncio
import os
import pickle
import socket
import struct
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
# For a process: whether its run is not yet due, and its route's place in the config, from 1.
ASKING = struct.Struct("=?H")
_START_SECONDS = 120
_ATTEMPTS = 3
_LONGEST_LINE = 256 * 2**20
_ENVIRONMENT = {
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "PYDANTIC_DISABLE_PLUGINS": "1",  # looking for them reads every installed package's metadata
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # macOS would abort a forked child that looks up a proxy
}


@dataclass(frozen=True, slots=True)
class Child:
    """A fresh process that waits for its order, and exits if `writer` closes first."""

    identity: Identity
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


def _dismiss(spare: "asyncio.Task[Child | None]") -> None:
    if not spare.cancelled() and not spare.exception() and (child := spare.result()):
        child.writer.close()


class _Server:
    def __init__(self, kind: Kind, config: RunnerConfig) -> None:
        self._control, theirs = socket.socketpair()
        self._control.setblocking(False)
        self._spare: asyncio.Task[Child | None] | None = None
        self._routes: set[int] = set()  # those that it has been asked to get ready for
        self._spare_routes: set[int] = set()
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
        if self._spare:
            self._spare.cancel()
        self._drop_spare()

    def _drop_spare(self) -> None:
        if spare := self._spare:
            self._spare = None
            spare.add_done_callback(_dismiss)

    def fork_ahead(self, route: int) -> None:
        if not self._spare or route not in self._spare_routes:
            self._drop_spare()
            self._routes.add(route)
            self._spare_routes = set(self._routes)
            self._spare = asyncio.create_task(self._fork(route, ahead=True))

    async def child(self, route: int) -> Child | None:
        """None if the server or the child died."""
        if (spare := self._spare) and route in self._spare_routes:
            self._spare = None
            if child := await spare:
                if child.identity.alive:
                    return child
                child.writer.close()
        self._routes.add(route)
        return await self._fork(route, ahead=False)

    async def _fork(self, route: int, *, ahead: bool) -> Child | None:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_connection(sock=ours, limit=_LONGEST_LINE)
            child = None
            try:
                await self._hand_over(theirs, ASKING.pack(ahead, route))
                theirs.close()
                if (pid := await reader.readline()) and (identity := Identity.of(int(pid))):
                    child = Child(identity, reader, writer)
            except OSError:
                return None
            finally:
                if not child:
                    writer.close()
        return child

    async def _hand_over(self, channel: socket.socket, asking: bytes) -> None:
        while True:
            with suppress(BlockingIOError):  # hundreds of runs wait already
                socket.send_fds(self._control, [asking], [channel.fileno()])
                return
            await asyncio.sleep(0.01)


class Launcher:
    def __init__(self, kind: Kind, config: RunnerConfig) -> None:
        self._kind, self._config = kind, config
        self._server: _Server | None = None
        self._lives: set[asyncio.Task[None]] = set()
        self._users = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    def prepare(self, model: str | None) -> None:
        with self.in_use(), suppress(OSError):  # the run itself will report it
            self._started().fork_ahead(self._place(model))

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

    async def fork(self, model: str | None) -> Child:
        with suppress(TimeoutError):
            for _ in range(_ATTEMPTS):
                server = self._started()
                try:
                    child = await asyncio.wait_for(server.child(self._place(model)), _START_SECONDS)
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

    def _place(self, model: str | None) -> int:
        name, routes = self._config.route_name(model), list(self._config.models)
        return routes.index(name) + 1 if self._kind.traits.uses_model and name in routes else 0

    def _started(self) -> _Server:
        if not self._server or self._server.retired:
            self._server = _Server(self._kind, self._config)
            self._lives.add(self._server.life)
            self._server.life.add_done_callback(self._lives.discard)
        return self._server
