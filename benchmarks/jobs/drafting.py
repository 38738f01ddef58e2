"""A request in plain words, heard by the real chat, store and model on a fixed day. Its offer is accepted.

What is graded is the jobs as they then are, or the reply. No job is run, and no address is fetched.
"""

import re
import time
from dataclasses import dataclass, field

from benchmarks.jobs.facts import mentions
from benchmarks.jobs.grading import Grade
from benchmarks.jobs.job import Outcome
from commands.grammar import option_texts, parse_when, when_text
from runner.config import RunnerConfig
from runner.models.endpoints import Endpoints
from scheduler.model.run import Trigger
from scheduler.schedules.schedule import upcoming
from tests.support.world import World

NOW = "2027-01-04T08:00:00Z"  # a Monday
EXISTING = (
    "schedule news weekdays 08:30: Summarise the top stories on https://news.example",
    "schedule standup weekdays 08:45: Sum up yesterday's commits",
    "schedule forecast daily 06:30: Will it rain in Leeds today? See https://weather.example/leeds",
    "schedule prs weekly mon,thu 10:00: Which pull requests wait for my review?",
    "pause prs",
    "watch gpu every 30m url=https://shop.example/rtx-5070 below=600",
    "script backup daily 02:00: restic backup /home",
    "remind at 2027-01-07 15:00: Dentist",
    "remind daily 20:00 name=pills: Take your pills",
)


@dataclass(frozen=True)
class Draft:
    name: str
    words: str
    kind: str = "none"  # of the job that is made, or `change`, `look` or `question`
    when: tuple[str, ...] = ()  # schedules, of which one must have the same fires; none: any will do
    says: tuple[str, ...] = ()  # facts of its task and lessons
    options: dict[str, str] = field(default_factory=dict)
    job: str = ""  # the one that is changed
    state: tuple[str, ...] = ("active",)  # or `removed`, or `run`
    until: str = ""  # the end of its pause
    shows: tuple[str, ...] = ()  # commands, of which one must give the same reply
    then: str = ""  # the reply to the question that the bot has to ask
    source_text = ""


async def send(stage, draft):
    world = World(stage.home, NOW)
    route = {"base_url": stage.proxy.url, "model": stage.proxy.model}
    endpoints = Endpoints(RunnerConfig(data_dir=stage.home, models={"local": route}))
    world.executor.complete = endpoints.complete
    await world.start()
    try:
        return await converse(world, draft)
    finally:
        await world.crash()
        await endpoints.close()


async def converse(world, draft):
    for command in (*EXISTING, "run news"):
        await world.say(command)
    await world.advance(2)
    await world.delivered()
    before, runs = {job.id: job for job in await world.db.jobs.listed()}, len(await world.db.runs.newest())
    began = time.monotonic()
    await world.hear(draft.words)
    (answer,) = await world.delivered()
    faults = ["did not ask"] if draft.then and answer.offer else []
    if draft.then and not faults:
        await world.hear(draft.then, reply_to=answer)
        answer = (await world.delivered())[0]
    seconds = time.monotonic() - began
    if answer.offer or len(answer.choices) == 1:
        await world.react(answer, "👍")
    started = (await world.db.runs.newest())[: -runs or None]
    after = await world.db.jobs.by_ids(await world.db.jobs.ids())
    by_hand = {run.job_id for run in started if run.trigger is Trigger.MANUAL}
    changed = [
        job for job in after.values() if not job.unlisted and (job != before.get(job.id) or job.id in by_hand)
    ]
    if any(run.trigger is Trigger.ASK for run in started) != (draft.kind == "question"):
        faults.append("was no question" if draft.kind == "question" else "was taken for a question")
    if draft.kind in ("none", "look", "question"):
        faults += ["offered a command"] * bool(changed)
        if draft.shows and _opening(answer.body) not in [
            _opening((await world.say(each)).text) for each in draft.shows
        ]:
            faults.append("showed something else")
    elif len(changed) != 1 or (changed[0].name if changed[0].id in before else "") != draft.job:
        faults.append("changed another job" if changed else "offered no command")
    else:
        faults += _faults_of(changed[0], before.get(changed[0].id), draft, world, ran=bool(by_hand))
    outcome = Outcome("ok" if changed else "error", True, answer.body, seconds)
    return outcome, Grade(tuple(faults), wrong_but_ok=bool(faults and changed))


def _faults_of(job, old, draft, world, *, ran):
    def fires(schedule):
        return upcoming(schedule, job.tz, world.clock.now(), 20)

    def meant(when):
        return parse_when(when, job.tz, world.clock.now())

    state = "removed" if job.removed_at else "run" if ran else job.state
    faults = [f"is {state}"] * (state not in draft.state) + [f"is {job.kind}"] * (
        not old and job.kind != draft.kind
    )
    text = job.briefing()
    faults += [f"lacks {fact}" for fact in draft.says if fact not in text and not mentions(text, fact)]
    options = option_texts(job.options, job.tz)
    faults += [f"lacks {key}={value}" for key, value in draft.options.items() if options.get(key) != value]
    schedules = list(map(meant, draft.when)) or ([old.schedule] if old else [job.schedule])
    if fires(job.schedule) not in map(fires, schedules):
        faults.append(f"fires {when_text(job.schedule, job.tz)}")
    if job.paused_until != (meant(draft.until).instant if draft.until else None):
        faults.append("is paused for another time")
    if old and not draft.says and text != old.task:
        faults.append("has another task")
    return faults


def _opening(reply):
    """Enough to tell which command answered. The draft's own tokens change the figures of `usage`."""
    return re.sub(r"[\d.]+k?(?= tokens)", "", reply)[:60]
