"""The jobs and commands of a chaos run. Each leaves a trace that the bot does not keep itself."""

import asyncio
import re
from dataclasses import dataclass

from tests.support.scripted_model import call

AGENT_STEPS = 2
STAMP = re.compile(r"\d{10}\.\d{9}")
EDITION = re.compile(r"edition (\d+)")
# Periods with few common factors, so that fires meet each other in every way.
RECURRING = {"script": (5, 7, 11), "agent": (6, 13), "reminder": (4, 9)}


@dataclass(frozen=True)
class Task:
    kind: str
    name: str
    period: int | None = None  # None: once

    @property
    def command(self):
        when = f"every {self.period}s" if self.period else "in 1s"
        head = {
            "script": f"script {self.name} {when} workspace=witness",
            "agent": f"schedule {self.name} {when} workspace=witness tools=shell",
            "reminder": f"remind {when} name={self.name}",
        }
        return f"{head[self.kind]}: {self.text(0)}"

    def text(self, edition):
        """Each edit gives the task the next edition, which shows in what a fire does."""
        match self.kind:
            case "script":
                return f"{leave_trace(self.name, 'script', 1)} edition {edition}"
            case "agent":
                return f"Work as {self.name}. This is edition {edition}."
        return f"{self.name} edition {edition}"


def recurring_tasks():
    return [Task(kind, f"{kind}-every-{n}", n) for kind, periods in RECURRING.items() for n in periods]


def leave_trace(job, kind, step):
    """Appends the step and the time to the job's file. On request it then hangs, for a later bot to kill."""
    return (
        f"now=$(date +%s.%N); echo {step} $now >> {job}.trace; "
        f"if [ -s hold-{kind} ]; then echo yes > held; sleep 3600; fi; echo $now"
    )


def read_traces(folder):
    """Each job's steps, with their stamps."""
    return {
        path.stem: [(int(step), stamp) for step, stamp in map(str.split, path.read_text().splitlines())]
        for path in folder.glob("*.trace")
    }


def job_of(request):
    return re.search(r"Work as ([\w-]+)\.", request.text)[1]


async def play_agent(request):
    """Takes its steps one by one, repeats none whose outcome is unknown, and reports the stamps it was given."""
    await asyncio.sleep(0.05)
    if (done := len(request.results)) < AGENT_STEPS:
        return call("shell", command=leave_trace(job_of(request), "agent", done + 1))
    return " ".join(["Stamps", *STAMP.findall(" ".join(request.results))])


class Commands:
    """What the owner types. Each command names something new, so that its reply can be told from all others."""

    FIRST = "remind at 2099-01-01 09:00 name=baton-0: Never due"

    def __init__(self, random):
        self._random = random
        self._baton = "baton-0"
        self.names = []
        self.tasks = []

    def next(self):
        kind = self._random.choice(["script", "script", "agent", "reminder", "baton"])
        self.names.append(name := f"{kind}-{len(self.names) + 1}")
        if kind == "baton":  # refused unless the last renaming was done, and this one was not
            old, self._baton = self._baton, name
            return f"edit {old} name={name}"
        self.tasks.append(Task(kind, name))
        return self.tasks[-1].command
