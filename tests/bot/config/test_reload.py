"""`reload` on the real bot, with its real executor."""

import aiohttp
import psutil
import pytest

from bot.app import running
from bot.config.changes import read_change
from bot.config.schema import ConfigError, load_config
from bot.hangup import reload_bot
from commands.core.dry_run import dry_run
from commands.core.registry import dispatch
from commands.core.reply import Caller
from commands.grammar import parse
from scheduler.model.message import Delivery, Purpose
from tests.support.bot_process import BotProcess, free_port
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import until

MATRIX = {"homeserver": "https://m.test", "user": "@bot:m.test", "password": "pw", "operators": ["@a:m.test"]}
LOCAL = Caller(user="local")


@pytest.fixture
def file(tmp_path):
    """Only its config is used, unless a test starts it."""
    return BotProcess(tmp_path / "bot")


def changed(file, before, after):
    file.configure(**before)
    config = load_config(file.config_path)
    file.configure(**after)
    return read_change(config)


async def say(bot, text):
    reply = await bot.core.say(text, LOCAL)
    assert not reply.refused, reply.text
    return reply


async def ended(bot, reply):
    return await bot.scheduler.until_ended(reply.data["run"]["id"], 200)


@pytest.mark.parametrize(
    ("after", "applied", "need_restart"),
    [
        ({}, [], []),
        (
            {"matrix": {"operators": ["@b:m.test"], "password": "new"}},
            ["matrix.operators"],
            ["matrix.password"],
        ),
        ({"matrix": None}, [], ["matrix"]),
        ({"data_dir": "/elsewhere", "timezone": "Asia/Tokyo"}, ["timezone"], ["data_dir"]),
        ({"http": {"listen": "127.0.0.1:9", "link_lifetime": "1d"}}, ["http.link_lifetime"], ["http.listen"]),
        ({"http": {"public_url": "https://bell.test"}}, ["http.public_url"], []),
        ({"http": {"public_url": "https://bell.test/under"}}, [], ["http.public_url"]),
        (
            {"temporal": {"pools": {"gpu": 2}, "namespace": "b"}},
            ["temporal.pools.gpu"],
            ["temporal.namespace"],
        ),
        ({"secrets": {"TOKEN": "s3cret"}, "backup": {"keep": 0}}, ["secrets.TOKEN", "backup.keep"], []),
    ],
)
def test_each_changed_key_either_follows_or_is_named(file, after, applied, need_restart):
    change = changed(file, {"matrix": MATRIX, "temporal": {"namespace": "a"}}, after)
    assert (list(change.applied), list(change.need_restart)) == (applied, need_restart)
    again = read_change(change.config)
    assert (again.applied, again.need_restart) == ((), change.need_restart)


def test_another_first_route_is_a_change(file):
    one, two = ({name: {"base_url": f"http://{name}/v1"}} for name in ("one", "two"))
    file.configure(models=one | two)
    config = load_config(file.config_path)
    file.configure(models=None)
    file.configure(models=two | one)
    assert read_change(config).applied == ("models",)


def test_the_file_of_a_secret_that_waits_for_a_restart_is_hidden_at_once(file):
    login = {key: value for key, value in MATRIX.items() if key != "password"}
    change = changed(file, {"matrix": login | {"password_file": "old"}}, {"matrix": {"password_file": "new"}})
    assert {"old", "new"} <= {path.name for path in change.hidden}


@pytest.mark.parametrize(
    "line",
    [
        'api_key_env = "NOT_SET_ANYWHERE"',
        'api_key_file = "gone"',
        'subagent_route = "b"',
        'api_key_env = "a b"',
    ],
)
def test_a_fault_that_shows_only_in_the_whole_names_its_line_too(file, line):
    text = 'timezone = "UTC"\n[models.a]\nbase_url = "http://a/v1"\n'
    file.config_path.write_text(text)
    config = load_config(file.config_path)
    file.config_path.write_text(f"{text}{line}\n")
    with pytest.raises(ConfigError, match=r"line 4: models\.a\."):
        read_change(config)


async def test_a_bad_config_changes_nothing_and_names_its_line(file):
    async with running(load_config(file.config_path)) as bot:
        before = bot.scheduler.settings
        file.config_path.write_text('timezone = "Asia/Tokyo"\n[limits]\nmax_job = 3\n')
        reply = await bot.core.say("reload", LOCAL)
        assert reply.refused and "line 3" in reply.text and "max_jobs" in reply.text
        file.config_path.unlink()
        assert (await bot.core.say("reload", LOCAL)).refused
        assert bot.scheduler.settings is before


async def test_only_an_operator_reloads_and_a_dry_run_does_not(file):
    async with running(load_config(file.config_path)) as bot:
        file.configure(timezone="Asia/Tokyo")
        for caller in (Caller(user="@guest:test"), Caller(user="local", workspaces=frozenset({"app"}))):
            assert (await bot.core.say("reload", caller)).data["error"]["code"] == "forbidden"
        await bot.core.answer(
            LOCAL, lambda context: dry_run(context, lambda dry: dispatch(dry, parse("reload")))
        )
        assert bot.scheduler.settings.timezone == "UTC"
        await say(bot, "reload")
        assert bot.scheduler.settings.timezone == "Asia/Tokyo"


