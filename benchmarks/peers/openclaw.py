"""OpenClaw's gateway, driven through the admin API that comes with it."""

import asyncio
import json
import os
import re
import secrets
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import aiohttp

from benchmarks.peers.environments import CACHE, program
from benchmarks.peers.model import CONTEXT_TOKENS, MODEL
from benchmarks.peers.processes import PATIENCE, Process, started
from tests.support.bot_process import free_port
from tests.support.waiting import until

DAY_MS = 86_400_000
SHORTEST_LEAD = 0.5
POLL_SECONDS = 0.5  # it answers on the thread that runs the job


@dataclass
class OpenClaw:
    process: Process
    http: aiohttp.ClientSession
    job: str = ""

    async def call(self, method, **params):
        async with self.http.post("/api/v1/admin/rpc", json={"method": method, "params": params}) as response:
            if not response.ok and (wait := re.search(r'"retryAfterMs":(\d+)', await response.text())):
                await asyncio.sleep(int(wait[1]) / 1000)
                return None  # it takes only so many changes a minute
            assert response.ok, await response.text()
            return (await response.json())["payload"]

    async def is_up(self):
        self.process.check_running()
        try:
            return await self.call("cron.status")
        except (aiohttp.ClientError, AssertionError):
            await asyncio.sleep(POLL_SECONDS)
            return False

    async def add(self, task):
        """Each run in a session of its own, so that no history lengthens its prompt."""
        made = await self.call(
            "cron.add",
            name="job",
            schedule={"kind": "every", "everyMs": DAY_MS},
            sessionTarget="isolated",
            wakeMode="now",
            payload={"kind": "agentTurn", "message": task},
            delivery={"mode": "none"},
        )
        return made["id"]

    async def fire(self, task, lead):
        self.job = self.job or await self.add(task)
        due = await until(lambda: self._aim(task, max(lead, SHORTEST_LEAD)), PATIENCE)
        await asyncio.sleep(due - time.time())

        async def ended():
            await asyncio.sleep(POLL_SECONDS)
            state = (await self.call("cron.get", id=self.job))["state"]
            return state.get("lastRunAtMs", 0) >= round(due * 1000) and state

        state = await until(ended, PATIENCE)
        assert state["lastRunStatus"] == "ok", state
        return due, (state["lastRunAtMs"] + state["lastDurationMs"]) / 1000

    async def _aim(self, task, lead):
        due = round(time.time() + lead, 3)
        instant = datetime.fromtimestamp(due, UTC).isoformat(timespec="milliseconds")
        patch = {
            "schedule": {"kind": "at", "at": instant},
            "payload": {"kind": "agentTurn", "message": task},
            "enabled": True,
            "deleteAfterRun": False,
        }
        return await self.call("cron.update", id=self.job, patch=patch) and due


@asynccontextmanager
async def openclaw(home, model_url):
    port, token = free_port(), secrets.token_hex()
    model = {"id": MODEL, "name": MODEL, "contextWindow": CONTEXT_TOKENS, "maxTokens": 4096}
    provider = {"baseUrl": model_url, "apiKey": "none", "api": "openai-completions", "models": [model]}
    config = {
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": port,
            "auth": {"mode": "token", "token": token},
        },
        "agents": {"defaults": {"model": {"primary": f"local/{MODEL}"}, "heartbeat": {"every": "0m"}}},
        "models": {
            "providers": {"local": provider | {"timeoutSeconds": PATIENCE}},
            "catalogRefresh": {"enabled": False},
        },
        "plugins": {"entries": {"admin-http-rpc": {"enabled": True}}},
        "update": {"checkOnStart": False},
    }
    (home / ".openclaw").mkdir()
    (home / ".openclaw/openclaw.json").write_text(json.dumps(config))
    variables = {
        "PATH": f"{CACHE / 'OpenClaw/bin'}{os.pathsep}{os.defpath}",
        "OPENCLAW_DISABLE_BONJOUR": "1",
        "OPENCLAW_NO_AUTO_UPDATE": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    headers, timeout = {"Authorization": f"Bearer {token}"}, aiohttp.ClientTimeout(PATIENCE)
    async with (
        started(home, program("OpenClaw", "openclaw"), "gateway", "run", **variables) as process,
        aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers=headers, timeout=timeout) as http,
    ):
        peer = OpenClaw(process, http)
        await until(peer.is_up, PATIENCE)
        yield peer
