import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.config.schema import load_config
from bot.doctor import examine
from tests.support.api import send
from tests.support.homeserver import new_account
from tests.support.programs import require
from tests.support.scripted_model import ScriptedModel, call, fail
from tests.support.waiting import until


async def findings(bot, part):
    return [
        finding async for finding in examine(load_config(bot.config_path)) if finding.part.startswith(part)
    ]


async def test_it_names_open_files_with_the_command_that_closes_them(bot_process):
    bot_process.configure(secrets={"A": {"value": "x"}})
    bot_process.config_path.chmod(0o644)
    bot_process.data_dir.mkdir()
    bot_process.data_dir.chmod(0o755)
    [finding] = await findings(bot_process, "permissions")
    assert (finding.status, finding.fix) == (
        "error",
        f"chmod go= {bot_process.config_path} {bot_process.data_dir}",
    )


async def test_it_finds_an_unset_secret_a_missing_workspace_and_a_damaged_database(bot_process):
    bot_process.configure(secrets={"A": {"value_env": "NOT_SET_ANYWHERE"}}, workspaces={"app": "gone"})
    bot_process.data_dir.mkdir(mode=0o700)
    (bot_process.data_dir / "nightbell.db").write_text("not a database" * 100)
    errors = {finding.part for finding in await findings(bot_process, "") if finding.status == "error"}
    assert errors == {"secrets", "workspace app", "database"}


async def test_a_public_link_must_lead_to_this_bot(bot_process):
    async def another_site(_):
        return web.Response(text="ok")

    site = web.Application()
    site.router.add_get("/{path:.*}", another_site)
    async with TestServer(site) as server:
        for url, status in ((bot_process.url, "ok"), (server.make_url("/"), "error")):
            bot_process.configure(http={"public_url": url})
            assert [finding.status for finding in await findings(bot_process, "links")] == [status]
        bot_process.configure(http={"listen": f"127.0.0.1:{server.port}"})
        assert "another program listens there" in (await findings(bot_process, "links"))[0].detail


async def test_a_proxy_that_passes_on_only_the_pages_is_sound(bot_process):
    async def pass_on(request):
        answer = await send("GET", bot_process.url + request.path)
        return web.Response(status=answer.status, text=answer.text)

    proxy = web.Application()
    proxy.router.add_get("/run/{rest:.*}", pass_on)
    async with TestServer(proxy) as server:
        bot_process.configure(http={"public_url": server.make_url("/")})
        assert [finding.status for finding in await findings(bot_process, "links")] == ["ok"]


@pytest.mark.slow
async def test_each_route_must_really_call_a_tool(bot_process):
    async with (
        ScriptedModel(call("read_file", path=".door"), "I read it.") as good,
        ScriptedModel(default="It is surely 1.") as toolless,
        ScriptedModel() as down,
    ):
        down.outage = fail(503)
        servers = {"good": good, "toolless": toolless, "down": down}
        bot_process.configure(models={name: {"base_url": server.url} for name, server in servers.items()})
        first, second, third = await findings(bot_process, "model")
    assert (first.status, second.status, third.status) == ("ok", "error", "error")
    assert "can call tools" in second.fix and "[models.down]" in third.fix


@pytest.mark.slow
async def test_a_sound_installation_passes_beside_the_running_bot(bot_process, homeserver, real_model):
    require("bwrap")
    bot, owner = await new_account(homeserver, "bot"), await new_account(homeserver, "owner")
    matrix = {"homeserver": bot.url, "user": bot.user, "password": "wrong", "operators": [owner.user]}
    bot_process.configure(matrix=matrix)
    assert "refused the login" in (await findings(bot_process, "homeserver"))[0].detail

    bot_process.configure(
        matrix={"password": bot.password},
        models={"local": real_model.route},
        http={"public_url": bot_process.url},
    )
    await bot_process.start()
    await until(lambda: "Connected to" in bot_process.log)
    done = await bot_process.cli("doctor", "--json")
    checks = json.loads(done.stdout)["checks"]
    doubts = [check["detail"] for check in checks if check["status"] != "ok"]
    assert doubts == [f"{owner.user} has no device that can read encrypted messages"]
    assert done.returncode == 0
    assert {"homeserver", "encryption", "model local", "sandbox", "links"} <= {
        check["part"] for check in checks
    }


@pytest.mark.slow
async def test_it_starts_the_browser_or_says_how_to_get_one(bot_process, monkeypatch):
    require("chromium")
    bot_process.configure()
    assert [finding.status for finding in await findings(bot_process, "browser")] == ["ok"]
    monkeypatch.setattr("runner.web.browser.program", lambda: None)
    assert "apt install chromium" in (await findings(bot_process, "browser"))[0].fix