async def test_a_run_goes_on_with_its_config_and_the_next_has_the_new_one(file, tmp_path):
    def place(name):
        (tmp_path / name).mkdir()
        return {
            "workspaces": {"app": {"path": tmp_path / name, "scripts_unconfined": True}},
            "secrets": {"TOKEN": f"{name}-secret"},
        }

    file.configure(**place("old"))
    command = 'echo once >> trace; until [ -e gate ]; do sleep 0.02; done; echo "$(basename "$PWD") $TOKEN"'
    async with running(load_config(file.config_path)) as bot:
        await say(bot, f"script job daily 03:00 workspace=app secrets=TOKEN: {command}")
        first = await say(bot, "run job")
        await until((tmp_path / "old/trace").exists, 200)
        (server,) = [
            each for each in psutil.Process().children() if "runner.local.fork_server" in each.cmdline()
        ]
        file.configure(**place("new"))
        assert "new-secret" not in (await say(bot, "reload")).text
        for name in ("old", "new"):
            (tmp_path / name / "gate").touch()
        runs = [await ended(bot, first), await ended(bot, await say(bot, "run job"))]
        assert [(run.status, run.summary) for run in runs] == [("ok", "old [secret]"), ("ok", "new [secret]")]
        assert [(tmp_path / name / "trace").read_text() for name in ("old", "new")] == ["once\n"] * 2
        await until(lambda: not server.is_running())


@pytest.mark.slow
async def test_a_mended_key_ends_an_outage_without_waiting_for_the_probe(file):
    async with ScriptedModel() as model:
        model.api_key = "the-right-key"
        file.configure(models={"gpu": model.route(api_key="a-wrong-key")}, limits={"probe_interval": "1h"})
        async with running(load_config(file.config_path)) as bot:
            await say(bot, "schedule job daily 03:00: Say hello.")
            assert (await ended(bot, await say(bot, "run job"))).status == "error"
            await until(lambda: bot.scheduler.probes.tasks)
            file.configure(models={"gpu": model.route(api_key="the-right-key")})
            assert (await say(bot, "reload")).data["reload"]["applied"] == ("models.gpu.api_key",)

            async def done():
                return (await say(bot, "runs job status=ok")).data["runs"]

            assert len(await until(done, 200)) == len(model.requests) == 1


async def test_jobs_that_lose_what_they_name_are_listed(file, tmp_path):
    file.configure(workspaces={"app": tmp_path / "app"})
    async with running(load_config(file.config_path)) as bot:
        await say(bot, "script needy daily 03:00 workspace=app: date")
        await say(bot, "script modest daily 03:00: date")
        file.configure(workspaces=None)
        reply = await say(bot, "reload")
        assert reply.data["reload"]["stranded"] == ["needy"] and "has no `app`" in reply.text


async def test_calendars_and_mailboxes_come_and_go(file):
    calendars = {"home": {"url": "http://127.0.0.1:9/home.ics"}}
    mailboxes = {"inbox": {"host": "127.0.0.1", "port": 9, "user": "me", "password": "pw"}}
    async with ScriptedModel() as model:
        file.configure(models={"local": model.route()})
        async with running(load_config(file.config_path)) as bot:
            command = "schedule brief daily 03:00 calendar=home mail=inbox: Brief me"
            assert (await bot.core.say(command, LOCAL)).refused
            file.configure(calendars=calendars, mailboxes=mailboxes)
            assert (await say(bot, "reload")).data["reload"]["applied"] == (
                "calendars.home",
                "mailboxes.inbox",
            )
            await say(bot, command)
            file.configure(mailboxes=None)
            assert (await say(bot, "reload")).data["reload"]["stranded"] == ["brief"]


async def test_the_backup_follows_and_the_listener_stays(file, tmp_path):
    file.configure(backup={"keep": 0})
    url = file.url
    async with running(load_config(file.config_path)) as bot, aiohttp.ClientSession() as session:
        assert "Backup" not in bot.core.doors
        file.configure(
            backup={"keep": 2, "folder": tmp_path / "b"}, http={"listen": f"127.0.0.1:{free_port()}"}
        )
        assert "restarted: `http.listen`" in (await say(bot, "reload")).text
        assert str(tmp_path / "b") in bot.core.doors["Backup"]().text
        assert bot.scheduler.settings.public_url == url
        assert (await session.get(f"{url}/healthz")).status in (200, 503)


async def test_after_a_signal_an_operator_hears_only_of_what_needs_them(file):
    async def alerts():
        messages = await bot.scheduler.store.read.messages.newest(Delivery.KEPT, Purpose.ALERT, 10)
        return [message.body for message in messages]

    async with running(load_config(file.config_path)) as bot:
        file.configure(timezone="Asia/Tokyo")
        await reload_bot(bot.core)
        assert await alerts() == []
        file.configure(timezone="Nowhere")
        await reload_bot(bot.core)
        (alert,) = await alerts()
        assert "line 1" in alert and bot.scheduler.settings.timezone == "Asia/Tokyo"
