"""A real Temporal server, and real `nightbell worker` processes."""

import asyncio
import json
import math
import secrets
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from types import SimpleNamespace

import pytest
import tomli_w
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from tests.support.bot_process import NIGHTBELL, free_port
from tests.support.programs import require
from tests.support.waiting import until

# Leaves one line for each time that it begins, and goes on once the test has made the file `gate`.
GATED = "echo once >>trace; until [ -e gate ]; do sleep 0.1; done; echo through"


class TemporalServer:
    """Keeps its port and its database when it is started again."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.database, self.port = folder / "temporal.db", free_port()
        self._log = folder / "temporal.log"
        self._key = secrets.token_hex(32)
        self._process = None

    def table(self, **keys):
        """A config's [temporal] table."""
        generous = {"patience_seconds": 60}  # a loaded machine is no fault
        return {"address": f"127.0.0.1:{self.port}", "payload_key": self._key, **generous, **keys}

    async def start(self):
        options = ["--headless", "--ip=127.0.0.1", f"--port={self.port}", f"--db-filename={self.database}"]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [require("temporal"), "server", "start-dev", *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        await until(self._answers, timeout=120)

    async def client(self):
        from temporalio.client import Client

        return await Client.connect(f"127.0.0.1:{self.port}")

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, self._log.read_text()
        with socket.socket() as probe:
            return "Metrics:" in self._log.read_text() and probe.connect_ex(("127.0.0.1", self.port)) == 0


class WorkerProcess:
    def __init__(self, folder, pool, slots, config):
        folder.mkdir(parents=True)
        self.data_dir, self._log = folder / "data", folder / "worker.log"
        path = self.config_path = folder / "bot.toml"
        path.write_text(
            tomli_w.dumps(json.loads(json.dumps({"data_dir": self.data_dir, **config}, default=str)))
        )
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [NIGHTBELL, "worker", "--pool", pool, "--slots", str(slots), "--config", path],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return self._log.read_text()

    @property
    def runs(self):
        return self.log.count("started run=")

    async def ready(self):
        def says_so():
            assert self._process.poll() is None, self.log
            return "ready pool=" in self.log

        await until(says_so, timeout=120)
        return self

    def reload(self):
        self._process.send_signal(signal.SIGHUP)

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def kill(self):
        self._process.kill()
        self._process.wait()

    async def stop(self):
        self._process.terminate()
        await until(lambda: self._process.poll() is not None)
        return self._process.returncode


class Pool:
    """Has a name that no other test uses."""

    def __init__(self, folder, server):
        self.name, self.server, self.workers = f"p{secrets.token_hex(4)}", server, []
        self._folder = folder

    def spawn(self, *, slots=4, temporal=None, **config):
        folder, table = self._folder / f"worker{len(self.workers)}", self.server.table(**temporal or {})
        self.workers.append(WorkerProcess(folder, self.name, slots, {"temporal": table, **config}))
        return self.workers[-1]

    async def add(self, count=1, **config):
        """Starts workers, and returns the last once all are ready."""
        return [await worker.ready() for worker in [self.spawn(**config) for _ in range(count)]][-1]

    async def busy_worker(self):
        return await until(lambda: next((worker for worker in self.workers if worker.runs), None))

    def close(self):
        for worker in self.workers:
            worker.kill()


@asynccontextmanager
async def relay(port, tls=None, bytes_a_second=math.inf):
    """A way to the server that a test can cut, by setting `.cut`. With `tls`, it speaks that in front."""

    way = SimpleNamespace(cut=False, greetings=[])  # the first bytes of each connection

    async def pipe(reader, writer):
        try:
            while (data := await reader.read(2**16)) and not way.cut:
                writer.write(data)
                await asyncio.sleep(len(data) / bytes_a_second)
        except OSError:
            pass
        finally:
            writer.close()

    async def connect(reader, writer):
        behind_reader, behind_writer = await asyncio.open_connection("127.0.0.1", port)
        way.greetings.append(await reader.read(2))
        behind_writer.write(way.greetings[-1])
        await asyncio.gather(pipe(reader, behind_writer), pipe(behind_reader, writer))

    server = await asyncio.start_server(connect, "127.0.0.1", 0, ssl=tls)
    way.port = server.sockets[0].getsockname()[1]
    try:
        yield way
    finally:
        way.cut = True
        server.close()


@asynccontextmanager
async def doorkeeper(status, tls):
    """Refuses every call, as a server with a login refuses a wrong key. `.heard` has each call's headers."""
    door = SimpleNamespace(heard=[])
    refusal = [(":status", "200"), ("content-type", "application/grpc"), ("grpc-status", str(status))]

    async def refuse(reader, writer):
        http = H2Connection(H2Configuration(client_side=False, header_encoding="utf-8"))
        http.initiate_connection()
        with closing(writer), suppress(OSError):
            while data := await reader.read(2**16):
                for event in http.receive_data(data):
                    if isinstance(event, RequestReceived):
                        door.heard.append(dict(event.headers))
                        http.send_headers(event.stream_id, refusal, end_stream=True)
                writer.write(http.data_to_send())

    with closing(await asyncio.start_server(refuse, "127.0.0.1", 0, ssl=tls)) as server:
        door.address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield door


@contextmanager
def _shown(pool):
    with closing(pool):
        yield pool
    print(*(worker.log for worker in pool.workers), sep="\n")  # shown if the test failed


@pytest.fixture(scope="session")
def temporal_server(tmp_path_factory):
    """Shared. A test that kills the server has `own_pool`."""
    server = TemporalServer(tmp_path_factory.mktemp("temporal"))
    try:
        # On a loop of its own, and so in a thread: a test's loop may be running.
        with ThreadPoolExecutor() as threads:
            threads.submit(asyncio.run, server.start()).result()
        yield server
    finally:
        server.kill()


@pytest.fixture
def pool(tmp_path, temporal_server):
    with _shown(Pool(tmp_path, temporal_server)) as pool:
        yield pool


@pytest.fixture
async def own_pool(tmp_path):
    server = TemporalServer(tmp_path / "temporal")
    try:
        await server.start()
        with _shown(Pool(tmp_path, server)) as pool:
            yield pool
    finally:
        server.kill()
