import asyncio
import json
import logging
import subprocess
import sys

import pytest

from bot import lock
from bot.app import running
from bot.cli.client import NoBot, ask
from bot.config.schema import Config
from bot.control.address import socket_path
from bot.logs import OneLine
from commands.core.reply import Reply
from scheduler.model.message import Attachment


async def say(config, text, verb="say"):
    return await asyncio.to_thread(ask, config.data_dir, verb, text)


@pytest.mark.parametrize("folder", ["data", "löng" * 40])
async def test_the_socket_is_private_and_answers_in_plain_text_and_data(offline_config, tmp_path, folder):
    config = offline_config.model_copy(update={"data_dir": tmp_path / folder})
    async with running(config):
        assert socket_path(config.data_dir).stat().st_mode & 0o777 == 0o600
        text, data = await say(config, "script a daily 08:00: echo '*a*'")
        assert (data["job"]["name"], data["job"]["task"]) == ("a", "echo '*a*'")
        assert "**" not in text
        assert (await say(config, "show nothing"))[1]["error"]["code"] == "not_found"
    with pytest.raises(NoBot):
        await say(config, "list")


async def test_an_attachment_is_given_as_it_is(offline_config):
    async def attach(text):
        return Reply("Here it is.", attachment=Attachment("jobs.toml", text))

    async with running(offline_config) as bot:
        bot.actions["attach"] = attach
        assert (await say(offline_config, "# *a*\n", "attach"))[0] == "# *a*\n"


async def test_a_door_adds_verbs_and_others_are_refused(offline_config):
    async def greet(name):
        return f"Hello, **{name}**"

    async with running(offline_config) as bot:
        bot.actions["greet"] = greet
        assert (await say(offline_config, "you", "greet"))[0] == "Hello, you"
        assert (await say(offline_config, "@a:b", "trust"))[1]["error"]["code"] == "unknown_command"


@pytest.mark.parametrize(
    "request_line", [b"\n", b"[]\n", b'{"verb": "say"}\n', b"\xff\n", b"[" * 100_000 + b"\n"], ids=range(5)
)
async def test_a_malformed_request_is_refused_and_the_next_is_served(
    offline_config, request_line, monkeypatch
):
    async with running(offline_config):
        monkeypatch.chdir(offline_config.data_dir)
        reader, writer = await asyncio.open_unix_connection(socket_path(offline_config.data_dir).name)
        writer.write(request_line)
        assert json.loads(await reader.readline())["data"]["error"]["code"] == "invalid"
        writer.close()
        assert (await say(offline_config, "list"))[1] == {"jobs": []}


@pytest.fixture
def offline_config(tmp_path, unused_tcp_port):
    return Config(data_dir=tmp_path / "data", timezone="UTC", http={"listen": f"127.0.0.1:{unused_tcp_port}"})


def test_a_second_bot_is_refused_until_the_first_is_gone(tmp_path):
    with lock.hold(tmp_path), pytest.raises(lock.AlreadyRunning, match=r"process \d+"), lock.hold(tmp_path):
        pass
    with lock.hold(tmp_path):
        pass


def test_a_child_that_outlives_the_bot_does_not_keep_the_lock(tmp_path):
    with lock.hold(tmp_path):
        child = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, close_fds=False)
    with lock.hold(tmp_path):
        assert child.poll() is None
    child.communicate(b"\n")


def test_a_logged_exception_is_one_line_with_its_place_and_without_its_text():
    try:
        raise ValueError("the task says hunter2")
    except ValueError:
        record = logging.LogRecord("bot", logging.ERROR, "", 0, "it\nfailed", (), sys.exc_info())
    line = OneLine().format(record)
    assert "error bot: it failed (ValueError at control/test_control.py:" in line
    assert "hunter2" not in line
