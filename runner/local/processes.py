"""Telling a process from a later one with the same pid, and ending all that it started.

On Linux a run's process adopts its orphans, so whatever it started stays its descendant. Should it be
killed from outside, and on macOS, what it started is found by a marker in the environment.
"""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MARKER = "NIGHTBELL_PROCESS"
LINUX = sys.platform == "linux"
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
# A process that waits for a dead disk dies only when that answers, and does no more work until then.
_DEATH_WAIT = 10


@dataclass(frozen=True, slots=True)
class Identity:
    pid: int
    started: str

    @classmethod
    def of(cls, pid: int) -> "Identity | None":
        """None if no such process is alive."""
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return None
            return cls(pid, _ticks_since_boot(pid) if LINUX else str(process.create_time()))
        except (psutil.Error, FileNotFoundError, ProcessLookupError):
            return None

    @property
    def alive(self) -> bool:
        return Identity.of(self.pid) == self

    @property
    def marker(self) -> str:
        return f"{self.pid}@{self.started}"


def _ticks_since_boot(pid: int) -> str:
    """Unlike psutil's start time, this stays the same when the clock is set."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    return f"{boot}+{int(after_name[19])}"


def _prctl(option: int, value: int) -> None:
    if LINUX:
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def lead_a_run() -> None:
    """Makes this process the root of everything that it starts."""
    os.setsid()
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    identity = Identity.of(os.getpid())
    assert identity
    os.environ[MARKER] = identity.marker


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def kill_own_descendants() -> None:
    if not LINUX:
        _kill_all(lambda: descendants(os.getpid()) + _marked(os.environ[MARKER]))
        return
    # Most runs leave nothing, and this says so without reading every process on the machine.
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        _kill_all(lambda: descendants(os.getpid()))


def kill_run(root: Identity) -> bool:
    """Kills a run's process and all that it started. Says whether any of them was alive."""
    survived = root.alive
    if survived:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(root.pid)
            # It goes last, as it holds the orphans, and must start nothing meanwhile.
            process.suspend()
            _kill_all(lambda: descendants(root.pid))
            _kill_all(lambda: [process])
    return _kill_all(lambda: _marked(root.marker)) or survived


def _marked(marker: str) -> list[psutil.Process]:
    found = []
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARKER) == marker:
                found.append(process)
    return found


def _kill_all(find: Callable[[], list[psutil.Process]]) -> bool:
    """Looks until two looks in a row find nothing alive: a process can fork and exit during one."""
    deadline = time.monotonic() + _DEATH_WAIT
    killed_any, quiet_looks = False, 0
    while quiet_looks < 2 and time.monotonic() < deadline:
        if sum(_kill(process) for process in find()):
            killed_any, quiet_looks = True, 0
            time.sleep(0.002)
        else:
            quiet_looks += 1
    return killed_any


def _kill(process: psutil.Process) -> bool:
    try:
        was_alive = process.status() != psutil.STATUS_ZOMBIE
        process.kill()  # even one that shows as a zombie, whose other threads may still run
    except psutil.Error:
        return False
    return was_alive
