"""What is done to the bot. The seed fixes the order of events and the delays; the machine adds its own."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from benchmarks.chaos import disk
from benchmarks.chaos.audit import audit
from benchmarks.chaos.evidence import Evidence, Grid, is_settled, read_books
from benchmarks.chaos.stage import PATIENCE, staged
from benchmarks.chaos.work import Commands, read_traces
from tests.support.waiting import until

# Where kills are aimed, and how many of each 20. Most land a random time later.
MOMENTS = {
    "start-up": 3,
    "recovery": 2,
    "claim": 3,
    "script": 2,
    "tool call": 1,
    "model request": 2,
    "send": 3,
    "command": 3,
    "any": 1,
}


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    kills: int = 200  # these three are minimums
    commands: int = 200
    fires: int = 1000
    outages: int = 5  # of Synapse, and as many of the model server
    full_disks: int = 10
    moments: tuple = tuple(Counter(MOMENTS).elements())
    sabotage: str | None = None


SHORT = Plan(kills=len(MOMENTS), commands=12, fires=20, outages=1, full_disks=2, moments=tuple(MOMENTS))


async def run(plan, folder, goes_on=lambda progress: True):
    """`goes_on` hears of each kill, and can end the run early. It is audited all the same."""
    async with staged(folder, plan.sabotage) as stage:
        return audit(await Storm(plan, stage).rage(goes_on))


class Storm:
    def __init__(self, plan, stage):
        self._plan, self._stage = plan, stage
        self._bot, self._phone = stage.bot, stage.phone
        self._random = random.Random(plan.seed)
        self._commands = Commands(random.Random(plan.seed))
        self._kills, self._outages = Counter(), Counter()
        self._typing = []
        self._edits = defaultdict(list)

    async def rage(self, goes_on):
        await self._begin()
        plan, moments = self._plan, []
        outages = [self._stop_synapse, self._stop_model] * plan.outages + [self._fill_disk] * plan.full_disks
        before_kill = dict(zip(self._random.sample(range(plan.kills), len(outages)), outages, strict=True))
        while (kills := self._kills.total()) < plan.kills or self._fires() < plan.fires:
            moments = moments or self._random.sample(plan.moments, len(plan.moments))
            if outage := before_kill.get(kills):
                await outage()
            await self._kill_at(moments.pop())
            await asyncio.gather(*self._typing)
            while len(self._commands.names) < plan.commands * min((kills + 1) / plan.kills, 1):
                await self._type()
            self._launch()
            if not goes_on(f"{kills + 1} kills, {self._fires()} fires, {len(self._commands.names)} commands"):
                break
        return await self._end()

    async def _begin(self):
        self._launch()
        await self._bot.has_logged("ready")
        self._start_seconds = time.time() - self._launched
        await self._phone.expect("Nightbell is ready", self._stage.room, PATIENCE)
        self._first_fires = await self._stage.make_recurring_jobs()

    def _launch(self):
        self._launched = time.time()
        self._bot.launch()

    def _fires(self):
        """Those that are known to have started."""
        traces = read_traces(self._stage.witness).values()
        reminders = sum(message.body.startswith("🔔") for message in self._phone.seen)
        return reminders + sum(step == 1 for trace in traces for step, _ in trace)

    async def _type(self):
        await self._phone.send(self._stage.room, self._commands.next())

    async def _edit(self):
        task, sent = self._random.choice(list(self._first_fires)), time.time()
        await self._bot.ask(f"edit {task.name}: {task.text(len(self._edits[task]) + 1)}")
        self._edits[task].append((sent, time.time()))

    async def _kill_at(self, moment):
        async with asyncio.timeout(PATIENCE), self._reaching(moment):
            assert self._bot.running, f"The bot ended by itself:\n{self._bot.log[-3000:]}"
            await self._bot.kill()
        self._kills[moment] += 1

    @asynccontextmanager
    async def _reaching(self, moment):
        # Even on a logarithmic scale, as a commit takes a millisecond and a run a second.
        jitter, share = 10 ** self._random.uniform(-3, -0.5), self._random.random()
        if moment == "start-up":
            await asyncio.sleep(share * self._start_seconds)
            yield
            return
        await self._bot.has_logged("ready")
        if moment != "recovery":
            await self._edit()
        if moment in ("script", "tool call"):
            async with self._holding("script" if moment == "script" else "agent"):
                yield
        elif moment == "send":
            async with self._stage.tap.watching("/send/", withhold=True) as accepted:
                await accepted.wait()
                yield
        else:
            if moment == "command":
                await self._command_arrives()
            elif moment == "model request":
                await self._model_is_asked()
            elif moment == "claim":
                now = time.time()
                await asyncio.sleep(min((at - now) % task.period for task, at in self._first_fires.items()))
            await asyncio.sleep(share * 3 if moment == "any" else jitter)
            yield

    @asynccontextmanager
    async def _holding(self, kind):
        hold, held = self._stage.witness / f"hold-{kind}", self._stage.witness / "held"
        # Emptied and never deleted, or the agent that is at work would be reported for that.
        held.write_text("")
        hold.write_text("yes")
        await until(held.read_text, PATIENCE)
        yield
        hold.write_text("")

    async def _command_arrives(self):
        """Or the key that goes before it."""
        await self._bot.has_logged("Connected")
        async with self._stage.tap.watching("/sync", f'"sender":"{self._phone.user}"'.encode()) as synced:
            self._typing = [asyncio.create_task(self._type())]
            await synced.wait()

    async def _stop_synapse(self):
        """Just as it has taken a message, which the bot will not hear of."""
        async with asyncio.timeout(PATIENCE), self._stage.tap.watching("/send/", withhold=True) as accepted:
            await accepted.wait()
            await self._stage.homeserver.stop()
        await self._outage("Synapse", self._stage.homeserver)

    async def _stop_model(self):
        """In the middle of a request."""
        await self._model_is_asked()
        await self._stage.model.stop()
        await self._outage("model server", self._stage.model)

    async def _fill_disk(self):
        """While an agent is at work, and with a command on its way."""
        await self._bot.has_logged("ready")
        await self._model_is_asked()
        greedily = self._outages["full disk"] % 2 == 1
        await asyncio.gather(
            disk.fill(self._bot.data_dir, self._random.uniform(3, 8), greedily=greedily), self._type()
        )
        self._outages["full disk"] += 1

        async def has_noticed():
            return (await self._bot.ask("status"))["status"]["healthy"]

        await until(has_noticed, PATIENCE)

    async def _model_is_asked(self):
        """By an agent that has made a tool call, and so has something that it could repeat."""
        requests = self._stage.model.requests
        before = len(requests)
        await until(lambda: any(request.results for request in requests[before:]), PATIENCE)

    async def _outage(self, name, server):
        await asyncio.sleep(self._random.uniform(1, 4))
        await server.start()
        self._outages[name] += 1

    async def _end(self):
        """Lets the last bot finish all that is left. If it does not, the audit says what is missing."""
        bot, grids = self._bot, {}
        await bot.has_logged("ready")
        for task, first in self._first_fires.items():
            before = time.time()
            await bot.ask(f"pause {task.name}")
            grids[task] = Grid(first, task.period, before, time.time())
        with suppress(TimeoutError):
            await self._drain()
        await bot.stop()
        with suppress(TimeoutError):
            await until(lambda: not self._stage.processes(), 20)
        books = await read_books(bot.data_dir, [one.event for one in self._phone.seen])
        with suppress(TimeoutError):  # the phone may still be waiting for the last keys
            await until(lambda: set(books.sent.values()) <= {one.event for one in self._phone.seen})
        return Evidence(
            kills=self._kills,
            outages=self._outages,
            grids=grids,
            edits=self._edits,
            one_shots=self._commands.tasks,
            commands=self._commands.names,
            timeline=[
                one for one in await self._phone.timeline(self._stage.room) if one.sender != self._phone.user
            ],
            traces=read_traces(self._stage.witness),
            requests=self._stage.model.requests,
            processes=[" ".join(process.cmdline()) for process in self._stage.processes()],
            log=bot.log,
            books=books,
        )

    async def _drain(self):
        """Commands are answered in order, so the last one's reply says that none is left."""
        await self._type()
        last = self._commands.names[-1]
        async with asyncio.timeout(PATIENCE + self._plan.fires):
            await until(lambda: any(f"{last} is" in message.body for message in self._phone.seen), None)
            while not await is_settled(self._bot.data_dir):
                await asyncio.sleep(0.5)
