import pytest

from bot.matrix.inbound import listener
from bot.matrix.outbound import sender
from scheduler.model.refusal import Refusal
from tests.bot.matrix.bot import call, new_token, said_by
from tests.support.matrix_client import Phone
from tests.support.waiting import until

pytestmark = pytest.mark.slow


async def test_an_unsigned_device_is_neither_obeyed_nor_given_keys(bot, phone, dm, owner):
    async with Phone(owner, cross_signed=False) as laptop:
        await laptop.send(await laptop.join(dm), "remind in 1h: from the laptop")
        assert not (await laptop.expect("Verify this one")).encrypted
        await bot.post("a secret")
        secret = await phone.expect("a secret")
        assert not next(one for one in await laptop.timeline(dm) if one.event == secret.event).readable
    assert await bot.tasks() == []


async def test_a_changed_identity_is_refused_and_messages_wait_until_it_is_trusted(
    bot, phone, dm, monkeypatch
):
    monkeypatch.setattr(sender, "ADVICE_AFTER_SECONDS", 0.1)
    monkeypatch.setattr(listener, "KEY_WAIT_SECONDS", 0.5)
    await phone.reset_identity()
    await until(lambda: f"nightbell trust {phone.user}" in bot.door.health().text)
    await bot.restart()
    await bot.post("held back")
    await phone.expect(f"nightbell trust {phone.user}")
    assert "identity has changed" in (await phone.ask(dm, "remind in 1h: refused")).body
    assert len(await said_by(phone, dm, bot.user)) == 3
    with pytest.raises(Refusal, match="neither an operator nor a guest"):
        await bot.door.trust("@someone:localhost")
    assert "trusted again" in await bot.door.trust(phone.user)
    await phone.expect("held back")
    await phone.ask(dm, "remind in 1h: obeyed")
    assert await bot.tasks() == ["obeyed"]


async def test_in_an_encrypted_room_neither_a_clear_command_nor_a_replayed_one_counts(bot, phone, dm):
    clear = {"msgtype": "m.text", "body": "remind in 1h: clear"}
    await phone.request("PUT", f"/rooms/{dm}/send/m.room.message/clear", clear)
    await phone.expect("was not encrypted")
    event = await phone.send(dm, "remind in 1h: once")
    await phone.expect()
    await phone.ask(dm, "list")
    await bot.restart()
    sealed = (await phone.request("GET", f"/rooms/{dm}/event/{event}"))["content"]
    await phone.request("PUT", f"/rooms/{dm}/send/m.room.encrypted/again", sealed)
    await phone.ask(dm, "remind in 1h: then")
    assert await bot.tasks() == ["once", "then"]


async def test_a_plain_room_is_refused_after_pinning_unless_the_config_allows_it(bot, phone, dm):
    plain = await phone.open_dm(bot.user, encrypted=False)
    assert "allow_plain_rooms = true" in (await phone.ask(plain, "remind in 1h: refused")).body
    await bot.restart(allow_plain_rooms=True)
    assert not (await phone.ask(plain, "remind in 1h: allowed")).encrypted
    assert await bot.tasks() == ["allowed"]


async def test_a_user_without_an_identity_can_use_a_plain_dm(bot, owner):
    await bot.start()
    token = await new_token(owner)
    room = (await call(owner, "post", "createRoom", token=token, invite=[bot.user]))["room_id"]
    command = {"msgtype": "m.text", "body": "remind in 1h: plain"}
    await call(owner, "put", "rooms", room, "send", "m.room.message", "1", token=token, **command)
    assert await until(bot.tasks) == ["plain"]
    await bot.all_sent()
