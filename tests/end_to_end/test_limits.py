"""Past each limit, the real bot says so and goes on, within a cap on its memory and on time."""

import asyncio
import resource

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.cli.client import ask
from bot.problem import Problem
from tests.support.api import deliver, send
from tests.support.programs import require

pytestmark = pytest.mark.slow

MB = 2**20
MEMORY = 1024 * MB
SECONDS = 300  # against a hang: this is no measure of speed


async def test_past_every_limit_the_bot_names_it_and_goes_on(home):
    require("bwrap")
    await home.start()
    resource.prlimit(home.bot.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
    async with asyncio.timeout(SECONDS):
        for past_limits in (of_commands, of_files, of_the_api, of_webhooks, of_web_pages, of_reports):
            await past_limits(home)
        await home.send("remind in 1s: Still here", "🔔 Still here")
    assert "MemoryError" not in home.bot.log


async def say(home, text):
    return await asyncio.to_thread(ask, home.bot.data_dir, "say", text)


async def refusal(home, text):
    return (await say(home, text))[1]["error"]["message"]


async def of_commands(home):
    assert "1,000,000 characters" in await refusal(home, "remind in 1h: " + "x" * 15 * MB)
    assert "32,000" in await refusal(home, "remind in 1h: " + "x" * 32_001)
    assert "up to 64" in await refusal(home, f"script {'n' * 65} in 1h: date")
    assert "8,000" in await refusal(home, f"script a in 1h note={'n' * 900_000}: date")
    with pytest.raises(Problem, match="16 MB"):
        await say(home, "x" * 17 * MB)
    assert (await say(home, "list"))[1]["jobs"] == []


async def of_files(home):
    await home.phone.upload(home.room, "jobs.toml", "#" * 5_000_001)
    await home.phone.expect("at most 5 MB")
    await home.phone.upload(home.room, "huge.log", "#" * 20_000_001, "What is wrong?")
    await home.phone.expect("larger than 20 MB")
    assert "250,000 lines" in await refusal(home, "import\n" + "#\n" * 251_000)
    assert "nested too deeply" in await refusal(home, "import\n" + '{"a":' * 150_000)
    crontab = "".join(f"0 9 * * * echo {number:x}{'y' * (number % 7)}\n" for number in range(12_000))
    assert "10,000 jobs" in await refusal(home, f"import\n{crontab}")


async def of_the_api(home):
    _, made = await asyncio.to_thread(ask, home.bot.data_dir, "token", '["new", "ci", null]')
    url, headers = f"{home.bot.url}/api/jobs", {"Authorization": f"Bearer {made['secret']}"}
    assert (await send("POST", url, headers=headers, data=b" " * (MB + 1))).status == 413
    assert (await send("POST", url, headers=headers, data=b"[" * MB)).status == 400
    long_task = await send("POST", url, headers=headers, json={"kind": "reminder", "task": "x" * 32_001})
    assert (long_task.status, "32000" in long_task.message) == (400, True)


async def of_webhooks(home):
    hook = (await say(home, "script slow on webhook: sleep 600"))[1]["webhook"]
    assert (await deliver(hook, b"x" * 24 * MB))["outcome"] == "too_large"
    await home.phone.expect("over 2 MB")
    assert "25 MB" in (await deliver(hook, b"x" * 26 * MB))["message"]
    assert [(await deliver(hook, {})).status for _ in range(101)] == [202] * 100 + [503]
    flood = await asyncio.gather(*(deliver(hook | {"secret": "wrong"}, b"x" * MB) for _ in range(20)))
    assert {answer.status for answer in flood} == {401}
    while (await deliver(hook | {"secret": "wrong"}, {})).status != 429:
        pass
    await say(home, "remove slow")


async def of_web_pages(home):
    async def endless(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        while True:
            await response.write(b"<p>More</p>" * 100_000)

    async with RawTestServer(endless) as server:
        text, _ = await say(home, f"watch page every 1h url={server.make_url('/')}")
        assert "20 MB" in text + (await home.bot.finished_run("page"))["reason"]


async def of_reports(home):
    await say(home, "script endless in 1s: yes")
    assert "16 MB" in (await home.bot.finished_run("endless"))["reason"]
    await say(home, "script long in 1s: yes 'A line of a report.' | head -c 15000000; echo The end.")
    head = await home.phone.expect("✅ long")
    assert len(head.body) < 2_000 and head.content["info"]["size"] > 15_000_000
    link = (await home.bot.finished_run("long"))["url"]
    page, whole = await send("GET", link), await send("GET", f"{link}/report.md")
    assert (page.status, len(page.text) < MB) == (200, True)
    assert "The end." in whole.text[-100:]
