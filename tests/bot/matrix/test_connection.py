import asyncio
import stat
from types import SimpleNamespace

import pytest

from bot.demo.user import UserClient
from bot.doctor.matrix import homeserver as examine
from bot.matrix.client.api import Api
from bot.matrix.client.login import check_login, password_proof
from bot.matrix.connection import GREETING
from bot.matrix.errors import MatrixError, Refused
from commands.core.doors import DoorHealth
from tests.bot.matrix.bot import call, new_token, said_by
from tests.support.matrix_client import Phone
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def devices(bot):
    token = await new_token(bot.account)
    listed = (await call(bot.account, "get", "devices", token=token))["devices"]
    await call(bot.account, "post", "logout", token=token)
    return [one["device_id"] for one in listed if one["display_name"] == "Nightbell"]


async def test_after_a_restart_the_same_device_reads_and_is_read(bot, phone, dm):
    await phone.ask(dm, "remind in 1h: before")
    (device,) = await devices(bot)
    await bot.restart()
    assert await check_login(bot.config, bot.world.settings.runner.data_dir) == device
    answer = await phone.ask(dm, "list")
    assert answer.encrypted and answer.readable
    assert await devices(bot) == [device]
    assert await bot.tasks() == ["before"]
    assert sum(GREETING[:18] in body for body in await said_by(phone, dm, bot.user)) == 1
    folder = bot.world.settings.runner.data_dir / "matrix"
    assert not any(stat.S_IMODE(file.stat().st_mode) & 0o077 for file in (folder, *folder.iterdir()))


async def test_the_greeting_waits_for_an_owner_who_has_no_device_yet(bot, owner):
    await bot.start()
    async with Phone(owner) as phone:
        await phone.accept_invite()
        assert (await phone.expect("Nightbell is ready")).encrypted


async def test_a_wrong_password_or_token_stops_the_start(bot, owner):
    with pytest.raises(MatrixError, match="Check the user and the password"):
        await bot.start(password="wrong")
    with pytest.raises(MatrixError, match="wrong or was revoked"):
        await bot.start(password=None, access_token="wrong")
    with pytest.raises(MatrixError, match=f"that of {owner.user}"):
        await bot.start(access_token=await new_token(owner))


async def test_it_starts_while_the_homeserver_is_away_and_delivers_once_it_is_back(
    homeserver, bot, phone, dm
):
    await homeserver.stop()
    try:
        await bot.post("first")
        await until(lambda: not bot.door.healthy)
        await bot.restart(wait=False)
        await bot.post("second")
        await until(lambda: "cannot be reached" in bot.door.health().text)
    finally:
        await homeserver.start()
    await phone.expect("second")
    assert (await said_by(phone, dm, bot.user))[1:] == ["first", "second"]
    assert bot.door.health() == DoorHealth(f"connected as {bot.user}")


async def test_after_a_logout_it_logs_in_again_as_the_same_device(bot, phone, dm):
    await phone.ask(dm, "list")
    before = await devices(bot)
    await call(bot.account, "post", "logout", "all")
    await bot.post("still here")
    await phone.expect("still here")
    assert await devices(bot) == before
    await phone.ask(dm, "remind in 1h: heard")
    assert await bot.tasks() == ["heard"]


async def test_a_token_works_until_it_is_revoked_and_then_stops_the_door(bot, phone):
    token = await new_token(bot.account)
    await bot.start(password=None, access_token=token)
    await phone.accept_invite()
    await phone.expect("Nightbell is ready")
    await call(bot.account, "post", "logout", token=token)
    await bot.post("anyone there?")
    with pytest.raises(MatrixError, match="revoked"):
        await asyncio.wait_for(bot.serving, 120)


async def test_an_account_that_another_app_set_up_needs_the_password_to_be_cross_signed(bot, phone, tmp_path):
    account = bot.account
    async with UserClient(account.url, account.user, account.password, tmp_path / "app") as app:
        borrowed = app.client.api.token
    with pytest.raises(MatrixError, match="encryption keys that are not in"):
        await bot.start(password=None, access_token=borrowed, operators=["@nobody:localhost"])
    await bot.restart(access_token=await new_token(account))
    assert "not cross-signed" in bot.door.health().text
    await bot.restart(access_token=None, password=account.password, operators=[phone.user])
    room = await phone.open_dm(bot.user)
    assert (await phone.ask(room, "list")).readable


async def test_an_identity_that_took_the_place_of_the_bots_own_is_replaced(bot, tmp_path):
    account = bot.account
    await bot.start()
    await bot.stop()
    async with UserClient(account.url, account.user, account.password, tmp_path / "app"):
        pass
    await bot.start()
    assert not bot.door.health().troubled


@pytest.mark.parametrize("stage", ["m.oauth", "org.matrix.cross_signing_reset"])
async def test_the_address_at_which_to_approve_cross_signing_is_shown(bot, tmp_path, monkeypatch, stage):
    account, post, approved = bot.account, Api.post, asyncio.Event()
    url = "https://account.example/?action=org.matrix.cross_signing_reset"

    async def delegating(api, path, body):
        """As Synapse answers when it leaves logins to the Matrix Authentication Service."""
        if path.endswith("device_signing/upload"):
            if not approved.is_set():
                challenge = {
                    "session": "dummy",
                    "flows": [{"stages": [stage]}],
                    "params": {stage: {"url": url}},
                }
                raise Refused(401, challenge)
            body = body | {"auth": password_proof(account.user, account.password)}
        return await post(api, path, body)

    async with UserClient(account.url, account.user, account.password, tmp_path / "app"):
        pass
    monkeypatch.setattr(Api, "post", delegating)
    monkeypatch.setattr("bot.matrix.connection._APPROVAL_SECONDS", 0.05)
    await bot.start()
    await until(lambda: url in bot.door.health().text)
    config = SimpleNamespace(matrix=bot.door._config, data_dir=bot.door._client.folder.parent)
    assert any([url in finding.fix async for finding in examine(config)])
    approved.set()
    await until(lambda: not bot.door.health().troubled)
    assert not any([url in finding.fix async for finding in examine(config)])
