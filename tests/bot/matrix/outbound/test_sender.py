import asyncio
import logging
import re

import pytest

from bot.demo.homeserver import Homeserver
from bot.demo.user import UserClient
from bot.matrix.client.api import Api
from bot.matrix.crypto.trust import UNSIGNED
from bot.matrix.errors import Away, Refused
from bot.matrix.outbound import delivery
from scheduler.model.message import Attachment, Delivery, Message, Purpose
from scheduler.store.queries.messages import Messages
from tests.bot.matrix.bot import Bot, call, said_by
from tests.support.homeserver import new_account
from tests.support.waiting import until
from tests.support.world import ok

pytestmark = pytest.mark.slow


async def crash_before_the_mark(bot, monkeypatch, body, **fields):
    marking = asyncio.Event()

    async def never(*_):
        marking.set()
        await asyncio.Event().wait()

    await bot.all_sent()
    with monkeypatch.context() as patch:
        patch.setattr(Messages, "sent", never)
        await bot.post(body, **fields)
        await marking.wait()
        await bot.stop()


async def pushed(bot, phone, push_gateway):
    """The events that have rung. Pushes come in order, so a last one shows that no other is on its way."""
    await bot.post("The last push")
    last = await phone.expect("The last push")
    await until(lambda: last.event in [push["event_id"] for push in push_gateway.pushes])
    return [push["event_id"] for push in push_gateway.pushes][:-1]


@pytest.mark.parametrize("meanwhile", ["nothing", "logout", "new device", "a day"])
async def test_a_crash_between_sending_and_marking_doubles_nothing(bot, phone, dm, monkeypatch, meanwhile):
    await crash_before_the_mark(bot, monkeypatch, "only once")
    if meanwhile == "logout":
        await call(bot.account, "post", "logout", "all")
    elif meanwhile == "new device":
        (bot.world.settings.runner.data_dir / "matrix" / "session.json").unlink()
    elif meanwhile == "a day":
        monkeypatch.setattr(delivery, "_TXN_SECONDS", 0)
        monkeypatch.setattr(delivery.content, "txn_id", lambda message, part: f"forgotten{message.id}.{part}")
    await bot.start()
    await bot.post("the next")
    await phone.expect("the next")
    assert [one.body for one in phone.seen[1:]] == ["only once", "the next"]


async def test_an_answer_finds_a_message_that_was_sent_but_not_yet_marked(bot, phone, dm, monkeypatch):
    offer = {"offer": "remind in 1h: taken", "created_at": bot.world.clock.now()}
    await crash_before_the_mark(bot, monkeypatch, "Shall I?", **offer)
    await phone.react(dm, (await phone.expect("Shall I?")).event, "👍")
    monkeypatch.setattr(delivery.Courier, "deliver", lambda *_: asyncio.Event().wait())
    await bot.start()
    assert await until(bot.tasks) == ["taken"]


async def test_at_default_rate_limits_everything_arrives_once_and_in_order(tmp_path, caplog):
    caplog.set_level(logging.INFO, "bot.matrix.client.api")
    async with Homeserver(tmp_path / "server", rate_limits=True) as server:
        owner = await new_account(server, "owner")
        bot = Bot(tmp_path, await new_account(server, "bot"), owner)
        async with UserClient(owner.url, owner.user, owner.password, tmp_path / "owner") as user:
            await bot.start()
            try:
                await user.open_dm(bot.user)
                await user.receive()
                bodies = [(await bot.post(f"number {number}")).body for number in range(11)]
                assert [(await user.receive()).body for _ in bodies] == bodies
            finally:
                await bot.stop()
    assert "asks for a pause" in caplog.text


async def test_when_a_stranger_joins_the_dm_deliveries_move_and_the_owner_is_told_once(
    bot, phone, dm, stranger
):
    await phone.invite(dm, stranger.user)
    await call(stranger, "post", "join", dm)
    new = await phone.accept_invite()
    assert stranger.user in (await phone.expect("can read", new)).body
    await bot.restart()
    await bot.post("made in the old one", room=dm)
    await bot.post("for the DM", user="local")
    await phone.expect("for the DM", new)
    assert (await said_by(phone, new, bot.user))[1:] == ["made in the old one", "for the DM"]
    assert len(await said_by(phone, dm, bot.user)) == 1


