"""A view of the file system as bubblewrap's arguments."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from runner.run import Failure, Run
from runner.sandbox.inside import OWN_FOLDER
from runner.sandbox.view import SHARED_MEMORY, Access, View, system_paths

NOT_INSTALLED = "bubblewrap is not installed: scripts run unconfined, and agents ask first"
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
# Root needs no capability to write these. All of /proc cannot be read-only, or no sandbox could nest.
_KERNEL_CONTROLS = [f"/proc/{name}" for name in ("sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi")]
_OWN_FOLDER_BYTES = 64 * 2**20
_NOBODY = "65534"
_PRLIMIT = Path("/usr/bin/prlimit")
# The kernel counts threads. Its limit only keeps a fork bomb from outrunning our own count of processes.
_THREADS_A_PROCESS = 8


def program() -> str | None:
    return shutil.which("bwrap")


@cache
def limits_sizes(bwrap: str) -> bool:
    """Ubuntu 22.04's does not."""
    return "--size" in subprocess.run([bwrap, "--help"], capture_output=True, text=True).stdout


def check() -> str | None:
    """Why commands cannot be sandboxed on this machine, or None."""
    if not (bwrap := program()):
        return NOT_INSTALLED
    said = complaint(bwrap)
    return said and f"the sandbox cannot start ({said}). For the steps that mend it, run: nightbell doctor"


def complaint(bwrap: str) -> str | None:
    """What it says when it is tried, if it fails."""
    with ExitStack() as stack:
        descriptor = _pin(Path("/usr"), stack)
        mounts = [*_system(system_paths()), "--ro-bind-fd", str(descriptor), "/usr", *_kernel()]
        command = [bwrap, *_ISOLATION, *mounts, "/bin/sh", "-c", ":"]
        trial = subprocess.run(command, capture_output=True, text=True, pass_fds=[descriptor])
    return (trial.stderr.strip() or f"exit code {trial.returncode}") if trial.returncode else None


@contextmanager
def wrapper(
    run: Run, view: View, more: list[str], *, net: bool, nests: bool
) -> Iterator[tuple[list[str], list[int]]]:
    """The words to put before a command, with `more` after the view's, and the descriptors that they name."""
    limits = run.config.sandbox
    scratch_bytes = limits.max_memory_mb * 2**20 // 4
    words = [program() or "bwrap", *_ISOLATION, *(["--share-net"] if net else [])]
    if nests and os.geteuid() == 0:
        # Only the name changes. Under its own, root would need a capability to make a sandbox in this one.
        words += ["--unshare-user", "--uid", _NOBODY, "--gid", _NOBODY]
    descriptors: list[int] = []
    sealed = ["/dev"]
    with ExitStack() as stack:
        if Path("/") not in view.mounts:
            words += _system(view.system)
            sealed.append("/")
        for path, access in sorted(view.mounts.items(), key=_in_order):
            if path == SHARED_MEMORY:
                words += _kernel()
            if access == Access.SCRATCH:
                words += _scratch(path, scratch_bytes)
            elif access != Access.HIDDEN:
                descriptors.append(_pin(path, stack))
                option = "--bind-fd" if access == Access.WRITE else "--ro-bind-fd"
                words += [option, str(descriptors[-1]), str(path)]
            elif path.is_dir() or not path.exists():
                words += ["--tmpfs", str(path)]
                sealed.append(str(path))
            else:
                words += ["--ro-bind", os.devnull, str(path)]
        for link, target in _links_to_make(view):
            words += ["--symlink", str(target), str(link)]
        words += [*_scratch(OWN_FOLDER, _OWN_FOLDER_BYTES), *more]
        words += [word for path in sealed for word in ("--remount-ro", path)]
        words += ["--chdir", str(run.workspace), "--"]
        if _PRLIMIT.exists():
            words += [str(_PRLIMIT), "--core=0", f"--nproc={limits.max_processes * _THREADS_A_PROCESS}:"]
        yield words, descriptors


def _scratch(path: Path, size: int) -> list[str]:
    limit = ["--size", str(size)] if limits_sizes(program() or "bwrap") else []
    return [*limit, "--tmpfs", str(path)]


def _in_order(mount: tuple[Path, Access]) -> tuple[bool, Path]:
    """The sandbox's own /dev covers whatever was there, so what lies in it comes last."""
    return mount[0].is_relative_to(SHARED_MEMORY), mount[0]


def _links_to_make(view: View) -> Iterator[tuple[Path, Path]]:
    for link, target in view.links.items():
        if view.access(link) in (None, Access.SCRATCH) and view.links.keys().isdisjoint(link.parents):
            yield link, target


def _system(paths: list[Path]) -> list[str]:
    words = []
    for path in paths:
        # Where /bin is a link into /usr it stays one, or it would show what is hidden there.
        if path.parent == Path("/") and path.is_symlink():
            words += ["--symlink", str(path.readlink()), str(path)]
        else:
            words += ["--ro-bind", str(path), str(path)]
    return words


def _kernel() -> list[str]:
    controls = _KERNEL_CONTROLS if os.geteuid() == 0 else ()
    return [
        *("--proc", "/proc"),
        *(word for path in controls for word in ("--ro-bind-try", path, path)),
        *("--dev", "/dev"),
    ]


def _pin(path: Path, stack: ExitStack) -> int:
    """Mounting by descriptor keeps a command that runs meanwhile from swapping the path for a link."""
    descriptor = os.open(path, os.O_PATH)
    stack.callback(os.close, descriptor)
    if Path(f"/proc/self/fd/{descriptor}").readlink() != path:
        raise Failure(f"{path} moved while the sandbox was being set up. Try again")
    return descriptor
