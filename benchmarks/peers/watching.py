"""The tokens that a day of checking a page costs."""

import time

from benchmarks.peers.figures import OURS, note, ratio, show

CHECKS_A_DAY = 288
PAGE = "<html><body><main><h1>Kettle</h1><p>A steel kettle of 1.7 litres.</p><p>{}</p></main></body></html>"
STATES = ("Sold out.", "In stock, at 49 euros.", "In stock, at 39 euros.")
TASK = "Say what changed on the page."
PRE_CHECK = """\
import pathlib, urllib.request
page, seen = urllib.request.urlopen({url!r}).read().decode(), pathlib.Path(__file__).with_suffix(".seen")
changed = seen.exists() and seen.read_text() != page
seen.write_text(page)
print(page if changed else '{{"wakeAgent": false}}')
"""


async def day(stage):
    model, url = stage.model, f"{stage.model.address}/page"
    bot = await stage.agent(OURS, fetch={"allow_private": ["127.0.0.1"]})
    peers = {name: await stage.agent(name) for name in ("nanobot", "Hermes", "OpenClaw")}

    async def spent(name):
        return sum([await stage.real.count(each.prompt) for each in model.requests.pop(name)])

    # The least that a plain job can cost: its first request, before it has fetched anything.
    tokens = {}
    for name, peer in peers.items():
        await peer.fire(f"Read {url} and tell me if it has changed.", 0.1)
        tokens[f"{name}, a plain job, at least"] = [CHECKS_A_DAY * await spent(name)]

    script = peers["Hermes"].process.home / ".hermes/scripts/check.py"
    script.parent.mkdir(exist_ok=True)
    script.write_text(PRE_CHECK.format(url=url))
    model.page = PAGE.format(STATES[0])
    await bot.say(f"watch kettle every 1d url={url}: {TASK}")
    checks = 9 if stage.quick else CHECKS_A_DAY
    for check in range(checks):
        model.page = PAGE.format(STATES[check * len(STATES) // checks])
        began = time.time()
        await bot.say("run kettle")
        await peers["Hermes"].fire(TASK, 0, script.name)
        await bot.at_rest(began)
    assert [len(model.requests[name]) for name in (OURS, "Hermes")] == [len(STATES) - 1] * 2
    tokens[OURS], pre_checked = [await spent(OURS)], [await spent("Hermes")]
    show("A day of checking a page every 5 minutes, which changes twice (tokens)", tokens, scale=1)
    note("Hermes with a script of the owner's as a pre-check", f"{pre_checked[0]:,}")
    note(f"{OURS} / that", ratio(tokens[OURS], pre_checked))
