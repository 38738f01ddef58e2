"""The real `nightbell serve`, in a process of its own, driven as a user would drive it."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w

from bot.cli.client import ask, is_running
from bot.cli.output import DONE, REFUSED
from tests.support.waiting import until

NIGHTBELL = str(Path(sys.executable).with_name("nightbell"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class BotProcess:
    command = (NIGHTBELL, "serve")

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.config_path = folder / "bot.toml"
        self.data_dir = folder / "data"
        self.environment = {}  # added to this process's own
        self._log_path = folder / "bot.log"
        self._process = None
        self._config = {}
        self.configure(timezone="UTC", data_dir=self.data_dir, http={"listen": f"127.0.0.1:{free_port()}"})

    def configure(self, **keys):
        """Adds to the config, table by table. None removes a key. It counts from the next start."""
        for key, value in json.loads(json.dumps(keys, default=str)).items():
            self._config[key] = self._config.get(key, {}) | value if isinstance(value, dict) else value
        self._config = {key: value for key, value in self._config.items() if value is not None}
        self.config_path.touch(mode=0o600)
        self.config_path.write_text(tomli_w.dumps(self._config))

    @property
    def url(self):
        return f"http://{self._config['http']['listen']}"

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    @property
    def log(self):
        return self._log_path.read_text() if self._log_path.exists() else ""

    def launch(self):
        with self._log_path.open("a") as log:
            self._process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._environment()
            )

    async def start(self):
        """Returns when it answers commands."""
        self.launch()
        await until(lambda: asyncio.to_thread(self._answers), timeout=120)

    async def stop(self):
        """Asks it to shut down, and returns its exit code."""
        return await self._end(signal.SIGTERM)

    async def kill(self):
        await self._end(signal.SIGKILL)

    async def cli(self, *arguments, input=""):
        command = [NIGHTBELL, *map(str, arguments)]
        return await asyncio.to_thread(
            subprocess.run, command, input=input, capture_output=True, text=True, env=self._environment()
        )

    async def say(self, text):
        """The answer as JSON. A refusal is {"error": ...}."""
        done = await self.cli("say", "--json", "-", input=text)
        assert done.returncode in (DONE, REFUSED) and done.stdout, done.stdout + done.stderr + self.log
        return json.loads(done.stdout)

    async def ask(self, text, verb="say"):
        """What must be accepted. It goes straight to the socket, which spares the program's start."""
        _, data = await asyncio.to_thread(ask, self.data_dir, verb, text)
        assert "error" not in data, (text[:200], data)
        return data

    async def finished_run(self, job, timeout=120):
        """The job's newest run, once that has ended."""

        async def ended():
            newest = (await self.ask(f"runs {job}"))["runs"][:1]
            return next((run for run in newest if run["status"] not in ("queued", "running")), None)

        return await until(ended, timeout)

    def _environment(self):
        return {**os.environ, "NIGHTBELL_CONFIG": str(self.config_path), **self.environment}

    def _answers(self):
        assert self.running, f"The bot ended while it started:\n{self.log}"
        return is_running(self.data_dir)

    async def _end(self, how):
        self._process.send_signal(how)
        await until(lambda: not self.running)
        return self._process.returncode


@pytest.fixture
async def bot_process(tmp_path):
    bot = BotProcess(tmp_path / "bot")
    yield bot
    try:
        if bot.running:
            await bot.stop()
    finally:
        if bot.running:
            await bot.kill()
        print(bot.log)  # shown if the test failed
