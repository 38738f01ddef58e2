"""System programs that some tests need."""

import fcntl
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest


def require(program):
    """The program's path. Without it the test is skipped, except in CI, which allows no skip."""
    if not (path := shutil.which(program)):
        give_up = pytest.fail if os.environ.get("NIGHTBELL_NO_SKIPS") else pytest.skip
        give_up(f"{program} is not installed")
    return path


def node_modules(folder):
    """Installs them first, if need be. Several test processes may ask at once."""
    with (folder / "package-lock.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "node_modules" / ".package-lock.json").exists():
            subprocess.run([require("npm"), "ci", "--no-audit", "--no-fund"], cwd=folder, check=True)
    return folder / "node_modules"


@contextmanager
def listening(command, port, **how):
    process = subprocess.Popen(command, **how)
    try:
        _wait_for_port(process, port)
        yield
    finally:
        process.terminate()
        process.wait()


def _wait_for_port(process, port):
    for _ in range(1200):
        assert process.poll() is None, f"{process.args[0]} has ended"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError(f"{process.args[0]} does not listen")


def bubblewrap_without(option, folder):
    """The real one, made to look like a version from before that option."""
    real, older = require("bwrap"), folder / "bwrap"
    older.write_text(
        f"""#!/bin/sh
[ "$1" = --help ] && {{ {real} --help | grep -v -e {option}; exit; }}
case " $* " in *" {option} "*) echo "bwrap: Unknown option {option}" >&2; exit 1; esac
exec {real} "$@"
"""
    )
    older.chmod(0o755)
    return older
