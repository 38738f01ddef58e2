import asyncio
import shutil
import time

import pytest

from bot.demo.user import UserClient
from bot.matrix.client import media
from bot.matrix.client.api import Api
from bot.matrix.crypto.keys import Keys
from bot.matrix.inbound import listener
from bot.matrix.inbound.inbox import forget_history
from scheduler.model.message import Attachment
from scheduler.store.database import WriteFailed
from tests.bot.matrix.bot import call, said_by
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def overhear(bot):
    """The list to which each command is added as the door hands it over."""
    heard, hear = [], bot.world.chat.hear

    async def record(one):
        await hear(one)
        heard.append(one)

    bot.world.chat.hear = record
    return heard


async def test_commands_sent_while_it_was_down_run_once_and_in_order(bot, phone, dm):
    await bot.stop()
    sent = [await phone.send(dm, f"timezone Europe/{city}") for city in ("Berlin", "Oslo") * 55]
    await bot.start(wait=False)
    heard = overhear(bot)
    await until(lambda: len(heard) >= len(sent))
    assert [one.event for one in heard] == sent
    assert all(one.sent_at < bot.world.clock.now() for one in heard)
    await bot.all_sent()
    await bot.restart()
    await phone.send(dm, "remind in 1h: the end")
    await until(bot.tasks)
    await bot.all_sent()
    assert len(await said_by(phone, dm, bot.user)) == 1 + len(sent) + 1


async def test_history_is_not_executed_but_what_was_sent_before_it_could_join_is(bot, phone, owner, tmp_path):
    await bot.start(operators=["@nobody:localhost"])  # so that its device exists, and gets the keys
    await bot.stop()
    for file in (tmp_path / "data").glob("nightbell.db*"):
        file.unlink()
    old = await phone.open_dm(bot.user, wait=False)
    await phone.send(old, "remind in 1h: before the first start")
    await bot.start(operators=[owner.user])
    await phone.expect("Nightbell is ready", old)
    await bot.stop()
    new = await phone.open_dm(bot.user, wait=False)
    await phone.send(new, "remind in 1h: before the join")
    await bot.start()
    await phone.expect(room=new)
    assert await bot.tasks() == ["before the join"]


async def test_a_restored_bot_replays_nothing_and_mends_its_encryption(bot, phone, dm, tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "KEY_WAIT_SECONDS", 0.5)
    await bot.stop()
    shutil.copytree(tmp_path / "data", tmp_path / "backup")
    await bot.start()
    room = await phone.open_dm(bot.user)
    await phone.ask(room, "remind in 1h: after the backup")
    await bot.stop()
    shutil.rmtree(tmp_path / "data")
    shutil.copytree(tmp_path / "backup", tmp_path / "data")
    await bot.world.start()
    async with bot.world.store.transaction() as db:
        await forget_history(db, time.time())
    await bot.world.crash()
    await phone.send(room, "list")  # with a key that the backup does not hold
    await bot.start()
    await phone.expect("could not decrypt")
    await phone.ask(room, "remind in 1h: after the restore")
    assert await bot.tasks() == ["after the restore"]


async def test_a_key_that_comes_after_its_message_just_works(bot, phone, dm, monkeypatch):
    receive, late = Keys.receive, []

    async def hold_back(self, events):
        late.extend(events)

    monkeypatch.setattr(Keys, "receive", hold_back)
    monkeypatch.setattr(listener, "KEY_WAIT_SECONDS", 120)
    asked, can_open = asyncio.Event(), Keys.can_open
    monkeypatch.setattr(Keys, "can_open", lambda *arguments: asked.set() or can_open(*arguments))
    room = await phone.open_dm(bot.user)
    await phone.send(room, "remind in 1h: late key")
    await phone.send(room, "remind in 1h: and the next")
    await asked.wait()
    assert late and await bot.tasks() == []
    monkeypatch.setattr(Keys, "receive", lambda self, events: receive(self, late + events))
    await phone.invite(await phone.create_room(), bot.user)  # any news will do
    await phone.expect(room=room)
    await phone.expect(room=room)
    assert await bot.tasks() == ["and the next", "late key"]


async def test_a_photo_or_a_voice_note_gets_an_answer_and_its_caption_is_not_run(bot, phone, dm):
    for kind, name in (("m.image", "pictures"), ("m.audio", "voice notes")):
        await phone.send_content(dm, {"msgtype": kind, "body": "remind in 1h: x", "filename": "a.bin"})
        await phone.expect(f"cannot read {name}")
    assert await bot.tasks() == []


