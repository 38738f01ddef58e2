"""The agent schedulers, set up for one model server. `fire` returns when a job was due, and its report ready."""

import asyncio
import json
import sqlite3
import time
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import psutil
import tomli_w

from benchmarks.peers.environments import program
from benchmarks.peers.model import CONTEXT_TOKENS, MODEL
from benchmarks.peers.openclaw import openclaw
from benchmarks.peers.processes import PATIENCE, Process, driver, started
from bot.cli.client import ask, is_running
from scheduler.store.database import DATABASE_FILE
from tests.support.bot_process import free_port
from tests.support.waiting import until

# Hermes would otherwise look for packages, a scanner and cloud credentials on the network.
HERMES_OFFLINE = {"HERMES_DISABLE_LAZY_INSTALLS": "1", "AWS_EC2_METADATA_DISABLED": "true"}
# Or it would give up while the real model reads its prompt.
NANOBOT_PATIENT = dict.fromkeys(
    ("NANOBOT_OPENAI_COMPAT_TIMEOUT_S", "NANOBOT_STREAM_IDLE_TIMEOUT_S"), str(PATIENCE)
)
HERMES_PATIENT = dict.fromkeys(
    ("HERMES_CRON_TIMEOUT", "HERMES_STREAM_READ_TIMEOUT", "HERMES_STREAM_STALE_TIMEOUT"), str(PATIENCE)
)


@dataclass
class Peer:
    process: Process

    async def fire(self, task, lead, *more):
        return await self.process.ask("fire", task, lead, *more)


@dataclass
class Nightbell:
    process: Process
    made: bool = False

    @property
    def data_dir(self):
        return self.process.home / "data"

    @property
    def database(self):
        return self.data_dir / DATABASE_FILE

    async def say(self, text):
        answer, data = await asyncio.to_thread(ask, self.data_dir, "say", text)
        assert "error" not in data, answer
        return data

    async def fire(self, task, lead):
        due = round(time.time() + lead, 3)
        instant = datetime.fromtimestamp(due, UTC).isoformat(timespec="milliseconds")
        await self.say(f"{'edit' if self.made else 'schedule'} job at {instant}: {task}")
        self.made = True
        await asyncio.sleep(due - time.time() + 0.1)
        return await self.at_rest(due)

    async def go_cold(self):
        """As it is some minutes after its last run: without a fork server."""
        for child in self.process.family[1:]:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        await until(lambda: len(self.process.family) == 1)

    async def at_rest(self, since):
        """Waits until a run has been made since then, and none is left. Gives the newest one's times."""
        sql = """SELECT due_at, finished_at, status, detail FROM runs WHERE created_at >= ?
            AND NOT EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL) ORDER BY seq DESC LIMIT 1"""
        with closing(sqlite3.connect(self.database)) as db:
            [(due, ready, status, reason)] = await until(
                lambda: db.execute(sql, [since]).fetchall(), PATIENCE
            )
        assert status == "ok", reason
        return due, ready


@asynccontextmanager
async def nightbell(home, model_url, *, executable=None, variables=None, **more):
    config = {
        "timezone": "UTC",
        "data_dir": str(home / "data"),
        "http": {"listen": f"127.0.0.1:{free_port()}"},
        "models": {"local": {"base_url": model_url, "model": MODEL}},
        **more,
    }
    path = home / "bot.toml"
    path.touch(mode=0o600)
    path.write_text(tomli_w.dumps(config))
    executable = executable or program("Nightbell", "nightbell")
    async with started(home, executable, "serve", NIGHTBELL_CONFIG=str(path), **variables or {}) as process:
        bot = Nightbell(process)
        await until(lambda: process.check_running() or asyncio.to_thread(is_running, bot.data_dir), PATIENCE)
        yield bot


@asynccontextmanager
async def nanobot(home, model_url, *, with_tools=False, **channels):
    """`with_tools` is for jobs whose tools are really called: they may read loopback, and write in `home`."""
    defaults = {"workspace": str(home / "workspace"), "model": MODEL, "provider": "custom"}
    config = {
        "agents": {"defaults": defaults | {"dream": {"enabled": False}}},
        "providers": {"custom": {"apiBase": model_url, "apiKey": "none"}},
        "gateway": {"host": "127.0.0.1", "port": free_port(), "heartbeat": {"enabled": False}},
        "channels": {"websocket": {"enabled": False}, **channels},
    }
    if with_tools:
        config["tools"] = {"ssrfWhitelist": ["127.0.0.1/32"], "web": {"fetch": {"useJinaReader": False}}}
    (home / "config.json").write_text(json.dumps(config))
    async with driver("nanobot", home, "gateway", confined=with_tools, **NANOBOT_PATIENT) as process:
        await process.ask("fill", 0, "")
        yield Peer(process)


@asynccontextmanager
async def hermes(home, model_url, *, with_tools=False):
    model = {"provider": "custom", "default": MODEL, "base_url": model_url, "api_key": "none"}
    config = {
        "model": model | {"context_length": CONTEXT_TOKENS},
        "security": {"tirith_enabled": False, "allow_private_urls": with_tools},
        "model_catalog": {"enabled": False},
    }
    (home / ".hermes").mkdir(exist_ok=True)
    (home / ".hermes/config.yaml").write_text(json.dumps(config))
    variables = HERMES_OFFLINE | (HERMES_PATIENT if with_tools else {})
    async with driver("Hermes", home, "agent", confined=with_tools, **variables) as process:
        yield Peer(process)


AGENTS = {"Nightbell": nightbell, "nanobot": nanobot, "Hermes": hermes, "OpenClaw": openclaw}
