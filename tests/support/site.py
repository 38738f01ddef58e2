"""The real listener over a `world`, and a busy household of jobs to look at."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import aiohttp
import lxml.html
import pytest
from yarl import URL

from bot.config.schema import Config
from bot.web.server import listening
from runner.journal import Journal
from runner.workspace.paths import JobFiles
from tests.support.bot_process import free_port
from tests.support.world import DAY, HOUR, asks, error, hangs, ok

REPORT = """\
# Three commits, and one branch unfinished

Yesterday went to the **payment retry** fix. It is merged, and the nightly build has passed since.

## Commits

| Commit | Change | Lines |
|---|---|--:|
| `a41f9c2` | Retry a declined charge once | 48 |
| `7be03d1` | Round tax before adding shipping | 112 |
| `c90aa17` | Drop the old export | 1,204 |

## Unfinished

- `feature/invoices` is 4 commits ahead, and has [no pull request](https://example.org/pulls).
- One test is still skipped:

```python
@pytest.mark.skip("rounding")  # until the tax table is settled
def test_total_includes_tax(cart):
    assert cart.total(rate=0.19) == Decimal("11.90")
```

> The release is due on Friday.
"""
WIDE_TABLE = """\
| Pull request | Author | Opened | Checks | Waits for | Notes |
|---|---|---|---|---|---|
| #412 Retry a declined charge once | build bot | 4 Jan 2027 | 12 of 12 | a second review | \
It changes how a declined card is handled, so the people who run the payment service should see it first. |
| #415 Drop the old export | release bot | 5 Jan 2027 | 9 of 12 | its tests | None |
"""
LONG_OUTPUT = "".join(f"compiling module {n}\n" for n in range(3000)) + "error: gh is not logged in"
FERRY = ok(
    "The first ferry leaves at 14:35.\n\nTickets: `https://ferry.example/tickets/winter-timetable-2027`",
    unverified=(
        "14:35",
        "https://ferry.example/tickets/winter-timetable-2027",
        "notices.xml could not be read.",
    ),
    sources=("https://ferry.example/timetables/harbour-to-the-islands?season=winter", "notes/travel.md"),
)


@dataclass
class Page:
    url: URL
    status: int
    headers: dict
    source: str

    def find(self, selector):
        return lxml.html.fromstring(self.source).cssselect(selector)

    def texts(self, selector):
        return [" ".join(each.text_content().split()) for each in self.find(selector)]

    @property
    def text(self):
        return " ".join(self.texts("main, footer"))

    def links(self, selector="a"):
        return [str(self.url.join(URL(each.get("href")))) for each in self.find(selector)]


class Site:
    def __init__(self, world, config, client):
        self.world, self.config, self.client = world, config, client

    async def get(self, url):
        async with self.client.get(url) as response:
            return Page(response.url, response.status, response.headers, await response.text())

    async def run_link(self, target):
        return (await self.world.say(f"report {target}")).data["run"]["url"]

    async def job_link(self, name):
        return (await self.world.say(f"show {name}")).data["url"]

    async def overview_link(self):
        return (await self.world.say("status")).data["status"]["url"]

    async def ran(self, *plans, name="standup"):
        """Runs a job by hand once for each plan, making it if need be. Returns the last run's link."""
        if not await self.world.db.jobs.named(name):
            await self.world.say(f"schedule {name} daily 03:00 tz=Europe/Berlin: Summarise the commits")
        for plan in plans:
            self.world.executor.plan(name, plan)
            await self.world.say(f"run {name}")
            await self.world.advance(min(plan.takes, 30) + 1)
        return await self.run_link((await self.world.runs(name))[-1].id)

    def journal(self, run, *calls):
        """Each call is a tool's name, its arguments and its result; None if it has none yet."""
        journal = Journal(JobFiles(self.config.data_dir, run.job_id).journal(run.fire), run.id)
        for name, arguments, result in calls:
            journal.append("reply", 0, sync=False, text="", calls=[{"name": name, "arguments": arguments}])
            if result is not None:
                journal.append("result", 0, sync=False, text=result)

    async def fill(self):
        """Jobs in every condition, with a month of history. Returns a link to each kind of page."""
        say, executor = self.world.say, self.world.executor
        await say("timezone Europe/Berlin")
        await say(
            "schedule standup daily 08:45 workspace=app: Summarise yesterday's commits, and what is unfinished"
        )
        days = [
            ok(f"{n % 5 + 2} commits", takes=20 + n * 7 % 23, tokens=2000 + n * 617 % 1900) for n in range(25)
        ]
        days[9], days[17] = error("git is locked", takes=4), ok("")
        executor.plan("standup", *days, ok(REPORT.replace("4 commits", "2 commits"), takes=31, tokens=3100))
        executor.plan("standup", ok(REPORT, takes=38, tokens=3400, tokens_out=412))
        prices = [1299] * 6 + [1249] * 5 + [899] * 3 + [1099] * 8 + [949, 949, 779, 779, 749]
        executor.plan("gpu", *(ok("", tokens=0, seen="-", number=price) for price in prices))
        await say("watch gpu daily 08:00 url=https://shop.example/card below=800 expires=90d")
        await self.world.advance(26 * DAY - HOUR)
        for text in (
            "schedule prs every 10m: List the pull requests that wait for me",
            "schedule tidy daily 21:00: Clear out old builds",
            "schedule weekly-repository-health weekly mon 07:00: Check the dependencies",
            "schedule inbox every 3h: Sort the new mail",
            "schedule notes after standup: File the summary",
            "schedule garden daily 18:30 tz=Asia/Tokyo: Will it freeze tonight?",
            "script disk every 5m: df -h /",
            "remind in 7h: Collect the parcel",
            "pause garden",
        ):
            await say(text)
        executor.plan("prs", *[error("gh is not logged in")] * 4)
        executor.plan("tidy", asks())
        await say("run tidy")
        await self.world.advance(HOUR)
        await say("schedule ferry daily 06:00: When does the first ferry leave?")
        await say("script book after ferry: ./book")
        unconfirmed = await self.ran(FERRY, name="ferry")
        await say("teach ferry: Give the times in bold")
        table = await self.ran(ok(f"Two wait for you.\n\n{WIDE_TABLE}", cost=0.02), name="reviews")
        approved = await self.ran(asks("git push origin main"), name="publish")
        await say("approve publish")
        await self.world.advance(5)
        executor.default = hangs()
        await say("run weekly-repository-health")
        await say("run inbox")
        await say("run notes")
        await self.world.advance(83)
        self.journal(
            (await self.world.runs("standup"))[-1],
            (
                "shell",
                {"command": "git log --since=yesterday --stat"},
                "a41f9c2 Retry a declined charge once",
            ),
            ("read_file", {"path": "tests/test_cart.py"}, "def test_total_includes_tax(cart): ..."),
        )
        self.journal(
            (await self.world.runs("prs"))[0],
            ("list_files", {"path": "."}, "README.md"),
            ("shell", {"command": "make prs"}, f"[exit 2]\n{LONG_OUTPUT}"),
        )
        return {
            "failed": await self.run_link("prs"),
            "table": table,
            "approved": approved,
            "watch": await self.job_link("gpu"),
            "run": await self.run_link("standup"),
            "question": await self.run_link("tidy"),
            "unconfirmed": unconfirmed,
            "held": await self.run_link("book"),
            "live": await self.run_link((await self.world.runs("inbox"))[-1].id),
            "job": await self.job_link("standup"),
            "disabled": await self.job_link("prs"),
            "overview": await self.overview_link(),
            "expired": f"{self.config.http.url}/run/gone",
        }


@asynccontextmanager
async def serving(world, prefix=""):
    address = f"127.0.0.1:{free_port()}"
    config = Config(
        data_dir=world.settings.runner.data_dir,
        http={"listen": address, "public_url": f"http://{address}{prefix}"},
    )
    world.scheduler.settings = replace(world.scheduler.settings, public_url=config.http.url)
    async with listening(config, world.core, lambda: True), aiohttp.ClientSession() as client:
        yield Site(world, config, client)


@pytest.fixture
async def site(world):
    async with serving(world) as site:
        yield site
