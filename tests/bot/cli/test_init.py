import asyncio
import io
import sys
import tomllib

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.config.config_file import user_config
from bot.config.schema import load_config
from bot.matrix.client.login import password_proof
from tests.support.bot_process import free_port
from tests.support.homeserver import new_account
from tests.support.matrix_client import Phone
from tests.support.scripted_model import ScriptedModel


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def init(nightbell, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # only the main thread may
    monkeypatch.setattr("bot.setup.questions.getpass", input)
    monkeypatch.setattr("logging.disable", lambda: None)
    monkeypatch.setattr("os.umask", lambda _: None)

    async def run(*options, typed=()):
        monkeypatch.setattr(sys, "stdin", Keyboard("".join(f"{line}\n" for line in typed)))
        return await asyncio.to_thread(nightbell, "init", "--listen", f"127.0.0.1:{free_port()}", *options)

    return run


async def test_it_finds_the_only_model_and_writes_a_private_config(init):
    async with ScriptedModel() as model:
        code, _, _ = await init("--no-matrix", "--model-url", model.url, "--timezone", "asia/tokyo")
    config = load_config()
    assert (code, config.timezone, config.models["local"].model) == (0, "Asia/Tokyo", model.name)
    assert config.path == user_config() and config.path.stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
async def test_when_vllm_restarts_with_another_model_one_alert_try_and_repin_do(init, bot_process):
    async with ScriptedModel(serves="Qwen/Qwen3-14B") as model:
        model.name = model.serves
        await init("--no-matrix", "--model-url", model.url)
        bot_process.configure(models=tomllib.loads(user_config().read_text())["models"])
        await bot_process.start()

        async def status_after(command):
            await bot_process.say(command)
            return (await bot_process.finished_run(command.split()[1]))["status"]

        for name in ("brief", "news"):
            await bot_process.say(f"schedule {name} daily 09:00: Say hi.")
        model.name = model.serves = "Qwen/Qwen3-32B"
        assert [await status_after("run brief"), await status_after("run news")] == ["skipped_drift"] * 2
        (alert,) = (await bot_process.say("status"))["status"]["alerts"]
        assert "now serves Qwen3-32B, not Qwen3-14B" in alert and "`repin all`" in alert
        assert model.requests == []
        assert await status_after("try brief") == "ok"
        await bot_process.say("repin all")
        assert await status_after("run news") == "ok"
    assert {request.body["model"] for request in model.requests} == {"Qwen/Qwen3-32B"}


async def test_it_asks_again_after_a_wrong_address_key_or_model(init):
    async with ScriptedModel(flavour="catalogue") as model:
        model.api_key, model.others = "right", ["other-model"]
        bare = model.url.removeprefix("http://").removesuffix("/v1")
        typed = ["http://", bare, "wrong", bare, "right", "other-modle", "other-model"]
        code, out, errors = await init("--no-matrix", typed=typed)
    route = load_config().models["local"]
    assert (code, route.url, route.model, route.secret("api_key")) == (0, model.url, "other-model", "right")
    assert "needs an API key" in errors and "Did you mean other-model?" in errors
    assert "right" not in out + errors


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "Give it with --user"),
        (["--user", "nightbell"], "@name:example.org"),
        (["--user", "@a:localhost", "--operator", "@a:localhost"], "an account of its own"),
        (["--no-matrix"], "Give it with --model-url"),
        (["--no-matrix", "--timezone", "Berln"], "Europe/Berlin"),
        (
            ["--no-matrix", "--model-url", "openai", "--api-key-env", "NOT_SET_ANYWHERE"],
            "a variable that is set",
        ),
    ],
)
async def test_a_missing_or_wrong_option_writes_nothing(init, options, cause):
    code, _, errors = await init(*options)
    assert code == 1 and cause in errors
    assert not user_config().exists()


async def test_it_never_overwrites_a_config(init, tmp_path):
    (tmp_path / "bot.toml").write_text("# mine")
    code, _, errors = await init("--no-matrix", "--model-url", "none")
    assert code == 1 and "nightbell doctor" in errors
    assert (tmp_path / "bot.toml").read_text() == "# mine"


@pytest.mark.slow
async def test_discovery_and_a_mistyped_password_end_in_an_encrypted_greeting(init, homeserver):
    bot, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")

    async def delegate(_):
        return web.json_response({"m.homeserver": {"base_url": homeserver.url}})

    site = web.Application()
    site.router.add_get("/.well-known/matrix/client", delegate)
    async with TestServer(site) as server, Phone(owner) as phone:
        typed = [bot.user, owner.user, "wrong", bot.password, "none"]
        code, out, errors = await init("--homeserver", server.make_url("/"), typed=typed)
        assert code == 0 and "refused the login" in errors and f"Greeted {owner.user}" in out
        assert (await phone.expect("Nightbell is ready", await phone.accept_invite())).encrypted
    assert load_config().matrix.homeserver == homeserver.url


@pytest.mark.slow
async def test_an_access_token_is_enough_and_stays_out_of_the_config(init, homeserver, monkeypatch):
    bot, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")
    login = f"{homeserver.url}/_matrix/client/v3/login"
    async with aiohttp.request("POST", login, json=password_proof(bot.user, bot.password)) as response:
        monkeypatch.setenv("BOT_TOKEN", (await response.json())["access_token"])
    async with Phone(owner) as phone:
        accounts = ["--user", bot.user, "--operator", owner.user, "--homeserver", homeserver.url]
        code, _, errors = await init(*accounts, "--token-env", "BOT_TOKEN", "--model-url", "none")
        assert code == 0, errors
        assert (await phone.expect("Nightbell is ready", await phone.accept_invite())).encrypted
    assert tomllib.loads(user_config().read_text())["matrix"] == {
        "homeserver": homeserver.url,
        "user": bot.user,
        "access_token_env": "BOT_TOKEN",
        "operators": [owner.user],
    }
