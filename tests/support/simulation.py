"""A seeded life of many jobs on the real tick and store, audited from outside.

The auditor counts the fires that each job is owed from the commands that were sent and the alerts
that were delivered. It never reads the schedule's stored position.
"""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass

from runner.kinds.traits import Kind
from scheduler.model.message import Purpose
from scheduler.model.run import Lane, Trigger
from scheduler.model.states import SKIPS, Status
from scheduler.schedules.schedule import Schedule, count_fires, last_fire
from tests.support.world import DAY, HOUR, MINUTE, World, asks, error, hangs, ok

ZONES = (
    "UTC",
    "Europe/Berlin",
    "America/New_York",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Asia/Kolkata",
)
OPTIONS = ("", "", "", "retries=1", "catchup=1h", "overload=skip", "priority=50", "timeout=5m")


@dataclass
class Account:
    schedule: Schedule
    tz: str
    counted_until: float
    active: bool = True
    owed: int = 0
    last_due: float = 0

    def count(self, now):
        if self.active and now > self.counted_until:
            self.owed += count_fires(self.schedule, self.tz, self.counted_until, now)
            self.last_due = last_fire(self.schedule, self.tz, self.counted_until, now) or self.last_due
            self.counted_until = now

    def restart(self, now):
        self.counted_until = max(now, self.last_due)


