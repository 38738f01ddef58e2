"""The real listener over a `world`, as a program and a forge reach it."""

import hmac
import json
import uuid
from dataclasses import dataclass, replace

import aiohttp
import pytest

from bot.config.schema import Config
from bot.web.api.tokens import manage_tokens
from bot.web.server import listening
from runner.config import RunnerConfig
from tests.support.bot_process import free_port


@dataclass
class Answer:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    def __getitem__(self, key):
        return self.json[key]

    @property
    def message(self):
        return self["error"]["message"]


def signature(secret, body):
    return hmac.new(secret.encode(), body, "sha256").hexdigest()


def issue_opened(number=7, title="It crashes", body="On every start.", repo="acme/app", action="opened"):
    """The parts of GitHub's `issues` payload that a job might read."""
    user = {"login": "reporter", "id": 1, "type": "User"}
    issue = {"id": 900 + number, "number": number, "title": title, "body": body, "user": user, "labels": []}
    repository = {"id": 2, "name": repo.partition("/")[2], "full_name": repo, "private": False}
    return {"action": action, "issue": issue, "repository": repository, "sender": user}


async def send(method, url, **arguments):
    async with aiohttp.request(method, url, **arguments) as response:
        return Answer(response.status, response.headers, await response.text())


async def deliver(hook, payload, event="issues", delivery=None, headers=None):
    """As GitHub does. `hook` is the address and secret that the job was made with."""
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    usual = {
        "Content-Type": "application/json",
        "User-Agent": "GitHub-Hookshot/044aadd",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": delivery or str(uuid.uuid4()),
        "X-Hub-Signature-256": f"sha256={signature(hook['secret'], body)}",
    }
    return await send("POST", hook["url"], data=body, headers=usual if headers is None else headers)


@dataclass
class Api:
    world: object
    url: str
    token: str = ""
    healthy: bool = True

    async def with_token(self, name, workspaces=None, *flags):
        reply = await manage_tokens(self.world.core, json.dumps(["new", name, workspaces, *flags]))
        assert not reply.refused, reply.text
        return replace(self, token=reply.data["secret"])

    async def __call__(self, method, path, body=None, key=None, **arguments):
        headers = {"Authorization": f"Bearer {self.token}"} | ({"Idempotency-Key": key} if key else {})
        answer = await send(method, self.url + path, json=body, headers=headers, **arguments)
        await self.world.rest()
        return answer

    async def make(self, **body):
        return await self("POST", "/api/jobs", {"task": "Do it"} | body)


def workspaces_config(world, **workspaces):
    runner = world.settings.runner
    return RunnerConfig(
        data_dir=runner.data_dir,
        models=runner.models,
        workspaces=workspaces,
        secrets={"GITHUB_TOKEN": {"value": "not-a-real-token"}},
    )


@pytest.fixture
async def listener(world, tmp_path):
    """With no token yet, and behind a path prefix."""
    address = f"127.0.0.1:{free_port()}"
    api = Api(world, f"http://{address}/bell")
    runner = workspaces_config(
        world, app=tmp_path, other=tmp_path, host={"path": tmp_path, "scripts_unconfined": True}
    )
    await world.restart(public_url=api.url, runner=runner)
    config = Config(data_dir=runner.data_dir, http={"listen": address, "public_url": api.url})
    async with listening(config, world.core, lambda: api.healthy):
        yield api


@pytest.fixture
async def api(listener):
    return await listener.with_token("admin")
