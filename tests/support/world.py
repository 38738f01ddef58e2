"""The real store, tick and commands, on a virtual clock and with runs whose results a test decides."""

import asyncio
import hashlib
import itertools
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from datetime import datetime

import pytest

from commands.chat.events import Chat
from commands.core.entry import Core
from commands.core.registry import dispatch
from commands.core.reply import Caller, Heard
from commands.grammar import parse
from runner.config import RunnerConfig
from runner.kinds.traits import Kind
from runner.run import Failure
from runner.spec import EXCERPT_CHARS, Outcome, Pin, Question, RunResult
from runner.workspace.paths import JobFiles
from runner.workspace.revert import revert
from scheduler.engine.clock import Clock
from scheduler.engine.tick import Scheduler
from scheduler.model.message import Delivery
from scheduler.settings import Settings
from scheduler.store.database import Store

OWNER, OTHER_OPERATOR, GUEST = "@owner:test", "@second:test", "@guest:test"
ROOM = "!dm"
MINUTE, HOUR, DAY = 60, 3600, 86_400


def instant(text):
    return datetime.fromisoformat(text).timestamp()


class VirtualClock(Clock):
    """`elapsed` only goes forward, as a timer's clock does. `now` can also be stepped, as a wall clock can."""

    def __init__(self, start):
        self.offset, self.elapsed = start, 0.0
        self.parked = {}
        self.someone_parked = asyncio.Event()

    def now(self):
        return round(self.offset + self.elapsed, 6)

    def timer(self):
        return self.elapsed

    async def wait(self, event, seconds):
        task, alarm = asyncio.current_task(), asyncio.Event()
        self.parked[task] = (self.elapsed + seconds, event, alarm)
        self.someone_parked.set()
        waits = [asyncio.ensure_future(each.wait()) for each in (event, alarm)]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self.parked[task]
            for waiting in waits:
                waiting.cancel()

    def is_parked(self, task):
        return task in self.parked and not any(event.is_set() for event in self.parked[task][1:])

    def next_alarm(self):
        return min((deadline for deadline, *_ in self.parked.values()), default=float("inf"))

    def move_to(self, elapsed):
        self.elapsed = elapsed
        for deadline, _, alarm in self.parked.values():
            if deadline <= elapsed:
                alarm.set()


@dataclass(frozen=True)
class Plan:
    result: RunResult
    report: str = ""
    takes: float = 1


def ok(report="Done.", *, takes=1, tokens=100, cost=None, **fields):
    fields |= {} if cost is None else {"cost": cost, "priced_tokens": tokens}
    return _plan(Outcome.OK, report, takes, silent=not report, tokens_in=tokens, **fields)


def error(reason="it broke", *, takes=1, report="", **fields):
    return _plan(Outcome.ERROR, report, takes, reason=reason, **fields)


def asks(text="rm -r build", kind="approval", call=""):
    return _plan(Outcome.NEEDS_HUMAN, "", 1, question=Question(kind, text, call), tokens_in=100)


def held(*, takes=1, tokens=100, **fields):
    return _plan(Outcome.HELD, "", takes, tokens_in=tokens, **fields)


def outage(reason="502", **fields):
    return _plan(Outcome.OUTAGE, "", 1, reason=reason, **fields)


def hangs():
    return ok(takes=float("inf"))


def _plan(outcome, report, takes, **fields):
    result = RunResult(
        outcome=outcome,
        summary=report.partition("\n")[0].lstrip("# ")[:100],
        excerpt=report[:EXCERPT_CHARS],
        report_chars=len(report),
        digest=hashlib.sha256(report.encode()).hexdigest(),
        **fields,
    )
    return Plan(result, report, takes)