async def test_a_sync_that_repeats_older_state_hides_no_stranger(bot, phone, dm, stranger, monkeypatch):
    """Synapse does so when a message and a join are sent at the same moment."""
    gone = {"type": "m.room.member", "state_key": stranger.user, "content": {"membership": "leave"}}
    get, repeated = Api.get, asyncio.Event()

    async def with_older_state(self, where, **query):
        answer = await get(self, where, **query)
        news = answer.get("rooms", {}).get("join", {}).get(dm)
        if news and any(event["type"] == "m.room.topic" for event in news["timeline"]["events"]):
            news["state"]["events"].append(gone)
            repeated.set()
        return answer

    monkeypatch.setattr(Api, "get", with_older_state)
    await phone.invite(dm, stranger.user)
    new = await phone.accept_invite()
    await phone.expect("can read", new)
    await phone.request("PUT", f"/rooms/{dm}/state/m.room.topic/", {"topic": "now"})
    await repeated.wait()
    await phone.ask(new, "list")
    await bot.post("private", room=dm)
    assert (await phone.expect("private")).room == new


async def test_a_room_that_refuses_is_reported_and_blocks_no_other(bot, phone, dm):
    closed = await phone.create_room()
    alias = f"ops-{phone.device.lower()}"
    await phone.await_join(group := await phone.create_room([bot.user], alias=alias), bot.user)
    refused = await bot.post("never", room=closed, named_room=True)
    await bot.post("by alias", room=f"#{alias}:localhost", named_room=True)
    await phone.expect("by alias", group)
    assert closed in (await phone.expect("was not delivered", dm)).body
    assert (await bot.world.db.messages.get(refused.id)).state is Delivery.REFUSED


async def test_an_alert_that_is_refused_raises_no_other(bot, phone):
    room = await phone.open_dm(bot.user, wait=False)
    await phone.request("PUT", f"/rooms/{room}/state/m.room.power_levels/", {"events_default": 50})
    await bot.start()
    await bot.post("muted", room=room)
    await bot.all_sent()
    assert await bot.world.db.messages.backlog() == {Delivery.REFUSED: 3}  # the greeting, that one, one alert


async def test_reports_ring_alerts_mention_and_text_mentions_nobody(bot, phone, dm, push_gateway):
    await phone.push_to(push_gateway.url)
    await bot.post(f"**Report** for @room and [you](https://matrix.to/#/{phone.user}) <b>")
    await bot.post("Alert", Purpose.ALERT)
    report, alert = await phone.expect("Report"), await phone.expect("Alert")
    assert report.content["m.mentions"] == {}
    assert report.content["formatted_body"].startswith("<strong>Report</strong>")
    assert "<a" not in report.content["formatted_body"]
    assert alert.content["m.mentions"] == {"user_ids": [phone.user]}
    await until(lambda: {report.event, alert.event} <= {push["event_id"] for push in push_gateway.pushes})


async def test_long_texts_and_files_arrive_whole_and_ring_once(bot, phone, dm, push_gateway):
    await phone.push_to(push_gateway.url)
    lines = [f"{number} " + "漢字🔔" * 40 for number in range(200)]
    await bot.post("\n".join(lines), attachment=Attachment("jobs.toml", "name = 'Grüße'"))
    file = await phone.expect("jobs.toml")
    assert "\n".join(one.body for one in phone.seen[1:-1]).split("\n") == lines
    assert [one.content["msgtype"] for one in phone.seen[1:3]] == ["m.text", "m.notice"]
    assert "url" not in file.content
    assert await phone.download(file) == "name = 'Grüße'"
    assert (await pushed(bot, phone, push_gateway))[-1] == phone.seen[1].event


