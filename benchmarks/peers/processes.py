"""The contenders' processes, each with a home folder of its own and nothing of this one's environment."""

import asyncio
import json
import os
import signal
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

import psutil

from benchmarks.peers.environments import program

DRIVERS = Path(__file__).with_name("drivers")
PATIENCE = 900
LOG = "output.log"
# With a process namespace too, so that nothing outlives the benchmark.
ISOLATED = ("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child")


def environment(home, **more):
    return {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8", "TZ": "UTC", **more}


@dataclass
class Process:
    home: Path
    child: asyncio.subprocess.Process

    @property
    def log(self):
        return (self.home / LOG).read_text()

    @property
    def family(self):
        parent = psutil.Process(self.child.pid)
        return [parent, *parent.children(recursive=True)]

    def check_running(self):
        assert self.child.returncode is None, f"{self.home.name} has ended:\n{self.log[-3000:]}"

    async def ask(self, method, *arguments):
        """Calls a method of the driver."""
        self.child.stdin.write(json.dumps([method, *arguments]).encode() + b"\n")
        answer = await self.child.stdout.readline()
        assert answer, f"{self.home.name} has ended:\n{self.log[-3000:]}"
        return json.loads(answer)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)


@asynccontextmanager
async def started(home, *command, answers=False, **variables):
    with (home / LOG).open("a") as log:
        child = await asyncio.create_subprocess_exec(
            *command,
            cwd=home,
            env=environment(home, **variables),
            stdin=PIPE,
            stdout=PIPE if answers else log,
            stderr=log,
            start_new_session=True,
        )
    process = Process(home, child)
    try:
        yield process
    finally:
        process.kill()
        await child.wait()


def _writing_only_in(home):
    """For a contender whose shell has no sandbox, when a real model gives the commands."""
    system = ("--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/tmp", "--unshare-pid", "--proc", "/proc")
    return ("bwrap", *system, "--ro-bind", DRIVERS, DRIVERS, "--bind", home, home, "--die-with-parent")


def driver(contender, home, *arguments, confined=False, **variables):
    script = DRIVERS / f"with_{contender.lower()}.py"
    wrapper = _writing_only_in(home) if confined else ()
    return started(home, *wrapper, program(contender), script, *arguments, answers=True, **variables)
