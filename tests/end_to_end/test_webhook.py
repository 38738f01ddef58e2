"""A signed delivery, from HTTP to the owner's phone."""

import asyncio
import os
import re

import pytest

from tests.support.api import deliver, issue_opened
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.slow


async def test_a_signed_delivery_becomes_one_report_in_the_room(home):
    async with ScriptedModel(default="The crash is urgent.") as model:
        await home.start(models={"local": {"base_url": model.url}})
        steps = await home.send("schedule triage on github issues.opened: Judge {{ issue.title }}", "is set")
        url, secret = (
            re.search(part, steps.body)[0] for part in (r"http://\S+/hooks/\w+", "whsec_[0-9a-f]{64}")
        )
        hook = {"url": url, "secret": secret}
        assert (await deliver(hook, {"zen": "Hi."}, "ping"))["outcome"] == "pong"
        for outcome in ("queued", "duplicate"):
            assert (await deliver(hook, issue_opened(title="It crashes"), delivery="one"))[
                "outcome"
            ] == outcome
        report = await home.phone.expect("The crash is urgent.")
    assert report.encrypted and report.body.startswith("✅ triage")
    assert ["It crashes" in request.text for request in model.requests] == [True]
    assert await home.count("The crash is urgent.") == 1
    assert secret not in home.bot.log


async def test_the_set_up_steps_work_as_they_are_shown(bot_process):
    require("curl"), require("openssl")
    await bot_process.start()
    shown = (await bot_process.cli("say", "script log on webhook: cat")).stdout
    steps = re.search(r"^\s*body=.*--data-binary \S+", shown, re.S | re.M)[0]
    secret = re.search("whsec_[0-9a-f]{64}", shown)[0]
    shell = await asyncio.create_subprocess_shell(steps, env={"PATH": os.environ["PATH"], "SECRET": secret})
    assert await shell.wait() == 0
    assert (await bot_process.finished_run("log"))["summary"] == '{"status": "green"}'