LONG_REPORT, HUGE_REPORT = ("A line of the report.\n" * count + "The end." for count in (400, 20_000))


async def test_in_the_clear_a_long_report_is_a_text_with_the_whole_in_its_thread(
    bot, phone, dm, push_gateway
):
    await bot.restart(allow_plain_rooms=True)
    await phone.push_to(push_gateway.url)
    bot.world.executor.plan("digest", ok(LONG_REPORT))
    await phone.ask(await phone.open_dm(bot.user, encrypted=False), "schedule digest every 1h: Read")
    await bot.world.advance(3605)
    head, rest = await phone.expect("digest"), await phone.expect("The end.")
    assert (head.content["msgtype"], head.body.startswith("✅ digest")) == ("m.text", True)
    assert (rest.thread, rest.body, rest.content["msgtype"]) == (head.event, LONG_REPORT, "m.notice")
    assert (await pushed(bot, phone, push_gateway))[-1] == head.event


@pytest.mark.parametrize("report", [LONG_REPORT, HUGE_REPORT], ids=["long", "huge"])
async def test_an_encrypted_long_report_comes_as_a_file_and_pushes_once(bot, phone, dm, push_gateway, report):
    await phone.push_to(push_gateway.url)
    bot.world.executor.plan("digest", ok(report))
    await bot.world.say("schedule digest every 1h: Read", phone.user)
    await bot.world.advance(3605)
    head = await phone.expect("digest")
    assert head.body.startswith("✅ digest") and "The end." not in head.body
    assert head.content["filename"].endswith(".md")
    assert await phone.download(head) == report
    assert (await pushed(bot, phone, push_gateway))[-1] == head.event


@pytest.mark.parametrize("error", [Refused(413, {}), Away("no connection")])
async def test_a_report_whose_file_is_refused_still_sends_its_head(bot, phone, dm, monkeypatch, error):
    async def too_large(*_):
        raise error

    monkeypatch.setattr(Api, "upload", too_large)
    bot.world.executor.plan("digest", ok(HUGE_REPORT))
    await bot.world.say("schedule digest every 1h: Read", phone.user)
    await bot.world.advance(3605)
    assert (await phone.expect("digest")).content["msgtype"] == "m.text"


@pytest.mark.parametrize("named_room", [False, True])
async def test_messages_leave_a_room_that_was_upgraded(bot, phone, dm, named_room):
    new = (await phone.request("POST", f"/rooms/{dm}/upgrade", {"new_version": "10"}))["replacement_room"]
    await phone.invite(new, bot.user)
    await phone.await_join(new, bot.user)
    await phone.ask(new, "list")
    await bot.post("after the upgrade", room=dm, named_room=named_room)
    assert (await phone.expect("after the upgrade")).room == new


async def test_a_text_that_only_reads_like_a_refusal_is_encrypted(bot, phone, dm):
    await bot.post(UNSIGNED.text)
    assert (await phone.expect("only obey")).encrypted


async def test_a_run_started_by_hand_shows_its_progress_by_silent_edits(bot, phone, dm, push_gateway):
    await phone.push_to(push_gateway.url)
    bot.world.executor.plan("slow", ok("The result", takes=100))
    await bot.world.say("schedule slow daily 03:00: Think", phone.user)
    started = await phone.ask(dm, "run slow")

    async def edited():
        await bot.world.advance(1 if bot.world.clock.elapsed < 90 else 0)
        await asyncio.sleep(0.1)
        return [one for one in phone.seen if one.replaces == started.event]

    assert "running" in (await until(edited))[0].body
    await bot.world.advance(100)
    result = await phone.expect("The result")
    await until(lambda: any(one.replaces and "started" in one.body for one in phone.seen))
    assert [one.event for one in phone.seen if "✅ slow" in one.body] == [result.event]
    assert (await pushed(bot, phone, push_gateway))[-2:] == [started.event, result.event]
    assert await bot.world.db.messages.showing_progress() == []


