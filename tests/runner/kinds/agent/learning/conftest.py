from dataclasses import dataclass

import pytest

from runner.journal import tool_calls
from runner.workspace.paths import JobFiles
from tests.support.agent_world import agent_world
from tests.support.scripted_model import call
from tests.support.world import DAY, HOUR


@dataclass
class Fired:
    run: object
    requests: list
    calls: list
    messages: list


class Bot:
    """One job, named `job`, on the real scheduler and agent."""

    def __init__(self, world, model, home):
        self.world, self.model, self.home, self._gap = world, model, home, DAY

    async def daily(self, task, options=""):
        await self.world.say(f"schedule job daily 08:30 {options}: {task}")

    async def hourly(self, task, options=""):
        self._gap = HOUR
        await self.world.say(f"schedule job every 1h {options}: {task}")

    async def fire(self, command=None):
        before = len(self.model.requests)
        if command:
            await self.world.say(command)
        await self.world.advance(1 if command else self._gap)
        run = (await self.world.runs("job"))[-1]
        journal = JobFiles(self.world.settings.runner.data_dir, run.job_id).journal(run.fire)
        return Fired(run, self.model.requests[before:], tool_calls(journal), await self.world.bodies())

    async def requests(self, fires):
        return [len((await self.fire()).requests) for _ in range(fires)]

    async def learnt(self):
        return (await self.world.say("show job")).data["plan"]["learnt"]


def needing(*reads, report="Fine."):
    """A model that takes each (text, call) in turn, and makes the call unless its prompt has the text."""

    def answer(request):
        made = len(request.results)
        lacking = [each for text, each in reads if not text or text not in request.messages[1]["content"]]
        return lacking[made] if made < len(lacking) else report

    return answer


def pages(site, *names):
    """Serves a page for each name, and gives what `needing` takes."""
    site.pages |= {f"/{name}": f"The {name} page. " + "It has some plain words on it. " * 8 for name in names}
    return [(f"{site.url(f'/{name}')}:\n", call("fetch", url=site.url(f"/{name}"))) for name in names]


def feed(*titles):
    items = "".join(
        f"<item><title>{title}</title><link>https://news.example/{title.split()[0].lower()}</link>"
        f"<description>More on {title}.</description></item>"
        for title in titles
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


@pytest.fixture
async def bot(model, tmp_path):
    async with agent_world(tmp_path, model.route()) as world:
        yield Bot(world, model, tmp_path / "home")
