"""Each contender in an environment of its own, with its bytecode compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

REPOSITORY = Path(__file__).parents[2]
CACHE = platformdirs.user_cache_path("nightbell") / "peers"
REQUIREMENTS = {
    "APScheduler": ["APScheduler==3.11.4", "SQLAlchemy>=2,<3"],
    # The rest is what its Matrix channel would otherwise install at its first start.
    "nanobot": ["nanobot-ai==0.5.0", "matrix-nio[e2e]==0.26.*", "aiohttp<4", "mistune<4", "nh3<1"],
    "Hermes": ["hermes-agent[matrix]==0.19.0"],
}
OPENCLAW, ITS_NODE = "openclaw@2026.9.6", "nodejs=24"


def program(contender, name="python"):
    return str(CACHE / contender / "bin" / name)


def install_peer(peer):
    wanted, receipt = "\n".join(REQUIREMENTS[peer]), CACHE / peer / "installed.txt"
    if not receipt.exists() or receipt.read_text() != wanted:
        _install(peer, *REQUIREMENTS[peer])
        receipt.write_text(wanted)


def install_openclaw():
    """With a Node of its own, since it needs a newer one than most systems have."""
    folder, wanted = CACHE / "OpenClaw", f"{OPENCLAW} {ITS_NODE}"
    if (receipt := folder / "installed.txt").exists() and receipt.read_text() == wanted:
        return
    mamba = shutil.which("micromamba") or sys.exit("This needs micromamba on the PATH, for OpenClaw's Node.")
    print(f"Installing OpenClaw in {folder}", file=sys.stderr)
    environment = os.environ | {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    for command in (
        [mamba, "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge", ITS_NODE],
        # It does what its scripts would at its first start, which has no network.
        [
            folder / "bin/npm",
            "install",
            "--global",
            "--prefix",
            folder,
            "--ignore-scripts",
            "--no-audit",
            OPENCLAW,
        ],
    ):
        subprocess.run(command, check=True, env=environment)
    receipt.write_text(wanted)


def install_nightbell():
    """The working tree as a user would have it: no extras, and not editable."""
    _install("Nightbell", "--reinstall-package", "nightbell", REPOSITORY)


def _install(contender, *arguments):
    uv = shutil.which("uv") or sys.exit("This needs uv on the PATH, to install the contenders.")
    print(f"Installing {contender} in {CACHE / contender}", file=sys.stderr)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    for command in (
        ["venv", "--allow-existing", "--no-project", "--python", sys.executable, CACHE / contender],
        ["pip", "install", "--compile-bytecode", "--python", program(contender), *arguments],
    ):
        subprocess.run([uv, "--quiet", *command], check=True, env=environment)