class PlannedExecutor:
    """Gives each run the result that was planned for its job, else `default` (a Plan, or a function of the spec)."""

    def __init__(self, clock, config):
        self.clock, self.config = clock, config
        self.plans, self.default = defaultdict(deque), ok()
        self.serves, self.down, self.queue_length = "Qwen3-14B", None, None
        self.refuses = {}  # why, by a job's `model` option, on a server that answers
        self.started, self.running = [], {}  # specs; stop events by run id
        self.survivors = set()  # run ids that `recover` finds alive
        self.drafts, self.prompts = deque(), []  # what `complete` answers, and what it was asked
        self.drafting_takes = 0
        self.costing = 0  # what each going run has spent, in dollars
        self.spending, self.held = 0, set()  # what each going run has spent; the ids that were asked to hold

    def plan(self, job_name, *plans):
        self.plans[job_name].extend(plans)

    def specs(self, job_name):
        return [spec for spec in self.started if spec.job_name == job_name]

    def prepare(self, kind, model=None):
        pass

    async def run(self, spec):
        served = await self.resolve(spec.options.model) if spec.kind is Kind.AGENT else None
        if served and spec.pin and spec.pin.drifted_to(served):
            return RunResult(outcome=Outcome.DRIFT, served=served)
        if served and self.down:
            return RunResult(outcome=Outcome.OUTAGE, reason=self.down, served=served)
        if served and (refusal := self.refuses.get(spec.options.model)):
            return RunResult(outcome=Outcome.OUTAGE, reason=refusal, served=served, only_model=True)
        plan = self.plans[spec.job_name].popleft() if self.plans[spec.job_name] else self.default
        plan = plan(spec) if callable(plan) else plan
        self.started.append(spec)
        stopped = self.running[spec.run_id] = asyncio.Event()
        try:
            if plan.takes:
                await self.clock.wait(stopped, min(plan.takes, spec.options.timeout))
        finally:
            del self.running[spec.run_id]
        if stopped.is_set():
            return RunResult(outcome=Outcome.CANCELLED, served=served)
        if plan.takes > spec.options.timeout:
            return RunResult(outcome=Outcome.TIMEOUT, reason="it took too long", served=served)
        self.write_report(spec, plan.report)
        return replace(plan.result, served=served)

    def write_report(self, spec, report):
        if report:
            path = JobFiles(self.config.data_dir, spec.job_id).report(spec.run_id)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(report)

    async def recover(self, spec):
        if spec.run_id in self.survivors:
            return RunResult(outcome=Outcome.KILLED, reason="it outlived the bot")
        begun = any(earlier.run_id == spec.run_id for earlier in self.started)
        return RunResult(outcome=Outcome.LOST, reason="its process is gone", begun=begun)

    async def stop(self, run_id):
        if run_id in self.running:
            self.running[run_id].set()

    def spent(self, run_id):
        return self.spending if run_id in self.running else 0

    def cost(self, run_id):
        return self.costing if run_id in self.running else 0

    def hold(self, run_id):
        self.held.add(run_id)

    async def revert(self, job_id, fire_id):
        return revert(JobFiles(self.config.data_dir, job_id), fire_id)

    async def resolve(self, model):
        route = self.config.route_name(model)
        name = (model or "").partition("/")[2] or "default"
        return Pin(route, f"http://{route}.test/v1", name, None if self.down else self.serves)

    async def trouble(self, model, pin):
        return self.down or self.refuses.get(model)

    async def complete(self, model, system, prompt, max_tokens, narrowing=None):
        self.prompts.append((system, prompt))
        if self.down:
            raise Failure(self.down)
        if self.drafting_takes:
            await self.clock.sleep(self.drafting_takes)
        return self.drafts.popleft() if self.drafts else "none", 400, 20

    async def waiting(self, route):
        return self.queue_length

    async def close(self):
        pass


