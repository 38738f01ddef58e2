#!/usr/bin/env python3
"""Runs Nightbell from this checkout. It needs only Python and pip, and installs the rest into .venv.

python3 dev.py demo [OPTION ...]     try it, with no account
python3 dev.py test [OPTION ...]     run the tests; the options are pytest's
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
UV_VERSION = "0.14.0"

# What each task needs installed, and what it then runs.
TASKS = {
    "demo": (["--no-dev", "--extra", "demo"], ["nightbell", "demo"]),
    "test": ([], ["pytest"]),
}


def set_up(step, command):
    """Standard input and output are kept for the task itself."""
    print(f"{step}…", file=sys.stderr)
    environment = {
        **os.environ,
        "UV_PROJECT_ENVIRONMENT": str(VENV),
        "PIP_USER": "0",
        "PIP_ROOT_USER_ACTION": "ignore",
        "PIP_REQUIRE_VIRTUALENV": "0",
    }
    environment.pop("VIRTUAL_ENV", None)
    if subprocess.call(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(f"{step} failed; the reason is above. When it is mended, run the same command again.")


def private_uv():
    folder = ROOT / ".cache" / f"uv-{UV_VERSION}"
    uv = folder / "bin" / "uv"
    if not uv.exists():
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--no-compile",
        ]
        set_up("Installing uv into .cache", [*pip, "--upgrade", "--target", folder, f"uv=={UV_VERSION}"])
    return uv


def main(task="", *options):
    if task not in TASKS:
        print(__doc__)
        sys.exit(0 if task in ("-h", "--help") else 2)
    needs, (program, *arguments) = TASKS[task]
    # With any other Python, uv finds or fetches one that fits.
    python = (
        ["--python", sys.executable] if (3, 11) <= sys.version_info < (3, 14) and not VENV.exists() else []
    )
    set_up(
        "Installing the packages into .venv", [private_uv(), "sync", "--locked", "--inexact", *python, *needs]
    )
    os.chdir(ROOT)
    os.execv(VENV / "bin" / program, [str(VENV / "bin" / program), *arguments, *options])


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