@pytest.mark.parametrize(("setting", "plan"), [("notify=auto", ok("")), ("notify=never", ok("The result"))])
async def test_a_run_that_sends_no_message_shows_its_outcome_in_its_progress(bot, phone, dm, setting, plan):
    bot.world.executor.plan("quiet", plan)
    await bot.world.say(f"schedule quiet daily 03:00 {setting}: Think", phone.user)
    started = await phone.ask(dm, "run quiet")

    async def ended():
        await bot.world.advance(5)
        return [one for one in phone.seen if one.replaces == started.event and "✅ quiet · ok" in one.body]

    await until(ended)


async def test_a_long_report_that_is_asked_for_can_be_read_in_the_chat_and_rings_once(
    bot, phone, dm, push_gateway
):
    await phone.push_to(push_gateway.url)
    bot.world.executor.plan("digest", ok(LONG_REPORT))
    await bot.world.say("schedule digest every 1h notify=never: Read", phone.user)
    await bot.world.advance(3605)
    head = await phone.ask(dm, "report digest")
    rest = await phone.expect("The end.")
    assert (rest.thread, rest.body) == (head.event, LONG_REPORT)
    assert (await pushed(bot, phone, push_gateway))[-1] == head.event


async def test_after_an_outage_what_presses_goes_first_and_the_reports_as_one(bot, phone, dm):
    await bot.all_sent()
    await bot.stop()
    await bot.world.start()
    bot.world.executor.plan("a", *(ok(f"Number {number}") for number in range(30)))
    await bot.world.say("script a every 1m expires=1830s: x", phone.user)
    await bot.world.say("remind in 35m: Pills", phone.user)
    await bot.world.advance(40 * 60)
    await bot.post("The reply", Purpose.REPLY)
    await bot.world.crash()
    await bot.start()
    bundle = await phone.expect("30 reports")
    assert [one.body for one in phone.seen[1:]] == ["The reply", "🔔 Pills", bundle.body]
    assert re.findall(r"Number (\d+)", bundle.body) == [str(number) for number in range(30)]


async def test_a_reply_passes_messages_that_are_being_sent(bot, phone, dm, monkeypatch):
    await bot.all_sent()
    deliver, going, go_on = delivery.Courier.deliver, asyncio.Event(), asyncio.Event()

    async def slowly(self, message):
        going.set()
        await go_on.wait()
        await deliver(self, message)

    monkeypatch.setattr(delivery.Courier, "deliver", slowly)
    async with bot.world.store.transaction() as db:
        await db.messages.save(
            *(Message(purpose=Purpose.REPORT, user=phone.user, body=body) for body in "123")
        )
    await going.wait()
    await bot.post("reply", Purpose.REPLY)
    go_on.set()
    await phone.expect("3")
    assert [one.body for one in phone.seen[1:]] == ["1", "reply", "2", "3"]


async def test_a_damaged_message_holds_up_no_other(bot, phone, dm):
    await bot.all_sent()
    async with bot.world.store.transaction() as db:
        await db.messages.save(
            *(Message(purpose=Purpose.REPORT, user=phone.user, body=body) for body in "xy")
        )
        await bot.world.store._writer.execute("UPDATE messages SET purpose = '?' WHERE body = 'x'")
    told = await phone.expect("was set aside")
    await bot.all_sent()
    assert sorted((await said_by(phone, dm, bot.user))[1:]) == ["y", told.body]


async def test_all_is_not_well_while_a_message_cannot_leave(bot, phone, dm, monkeypatch):
    await bot.all_sent()
    tried = asyncio.Event()

    async def over_its_limit(*_):
        tried.set()
        raise Away("the homeserver has exceeded its limit")

    with monkeypatch.context() as patch:
        patch.setattr(Api, "put", over_its_limit)
        await bot.post("stuck")
        await tried.wait()
        await bot.world.advance(240)
        assert not bot.door.health().troubled
        await bot.world.advance(360)
        health = bot.door.health()
        assert health.troubled and health.text.endswith(
            "waited for 10m: the homeserver has exceeded its limit"
        )
    await phone.expect("stuck")
    await until(lambda: not bot.door.health().troubled)