class World:
    def __init__(self, folder, start="2027-01-04T08:00:00Z"):
        self.clock = VirtualClock(instant(start))
        routes = {name: {"base_url": f"http://{name}.test/v1"} for name in ("local", "cloud")}
        config = RunnerConfig(data_dir=folder / "data", models=routes, workspaces={"app": folder})
        # Sweeps are rare here: only a test that steps the clock may depend on one.
        self.settings = Settings(
            runner=config, operators=(OWNER, OTHER_OPERATOR), guests=(GUEST,), sweep_interval=DAY
        )
        self.executor = PlannedExecutor(self.clock, config)
        self._events = itertools.count(1)

    async def start(self, **settings):
        self.settings = replace(self.settings, **settings)
        self.executor.config = self.settings.runner
        self.store = await Store.open(self.settings.runner.data_dir)
        pools = dict.fromkeys(self.settings.pools, self.executor)
        self.scheduler = await Scheduler.open(self.settings, self.store, self.executor, self.clock, pools)
        self.core = Core(self.scheduler)
        self.chat = Chat(self.core)
        self.db = self.store.read
        self._ticking = asyncio.create_task(self.scheduler.serve())
        await self.rest()

    async def crash(self):
        """Ends the bot as SIGKILL would: whatever was not committed is gone."""
        tasks = self._tasks()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.store.close()

    async def restart(self, away=0, **settings):
        await self.crash()
        self.clock.move_to(self.clock.elapsed + away)
        await self.start(**settings)

    def _tasks(self):
        launches = [launch.task for launch in self.scheduler.launches.by_run.values()]
        return [self._ticking, *launches, *self.scheduler.probes.tasks.values(), *self.chat.drafter.tasks]

    async def rest(self):
        """Returns once every task of the scheduler waits for time to pass."""
        while busy := self._busy():
            self.clock.someone_parked.clear()
            parking = asyncio.ensure_future(self.clock.someone_parked.wait())
            await asyncio.wait([parking, *busy], return_when=asyncio.FIRST_COMPLETED)
            parking.cancel()

    def _busy(self):
        stopping = {
            launch.task for launch in self.scheduler.launches.by_run.values() if launch.stopping.is_set()
        }
        return [
            task
            for task in self._tasks()
            if not task.done() and (task in stopping or not self.clock.is_parked(task))
        ]

    async def advance(self, seconds):
        until = self.clock.elapsed + seconds
        await self.rest()
        while (alarm := self.clock.next_alarm()) <= until:
            self.clock.move_to(max(alarm, self.clock.elapsed + 1e-6))
            await self.rest()
        self.clock.move_to(max(until, self.clock.elapsed))

    async def advance_to(self, text):
        await self.advance(instant(text) - self.clock.now())

    async def say(self, text, user=OWNER):
        """A command that must be accepted, as at the CLI. Returns the reply."""
        reply = await self.attempt(text, user)
        assert not reply.refused, reply.text
        return reply

    async def refusal(self, text, user=OWNER):
        """A command that must be refused. Returns the reply's text."""
        reply = await self.attempt(text, user)
        assert reply.refused, reply.text
        return reply.text

    async def attempt(self, text, user=OWNER):
        # Not `core.say`: it waits for a watch's first look, and here time stands still.
        reply = await self.core.perform(Caller(user=user), lambda context: dispatch(context, parse(text)))
        await self.rest()
        return reply

    async def hear(self, text, user=OWNER, room=ROOM, **fields):
        """A chat message. `reply_to` may be a delivered message. Returns its event id."""
        if hasattr(fields.get("reply_to"), "id"):
            fields["reply_to"] = f"${fields['reply_to'].id}"
        fields = {"event": f"$event{next(self._events)}", "sent_at": self.clock.now()} | fields
        await self.chat.hear(Heard(text=text, user=user, room=room, **fields))
        await self.rest()
        return fields["event"]

    async def react(self, message, key, user=OWNER):
        event = f"$event{next(self._events)}"
        await self.chat.react(event=event, user=user, room=ROOM, target=f"${message.id}", key=key)
        await self.rest()

    async def delivered(self):
        """Takes the messages that are ready to send, as the sender would."""
        async with self.store.transaction(wake=False) as db:
            messages = await db.messages.in_state(Delivery.PENDING)
            for message in messages:
                await db.messages.sent(message.id, [f"${message.id}"])
        return messages

    async def bodies(self):
        return [message.body for message in await self.delivered()]

    async def job(self, name):
        (job,) = await self.db.jobs.named(name)
        return job

    async def runs(self, name):
        """Oldest first."""
        return (await self.db.runs.newest(job_id=(await self.job(name)).id, limit=100_000))[::-1]

    async def statuses(self, name):
        return [run.status for run in await self.runs(name)]


@pytest.fixture
async def world(tmp_path):
    """Monday 4 January 2027, 08:00 UTC."""
    world = World(tmp_path)
    await world.start()
    yield world
    await world.crash()