class Simulation:
    def __init__(self, folder, seed, start="2027-01-04T08:00:00Z"):
        self.random = random.Random(seed)
        self.world = World(folder, start)
        self.world.executor.default = self._plan
        self.accounts, self.names = {}, {}
        self.caps = {"max_concurrent": 4, "scheduled.max_concurrent": 2}
        self.reports, self.events = Counter(), Counter()
        self.warnings, self.sources_down = set(), set()  # run ids

    async def live(self, jobs, days, events_a_day):
        world = self.world
        await world.start(max_jobs=jobs, sweep_interval=6 * HOUR, probe_interval=10 * MINUTE)
        try:
            for number in range(jobs):
                await self._make(f"job{number}")
            happenings = (
                self._edit,
                self._pause,
                self._revive,
                self._revive,
                self._run,
                self._stop,
                self._tune,
            )
            happenings += (self._crash, self._step_clock, self._outage, self._swap, self._approve)
            while world.clock.elapsed < days * DAY:
                await self._pass(self.random.expovariate(events_a_day / DAY))
                if self.random.random() < 0.5:
                    await self._to_next_fire()
                happening = self.random.choice(happenings)
                self.events[happening.__name__.strip("_")] += 1
                await happening(self.random.choice(list(self.accounts)))
                await self._read_messages()
            await self._wind_up()
            return await self._audit()
        finally:
            await world.crash()

    def _plan(self, spec):
        self._check_caps(spec)
        takes, draw = self.random.choice((0.5, 20, 200, 900)), self.random.random()
        failure_rate = 0.6 if spec.job_name.endswith("7") else 0.05
        if draw < failure_rate:
            return error(takes=takes)
        if draw > 0.99:
            return hangs() if draw > 0.995 or spec.kind is Kind.SCRIPT else asks()
        if spec.kind is Kind.AGENT and draw < failure_rate + 0.05:
            self.sources_down.add(spec.run_id)
            return error("503", takes=takes, source_down=True)
        if spec.kind is Kind.AGENT and draw > 0.94:
            return ok("News at 14:35.", takes=takes, unverified=("14:35",))
        return ok("News." if draw > 0.8 else "", takes=takes, tokens=0 if spec.kind is Kind.SCRIPT else 100)

    def _check_caps(self, spec):
        launches = self.world.scheduler.launches.by_run
        going = [launches[run_id].run for run_id in (*self.world.executor.running, spec.run_id)]
        assert len({run.job_id for run in going}) == len(going), f"{spec.job_name} overlaps itself"
        assert len(going) <= self.caps["max_concurrent"]
        if launches[spec.run_id].run.lane is Lane.SCHEDULED:
            assert sum(run.lane is Lane.SCHEDULED for run in going) <= self.caps["scheduled.max_concurrent"]

    def _when(self):
        hour, minute = self.random.choice((0, 1, 2, 2, 9, 9, 9, 17)), self.random.choice((0, 0, 30))
        clock = f"{hour:02}:{minute:02}"
        whens = (f"daily {clock}", f"weekdays {clock}", f"weekly sun {clock}", f"weekly mon,thu {clock}")
        calendars = (
            f"daily {clock},20:15",
            f"monthly 30,last {clock}",
            f"monthly last sun {clock}",
            f"every 2 weeks on sun 0{hour % 10}:30",
            "every 100m between 01:00 and 09:00 on sun",
            f"cron {minute} {hour} ? * 0#1,0L from 2027-02-01",
            "every day",
        )
        return self.random.choice(
            (*whens, *calendars, f"monthly 1 {clock}", "every 17h", "every 3d", f"cron {minute} */12 * * *")
        )

    async def _make(self, name):
        command, options = self.random.choice(("schedule", "schedule", "script")), self.random.choice(OPTIONS)
        await self.world.say(
            f"{command} {name} {self._when()} tz={self.random.choice(ZONES)} {options}: work"
        )
        job = await self.world.job(name)
        self.accounts[name], self.names[job.id] = Account(job.schedule, job.tz, self.world.clock.now()), name

    async def _pass(self, seconds):
        await self.world.advance(seconds)
        await self._read_messages()

    async def _to_next_fire(self):
        """The moments around a fire are where faults hide."""
        wake = await self.world.db.jobs.next_wake() or 0
        await self._pass(max(0, wake - self.world.clock.now() + self.random.choice((-0.001, 0, 0.1, 10))))

    async def _read_messages(self):
        for message in await self.world.delivered():
            if message.purpose is Purpose.REPORT:
                self.reports[message.run_id] += 1
                if message.body.startswith("⚠️"):
                    self.warnings.add(message.run_id)
        for name, account in self.accounts.items():
            if account.active and (disabled_at := await self._disabled_at(name)):
                account.count(disabled_at)
                account.active = False
            account.count(self.world.clock.now())

    async def _disabled_at(self, name):
        if (job := await self.world.job(name)).state != "dead_letter":
            return None
        runs = await self.world.db.runs.newest(job_id=job.id)
        return next(run.finished_at for run in runs if run.status in (Status.ERROR, Status.TIMEOUT))

    async def _edit(self, name):
        account = self.accounts[name]
        if self.random.random() < 0.5:
            await self.world.say(f"edit {name}: other work")
            return
        await self.world.say(f"edit {name} {self._when()} tz={self.random.choice(ZONES)}")
        job, now = await self.world.job(name), self.world.clock.now()
        account.schedule, account.tz = job.schedule, job.tz
        if account.last_due > now + HOUR:
            account.last_due = 0  # a new schedule is how an owner says that the clock is right now
        account.restart(now)

    async def _pause(self, name):
        if not (await self.world.attempt(f"pause {name}")).refused:
            self.accounts[name].active = False

    async def _revive(self, _):
        for name, account in self.accounts.items():
            if not account.active:
                await self.world.say(
                    f"{'resume' if (await self.world.job(name)).state == 'paused' else 'enable'} {name}"
                )
                account.active = True
                account.restart(self.world.clock.now())

    async def _run(self, name):
        await self.world.attempt(f"run {name}")

    async def _stop(self, name):
        running = await self.world.db.runs.with_status(Status.RUNNING)
        await self.world.attempt(f"stop {running[0].id if running else name}")

    async def _approve(self, _):
        for run in await self.world.db.runs.asking():
            await self.world.say(f"approve {run.id}")

    async def _tune(self, _):
        caps = {
            "max_concurrent": self.random.randint(2, 6),
            "scheduled.max_concurrent": self.random.randint(1, 4),
        }
        self.caps = {name: max(cap, self.caps[name]) for name, cap in caps.items()}
        await self.world.say("governor " + " ".join(f"{name}={cap}" for name, cap in caps.items()))
        await self._pass(6)  # runs admitted under the old caps may still be in their stagger
        self.caps = caps

    async def _crash(self, _):
        self.world.executor.survivors = {
            run for run in self.world.executor.running if self.random.random() < 0.5
        }
        await self.world.restart(away=self.random.choice((0, 20, HOUR, 2 * DAY)))

    async def _step_clock(self, _):
        self.world.clock.offset += self.random.choice((-3 * HOUR, -20 * MINUTE, -1, 30, 2 * HOUR, DAY))
        await self.world.say("governor max_concurrent=" + str(self.caps["max_concurrent"]))  # wakes the tick

    async def _outage(self, _):
        self.world.executor.down = "the connection was refused"
        await self._pass(self.random.choice((MINUTE, 3 * HOUR, DAY)))
        self.world.executor.down = None

    async def _swap(self, _):
        self.world.executor.serves = f"model-{self.random.randrange(1000)}"
        await self._pass(self.random.choice((MINUTE, 5 * HOUR)))
        await self.world.say("repin all")

    async def _wind_up(self):
        await self.world.say("pause all")
        for account in self.accounts.values():
            account.active = False
        await self._pass(2 * DAY)

    async def _audit(self):
        starts = Counter(spec.run_id for spec in self.world.executor.started)
        assert max(starts.values()) == 1, "a run was started twice"
        outcomes = Counter()
        for name, account in self.accounts.items():
            fires = defaultdict(list)
            for run in await self.world.runs(name):
                fires[run.fire].append(run)
            for runs in fires.values():
                assert [run.attempt for run in runs] == list(range(1, len(runs) + 1))
                assert not runs[-1].live, f"a fire of {name} has no outcome"
                assert Status.OK not in [run.status for run in runs[:-1]], f"a fire of {name} was done twice"
                assert self.reports[runs[-1].id] == (runs[-1].status is Status.OK and not runs[-1].silent)
                assert (runs[-1].id in self.warnings) == runs[-1].unconfirmed
                down = [run for run in runs if run.id in self.sources_down and run.status is Status.ERROR]
                assert down in ([], runs[-1:]), f"{name} was retried for a source that was down"
                self.events.update(unconfirmed=runs[-1].unconfirmed, source_down=len(down))
                outcomes[runs[-1].status] += runs[-1].count if runs[-1].status in SKIPS else 1
            recorded = sum(runs[0].count for runs in fires.values() if runs[0].trigger is Trigger.SCHEDULE)
            assert recorded == account.owed, (
                f"{name} was due {account.owed} times, and {recorded} are recorded"
            )
        return outcomes
