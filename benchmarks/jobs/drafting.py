"""A request in plain words, sent over Matrix. The offer is accepted, and the job that results is graded."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from datetime import datetime

from benchmarks.jobs import with_nightbell
from benchmarks.jobs.facts import mentions
from benchmarks.jobs.grading import Grade
from benchmarks.jobs.job import Outcome
from bot.demo.homeserver import Homeserver
from bot.demo.user import UserClient

PASSWORD = "only-for-this-run"
ANSWER_SECONDS = 120
SLACK_SECONDS = 300  # `in 20m` and `every 1h` count from when they are said


@dataclass(frozen=True)
class Draft:
    name: str
    words: str
    kind: str = "none"  # of the job that is made or changed
    when: tuple[str, ...] = ()  # schedules, of which one must have the same fires; none: any will do
    says: tuple[str, ...] = ()  # facts of its task
    options: dict[str, str] = field(default_factory=dict)  # a fact for each
    existing: str = ""  # a command that makes the job which the request is about
    state: str = "active"
    source_text = ""


async def send(stage, draft):
    stage.site.show({})
    for name in ("homeserver", "phone"):
        (stage.home / name).mkdir()
    async with Homeserver(stage.home / "homeserver") as server:
        owner, user = [await server.register(name, PASSWORD) for name in ("owner", "nightbell")]
        matrix = {"homeserver": server.url, "user": user, "password": PASSWORD, "operators": [owner]}
        async with (
            UserClient(server.url, owner, PASSWORD, stage.home / "phone") as phone,
            with_nightbell.started(stage, matrix=matrix) as bot,
        ):
            return await _converse(stage, draft, phone, bot)


async def _converse(stage, draft, phone, bot):
    room = (await asyncio.wait_for(phone.receive(), ANSWER_SECONDS)).room

    async def answer_to(text, reply_to=None):
        await phone.send(room, stage.site.fill_in(text), reply_to)
        return await asyncio.wait_for(phone.receive(), ANSWER_SECONDS)

    if draft.existing:
        await answer_to(draft.existing)
    before, began = await _jobs(bot), time.monotonic()
    answer = await answer_to(draft.words)
    seconds = time.monotonic() - began
    if "👍" in answer.body:
        await answer_to("yes", answer.event)
    after = await _jobs(bot)
    changed = [job for job in after if job not in before]
    if draft.kind == "none":
        faults = ["offered a command"] if changed else []
    elif not changed:
        faults = ["offered no command"]
    elif draft.existing and len(after) > len(before):
        faults = ["made another job"]
    else:
        faults = await _faults_of(changed[0], draft, bot, stage.site)
    outcome = Outcome("ok" if changed else "error", True, answer.body, seconds)
    return outcome, Grade(tuple(faults), wrong_but_ok=bool(faults and changed))


async def _jobs(bot):
    return (await bot.say("list"))["jobs"]


async def _faults_of(job, draft, bot, site):
    faults = [f"is {job[key]}" for key in ("kind", "state") if job[key] != getattr(draft, key)]
    faults += [f"lacks {fact}" for fact in draft.says if not _has(job["task"], site.fill_in(fact))]
    for key, fact in draft.options.items():
        if not _has(job["options"].get(key, ""), site.fill_in(fact)):
            faults.append(f"lacks {key}={fact}")
    if draft.when:
        fires = await _fires(bot, f"{job['when']} tz={job['tz']}")
        meant = [await _fires(bot, when) for when in draft.when]
        if not any(_same(fires, each) for each in meant):
            faults.append(f"fires {job['when']}")
    return faults


def _has(text, fact):
    return fact in text if re.match("https?://", fact) else mentions(text, fact)


async def _fires(bot, when):
    return [datetime.fromisoformat(fire).timestamp() for fire in (await bot.say(f"when {when}"))["fires"]]


def _same(ours, theirs):
    return len(ours) == len(theirs) and all(
        abs(a - b) < SLACK_SECONDS for a, b in zip(ours, theirs, strict=True)
    )
