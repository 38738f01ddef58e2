"""A run's files, through a real homeserver to a real client."""

import io

import pytest
from PIL import Image

from bot.matrix.client.api import Api
from bot.matrix.errors import Away
from runner.sent_files import path_of
from runner.spec import SentFile
from tests.bot.matrix.outbound.test_sender import LONG_REPORT, crash_before_the_mark, pushed
from tests.support.waiting import until
from tests.support.world import ok

pytestmark = pytest.mark.slow


def picture():
    Image.new("RGB", (30, 20), "red").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def kept(bot, name, data, size=None):
    file = SentFile("job", "run", name, size or len(data))
    path = path_of(file, bot.world.settings.runner.data_dir)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return file


async def test_files_show_once_after_a_crash_and_one_that_cannot_go_holds_nothing_up(
    bot, phone, dm, monkeypatch
):
    files = kept(bot, "chart.png", picture()), kept(bot, "totals.csv", b"a,b\n")
    await crash_before_the_mark(bot, monkeypatch, "The report", files=files)
    await bot.start()
    await bot.all_sent()

    async def hang_up(*_):
        raise Away("no connection")

    monkeypatch.setattr(Api, "upload", hang_up)
    failing = (
        kept(bot, "big.zip", b"x", 2**30),
        SentFile("job", "run", "gone.txt", 1),
        kept(bot, "cut.txt", b"x"),
    )
    await bot.post("Another", files=failing)
    await bot.post("The last")
    await phone.expect("The last")
    seen = [one for one in await phone.timeline(dm) if one.sender == bot.user][1:]
    chart, totals, big, gone, cut, _ = seen
    assert all(one.encrypted and "url" not in one.content for one in seen)
    assert (chart.content["msgtype"], totals.content["msgtype"]) == ("m.image", "m.file")
    assert chart.content["info"] == {"mimetype": "image/png", "w": 30, "h": 20, "size": len(picture())}
    assert [await phone.download_bytes(one) for one in (chart, totals)] == [picture(), b"a,b\n"]
    assert (chart.body, chart.content["filename"]) == ("The report", "chart.png")
    assert big.body.startswith(
        "Another\n\n⚠️ big.zip was not sent: it has 1,024 MB, and the homeserver takes 50 MB"
    )
    assert [one.content["msgtype"] for one in (big, gone, cut)] == ["m.text", "m.notice", "m.notice"]
    assert "no longer on the bot's disk" in gone.body
    assert "cut.txt was not sent" in cut.body


async def test_a_report_and_its_file_ring_once(bot, phone, dm, push_gateway):
    await phone.push_to(push_gateway.url)
    bot.world.executor.plan("load", ok("It is low.", files=(kept(bot, "chart.png", picture()),)))
    bot.world.executor.plan("load", ok(LONG_REPORT, files=(kept(bot, "totals.csv", b"a,b\n"),)))
    await bot.world.say("script load every 1h: ./plot", phone.user)
    await bot.world.advance(3605)
    short = await phone.expect("It is low.")
    await bot.world.advance(3600)
    long, rest = await phone.expect("A line of the report."), await phone.expect("The end.")
    await until(lambda: long.event in [push["event_id"] for push in push_gateway.pushes])
    assert [push["event_id"] for push in push_gateway.pushes][:2] == [short.event, long.event]
    assert [await phone.download_bytes(one) for one in (short, long)] == [picture(), b"a,b\n"]
    assert (rest.thread, rest.content["msgtype"], rest.body) == (long.event, "m.notice", LONG_REPORT)


async def test_several_files_and_a_long_report_ring_once(bot, phone, dm, push_gateway):
    await bot.all_sent()
    await phone.push_to(push_gateway.url)
    files = (
        kept(bot, "a.csv", b"a\n"),
        kept(bot, "chart.png", picture()),
        SentFile("job", "run", "gone.txt", 1),
    )
    bot.world.executor.plan("load", ok(LONG_REPORT, files=files))
    await bot.world.say("script load every 1h: ./plot", phone.user)
    await bot.world.advance(3605)
    head, chart = await phone.expect("A line of the report."), await phone.expect("chart.png")
    await phone.expect("The end.")
    assert await pushed(bot, phone, push_gateway) == [head.event]
    assert (chart.content["msgtype"], await phone.download_bytes(chart)) == ("m.image", picture())
