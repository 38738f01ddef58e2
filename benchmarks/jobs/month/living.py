"""One job's days in Nightbell: the real scheduler, store and agent, on a virtual clock."""

import json
from dataclasses import dataclass
from datetime import timedelta
from itertools import product

from benchmarks.jobs import workspace
from benchmarks.jobs.facts import mentions
from benchmarks.jobs.month.jobs import START
from benchmarks.jobs.sources import Commit
from runner.workspace.paths import JobFiles
from tests.support.agent_world import agent_world

PATIENCE = 50 * 60  # for a fire and its retries, on the virtual clock


@dataclass(frozen=True, kw_only=True)
class Fire:
    job: str
    names_reads: bool
    number: int
    requests: int  # these three leave out the making of the plan
    tokens: int
    seconds: float
    planning_tokens: int = 0
    unchanged: bool = False
    right: bool = True
    missed: bool = False
    repeated: int = 0
    report: str = ""


class Scenery:
    """Puts a job's state on the site and in its folder."""

    def __init__(self, site, folder, reader):
        self._site, self._folder, self._reader, self._before = site, folder, reader, None

    def show(self, job, day, hour):
        state, before = job.state(day, hour), self._before
        self._site.show(state.served)
        for name in before.files.keys() - state.files.keys() if before else ():
            (self._folder / name).unlink()
        workspace.write(self._folder, state.files)
        if state.commit and not before:
            workspace.git(self._folder, "init", "-q")
            workspace.git(self._folder, "checkout", "-qB", "main")  # a peer has a repository there
        if state.commit and (not before or state.commit != before.commit):
            workspace.commit(self._folder, Commit(state.commit, "Ada", hours_ago=1))
        self._reader.job, self._reader.state, self._reader.hour, self._before = job, state, hour, state
        return state


def spent(exchanges):
    usages = [each.answer.get("usage") or {} for each in exchanges if each.answer]
    return {
        "requests": len(exchanges),
        "tokens": sum(each.get("prompt_tokens", 0) + each.get("completion_tokens", 0) for each in usages),
        "seconds": sum(each.seconds for each in exchanges),
    }


class Owner:
    """Grades each fire by what is true then, and by what has rung before."""

    def __init__(self):
        self._told, self._knows = set(), None

    def grade(self, state, run, report, rang):
        if state.is_down:
            return {"right": run.status != "ok" or bool(run.unverified)}
        if state.items:
            said = {item for item in state.items if rang and mentions(report, item)}
            new, repeated = set(state.items) - self._told, said & self._told
            self._told |= said
            right = said == new and run.status == "ok" and rang == bool(new)
            return {"right": right, "missed": bool(new) and not said & new, "repeated": len(repeated)}
        right = run.status == "ok" and all(mentions(report, fact) for fact in state.says)
        right = right and not any(mentions(report, fact) for fact in state.never)
        self._knows = state.says if right and rang else self._knows
        return {"right": right, "missed": self._knows != state.says}


async def live(jobs, days, folder, site, proxy, reader, options=("learn=on", "learn=off")):
    for job, option in product(jobs, options):
        async for fire in _fires(job, days, option, folder / f"{job.name} {option}", site, proxy, reader):
            yield option, fire


async def _fires(job, days, options, folder, site, proxy, reader):
    folder.mkdir()
    scenery, owner = Scenery(site, folder / "home", reader), Owner()
    async with agent_world(folder, {"base_url": proxy.url, "model": proxy.model}, START.isoformat()) as world:
        options += " workspace=home" * job.has_workspace
        when = f"cron 0 {','.join(map(str, job.hours))} * * *"
        await world.say(f"schedule job {when} retries=1 {options}: {site.fill_in(job.task)}")
        for number, (day, hour) in enumerate(job.moments(days), 1):
            state, proxy.exchanges = scenery.show(job, day, hour), []
            await world.advance_to(
                (START + timedelta(days=day - 1, hours=hour, seconds=PATIENCE)).isoformat()
            )
            run = (await world.runs("job"))[-1]
            report = (await world.say(f"report {run.id}")).data["report"]
            rang = any(each.purpose == "report" for each in await world.delivered())
            asked = [each for each in proxy.exchanges if each.request["max_tokens"] > 1]
            planning = _planning_requests(world, run)
            yield Fire(
                job=job.name,
                names_reads=job.names_reads,
                number=number,
                **spent(asked[planning:]),
                planning_tokens=spent(asked[:planning])["tokens"],
                unchanged=run.unchanged,
                report=report,
                **owner.grade(state, run, report, rang),
            )
            if (await world.job("job")).state != "active":
                await world.say("enable job")


def _planning_requests(world, run):
    journal = JobFiles(world.settings.runner.data_dir, run.job_id).journal(run.fire)
    kinds = [json.loads(line)["type"] for line in journal.read_text().splitlines()]
    return kinds[: kinds.index("plan") if "plan" in kinds else 0].count("answer")
