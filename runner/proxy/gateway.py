"""Carries one command's connections to the hosts of its job's `net`, and remembers those that it did not."""

import asyncio
import json
import re
import socket
import sys
from asyncio import StreamReader, StreamWriter
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from subprocess import PIPE

from yarl import URL

from runner.proxy import listeners
from runner.proxy.requests import read_request
from runner.proxy.routes import PROXY, Place, Routes
from runner.run import Failure, NeedsApproval, Run
from runner.web.access import Access
from runner.web.addresses import parse_url
from runner.web.client import connect
from runner.words import last_line

MAX_CONNECTIONS = 256
_PIECE_BYTES = 2**16
_LAST_WORDS_SECONDS = 15
_NAMED_IN_A_REFUSAL = 5
# How programs that do not ask the proxy say what they could not reach.
_UNREACHED = re.compile(
    r"(?:resolve host(?:name)?:?|host name|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|lookup|dial tcp"
    r"|connect to(?: host)?|for host) \"?(\w[\w.-]*\w)(?:\"? port |:)?(\d+)?"
)


class Gateway:
    def __init__(self, run: Run, hosts: tuple[str, ...]) -> None:
        self._name, self._hosts = run.spec.job_name, hosts
        self._access = Access.of_commands(hosts, run.config.fetch)
        self.routes = Routes(self._access.named)
        self._refused: dict[str, None] = {}
        self._failed: dict[URL | None, str] = {}
        self._seemed_up: set[URL] = set()  # the program connected to our side of these, and never got through
        self._connections: set[asyncio.Task[None]] = set()
        self._sending: set[asyncio.Event] = set()

    async def open(self, process: Path, stack: ExitStack) -> None:
        """Listens in the network of `process`, which is its folder under /proc, until the stack closes."""
        found = await _listen_in(process / "ns/net", [PROXY, *self.routes.direct], stack)
        for place, listener in found.items():
            accept = partial(self._accept, self.routes.direct.get(place))
            stack.callback((await asyncio.start_server(accept, sock=listener)).close)
        stack.callback(lambda: [task.cancel() for task in self._connections])

    async def drain(self) -> None:
        """A command may end as soon as it has written. What it wrote is still to go out."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WORDS_SECONDS):
                for sent in list(self._sending):
                    await sent.wait()

    def refusal(self, errors: str) -> str:
        """The hosts that the command went without, if it did."""
        for host, port in _UNREACHED.findall(errors[-4000:]) if not self._refused else ():
            with suppress(Failure):
                url = parse_url(f"https://{host}:{port or 443}")
                if ("." in host or port) and self._access.must_ask(url):
                    self._refuse(url)
        if not (hosts := list(self._refused)):
            return ""
        allowed = ",".join([*self._hosts, *hosts])
        return f"The sandbox may not reach {', '.join(hosts)}. To allow it: edit {self._name} net={allowed}"

    @property
    def illusion(self) -> str:
        """Why a host was not reached that the command may think it has, as `nc -z` would."""
        return next((self._failed[url] for url in self._seemed_up), "")

    def advice(self, output: str) -> str:
        """For a command that failed."""
        return self.refusal(output) or next(iter(self._failed.values()), "")

    def _refuse(self, url: URL) -> None:
        host = url.host_subcomponent or ""
        is_usual = url.port in (80, 443) and not any(each.startswith(f"{host}:") for each in self._hosts)
        if len(self._refused) < _NAMED_IN_A_REFUSAL:
            self._refused[host if is_usual else f"{host}:{url.port}"] = None

    def _accept(self, place: Place | None, reader: StreamReader, writer: StreamWriter) -> None:
        if len(self._connections) >= MAX_CONNECTIONS:
            self._failed[None] = f"The sandbox carries at most {MAX_CONNECTIONS} connections at once."
            writer.close()
            return
        sent = asyncio.Event()

        def ended(task: asyncio.Task[None]) -> None:
            writer.close()
            sent.set()
            self._sending.discard(sent)
            self._connections.discard(task)

        task = asyncio.create_task(self._carry(place, reader, writer, sent))
        self._sending.add(sent)
        self._connections.add(task)
        task.add_done_callback(ended)

    async def _carry(
        self, place: Place | None, reader: StreamReader, writer: StreamWriter, sent: asyncio.Event
    ) -> None:
        first: bytes | None = b""
        try:
            if place:
                url = URL.build(scheme="http", host=place[0], port=place[1])
            else:
                url, first = read_request(await reader.readuntil(b"\r\n\r\n"))
        except Failure as failure:
            self._failed[None] = str(failure)
            return
        except (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            return
        far = await self._reach(url, direct=bool(place))
        # Only a tunnel is answered. To a plain request, an answer of ours would pass for the site's.
        if first is None:
            status = (
                b"200 OK" if far else b"403 Forbidden" if self._access.must_ask(url) else b"502 Bad Gateway"
            )
            writer.write(b"HTTP/1.1 %s\r\n\r\n" % status)
        if not far:
            return
        far_reader, far_writer = far
        far_writer.write(first or b"")
        answering = asyncio.create_task(_copy(far_reader, writer))
        try:
            await _copy(reader, far_writer)
            sent.set()
            await answering
        finally:
            answering.cancel()
            far_writer.close()

    async def _reach(self, url: URL, *, direct: bool) -> tuple[StreamReader, StreamWriter] | None:
        try:
            far = await connect(url, self._access)
        except NeedsApproval:
            self._refuse(url)
        except Failure as failure:
            self._failed[url] = str(failure)
            self._seemed_up |= {url} if direct else set()
        else:
            self._failed.pop(url, None)
            self._seemed_up.discard(url)
            return far
        return None


async def _copy(reader: StreamReader, writer: StreamWriter) -> None:
    writer.transport.set_write_buffer_limits(0)  # so that nothing is left with us when this returns
    try:
        while piece := await reader.read(_PIECE_BYTES):
            writer.write(piece)
            await writer.drain()
        writer.write_eof()
    except (OSError, RuntimeError):  # either side has gone
        writer.close()


async def _listen_in(namespace: Path, places: list[Place], stack: ExitStack) -> dict[Place, socket.socket]:
    ours, theirs = socket.socketpair()
    with ours, theirs:
        words = [listeners.__file__, str(namespace), str(theirs.fileno()), json.dumps(places)]
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-I", "-S", *words, pass_fds=[theirs.fileno()], stderr=PIPE
        )
        _, said = await process.communicate()
        found = {}
        if not process.returncode:
            numbers, descriptors, *_ = socket.recv_fds(ours, 4096, len(places), socket.MSG_CMSG_CLOEXEC)
            for number, descriptor in zip(json.loads(numbers), descriptors, strict=True):
                found[places[number]] = stack.enter_context(socket.socket(fileno=descriptor))
    if PROXY not in found:
        cause = last_line(said.decode(errors="replace")) or "it cannot listen"
        raise Failure(
            f"this machine does not let the bot open single hosts to a sandbox ({cause}). Use net=on"
        )
    return found
