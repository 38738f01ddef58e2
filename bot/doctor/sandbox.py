"""Whether bubblewrap can confine commands here, and the steps that would let it."""

import shlex
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from bot.config.schema import Config
from bot.doctor.finding import Finding
from runner.sandbox import bubblewrap

# Ubuntu, from 23.10 on, takes all powers from a user namespace unless its program has a profile.
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
PROFILE = "/etc/apparmor.d/nightbell-bwrap"
_IN_A_CONTAINER = 'If the bot has a container to itself, set kind = "container" under [sandbox].'


async def sandbox(config: Config) -> AsyncIterator[Finding]:
    program = bubblewrap.program()
    if config.sandbox.kind == "container":
        yield Finding.doubtful("sandbox", "only the container: commands can read all that the bot can")
    elif sys.platform != "linux":
        yield Finding.doubtful("sandbox", "none on this system: scripts run unconfined, and agents ask first")
    elif not program:
        fix = "Install it, such as with: sudo apt install bubblewrap"
        yield Finding.doubtful("sandbox", bubblewrap.NOT_INSTALLED, fix)
    elif complaint := bubblewrap.complaint(program):
        yield Finding.bad("sandbox", f"it cannot start ({complaint})", _steps(program, complaint))
    elif not bubblewrap.limits_sizes(program):
        detail = (
            "bubblewrap works, but is too old to limit /tmp and the home folder to less than half the memory"
        )
        yield Finding.doubtful("sandbox", detail, "Version 0.7 or later can.")
    else:
        yield Finding.good("sandbox", "bubblewrap works")


def _steps(program: str, complaint: str) -> str:
    if "Unknown option" in complaint:
        return (
            "This bubblewrap lacks the security fix of version 0.10, which Debian and Ubuntu have in their updates: "
            "sudo apt update && sudo apt install bubblewrap"
        )
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        profile = f'abi <abi/4.0>, profile nightbell-bwrap "{Path(program).resolve()}" flags=(unconfined) {{ userns, }}'
        return (
            "AppArmor denies bubblewrap its user namespace. To allow it, also after a reboot:\n"
            f"   echo {shlex.quote(profile)} | sudo tee {PROFILE}\n"
            f"   sudo apparmor_parser -r {PROFILE}\n"
            f"   {_IN_A_CONTAINER}"
        )
    return f"It needs user namespaces: see sysctl user.max_user_namespaces. {_IN_A_CONTAINER}"