async def test_replies_threads_edits_and_files_are_understood(bot, phone, dm, monkeypatch):
    heard = overhear(bot)
    answer = await phone.ask(dm, "remind at dawn: x")
    await phone.edit(dm, heard[0].event, "remind in 1h: mended")
    await phone.send(dm, f"> <{bot.user}> quoted\n> lines\n\nlist", reply_to=answer.event)
    await phone.send_content(dm, {"msgtype": "m.notice", "body": "list"})
    await phone.send_content(dm, {"msgtype": "m.text", "body": ["no text"]})
    await phone.upload(dm, "jobs.toml", "\ufeff# Grüße", "import")
    await phone.send(dm, "status", thread=answer.event)
    await until(lambda: len(heard) == 5)
    assert [(one.text, one.replaces, one.reply_to, one.thread, one.attachment) for one in heard[1:]] == [
        ("remind in 1h: mended", heard[0].event, None, None, None),
        ("list", None, answer.event, None, None),
        ("import", None, None, None, Attachment("jobs.toml", "# Grüße")),
        ("status", None, answer.event, answer.event, None),
    ]
    await until(lambda: any(one.thread == answer.event for one in phone.seen))
    assert await bot.tasks() == ["mended"]
    monkeypatch.setattr(media, "MAX_FILE", 1_000_000)
    await phone.upload(dm, "big.toml", "#" * 1_000_001)
    await phone.expect("larger than 1 MB")


async def test_a_reaction_takes_an_offer_encrypted_or_not(bot, phone, dm):
    await bot.post("One?", offer="remind in 1h: one", created_at=bot.world.clock.now())
    await phone.react(dm, (await phone.expect("One?")).event, "👍️")
    await phone.expect()
    await bot.post("Two?", offer="remind in 1h: two", created_at=bot.world.clock.now())
    relation = {"rel_type": "m.annotation", "event_id": (await phone.expect("Two?")).event, "key": "👍"}
    await phone.request("PUT", f"/rooms/{dm}/send/m.reaction/clear", {"m.relates_to": relation})
    await phone.expect()
    assert await bot.tasks() == ["one", "two"]


async def test_in_a_group_only_listed_users_who_address_it_are_heard(bot, phone, dm, stranger, tmp_path):
    heard = overhear(bot)
    group = await phone.create_room([bot.user, stranger.user])
    async with UserClient(stranger.url, stranger.user, stranger.password, tmp_path / "other") as other:
        await other.client.until(lambda: group in other.client.rooms)
        await phone.await_join(group, bot.user)
        theirs = await other.send(group, "!remind in 1h: stranger")
        await bot.post("For all", room=group, named_room=True)
        ours = await phone.expect("For all")
        await phone.send(group, "remind in 1h: chatter")
        await phone.edit(group, theirs, "!remind in 1h: not mine to edit")
        await phone.send(group, "!remind in 1h: prefix")
        await phone.send(group, f"{bot.user}: remind in 1h: mention")
        await phone.send(group, "remind in 1h: reply", reply_to=ours.event)
        await until(lambda: len(heard) == 3)
        assert await bot.tasks() == ["mention", "prefix", "reply"]
        await bot.all_sent()
        assert await said_by(phone, group, bot.user) == ["For all"]
        assert sum("can read" in body for body in await said_by(phone, dm, bot.user)) == 1


async def test_an_invitation_from_anyone_else_is_declined(bot, stranger):
    room = (await call(stranger, "post", "createRoom", invite=[bot.user]))["room_id"]
    await bot.start()

    async def declined():
        member = await call(stranger, "get", "rooms", room, "state", "m.room.member", bot.user)
        return member["membership"] == "leave"

    await until(declined)


async def test_a_command_waits_while_the_disk_is_full(bot, phone, dm):
    hear, failures = bot.world.chat.hear, [WriteFailed("full")] * 2

    async def hear_when_there_is_room(heard):
        if failures:
            raise failures.pop()
        await hear(heard)

    bot.world.chat.hear = hear_when_there_is_room
    await phone.ask(dm, "remind in 1h: kept")
    assert await bot.tasks() == ["kept"]


async def test_a_homeserver_that_pages_back_too_far_makes_nothing_run_again(bot, phone, dm, monkeypatch):
    """As Tuwunel and Continuwuity do."""
    await phone.ask(dm, "remind in 1h: old")
    await phone.ask(dm, "remove old")
    await phone.ask(dm, "remind in 1h: kept")
    async with bot.world.store.transaction() as db:
        assert await db.receipts.delete_before(float("inf"), 1000)
    await bot.all_sent()
    await bot.stop()
    get = Api.get

    async def without_end(self, where, **query):
        return await get(self, where, **{name: value for name, value in query.items() if name != "to"})

    monkeypatch.setattr(Api, "get", without_end)
    sent = await phone.send(dm, "remind in 1h: new")
    await bot.start(wait=False)
    heard = overhear(bot)
    await until(lambda: sent in [one.event for one in heard])
    assert [one.text for one in heard] == ["remind in 1h: new"]
