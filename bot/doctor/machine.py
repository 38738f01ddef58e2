"""The checks that need no other server."""

import os
import shlex
import shutil
from collections.abc import AsyncIterator

from bot.cli.client import is_running
from bot.config.schema import Config
from bot.doctor.finding import Finding
from runner.config import MissingSecret
from runner.run import Failure
from scheduler.store.backup import verify
from scheduler.store.database import DATABASE_FILE
from scheduler.store.schema import StoreError

LOW_SPACE = 200_000_000


async def secrets(config: Config) -> AsyncIterator[Finding]:
    for table, section, key in config.secret_keys():
        try:
            section.secret(key)
        except MissingSecret as error:
            yield Finding.bad("secrets", f"{table}.{error}")


async def permissions(config: Config) -> AsyncIterator[Finding]:
    holds_secrets = any(getattr(section, key) for _, section, key in config.secret_keys())
    # Whoever can change the config can make themselves an operator.
    closed = {config.path: 0o077 if holds_secrets else 0o022}
    closed |= dict.fromkeys((config.data_dir, *config.secret_files), 0o077)
    exposed = [
        str(path)
        for path, bits in closed.items()
        if path and os.access(path, os.F_OK) and path.stat().st_mode & bits
    ]
    folder = next(each for each in (config.data_dir, *config.data_dir.parents) if os.access(each, os.F_OK))
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.W_OK | os.X_OK)):
        yield Finding.bad(
            "permissions", f"you cannot write in {folder}", "Run as its owner, or change data_dir."
        )
    elif exposed:
        yield Finding.bad(
            "permissions", "other users can reach private files", f"chmod go= {shlex.join(exposed)}"
        )
    else:
        yield Finding.good("permissions", "the config, secrets and data are private")


async def database(config: Config) -> AsyncIterator[Finding]:
    path = config.data_dir / DATABASE_FILE
    if not os.access(path, os.F_OK):
        yield Finding.good("database", f"the first start makes it in {config.data_dir}")
        return
    try:
        verify(path)
    except StoreError as error:
        yield Finding.bad("database", str(error))
        return
    if (free := shutil.disk_usage(path).free) < LOW_SPACE:
        yield Finding.doubtful("database", f"its disk has {free // 10**6} MB left", "Free some space.")
    else:
        yield Finding.good("database", f"sound, {path.stat().st_size / 1e6:.1f} MB")


async def workspaces(config: Config) -> AsyncIterator[Finding]:
    for name, workspace in config.workspaces.items():
        for path in (workspace.path, *workspace.read, *workspace.write):
            if not os.access(path, os.R_OK):
                fix = "Make it, or correct its path under [workspaces]."
                yield Finding.bad(f"workspace {name}", f"{path} is missing or unreadable", fix)


async def browser(config: Config) -> AsyncIterator[Finding]:
    from runner.web.browser import INSTALL, program
    from runner.web.browser.process import version

    if not program():
        yield Finding.doubtful("browser", "none: pages that need JavaScript cannot be read", INSTALL)
        return
    try:
        yield Finding.good("browser", f"{await version(config)} starts")
    except Failure as failure:
        yield Finding.doubtful("browser", str(failure), "Use a Chromium that is no snap or flatpak.")


async def bot(config: Config) -> AsyncIterator[Finding]:
    if is_running(config.data_dir):
        yield Finding.good("bot", "running. For its own view: nightbell say status")
    else:
        yield Finding.doubtful("bot", "not running", "Start it: nightbell serve")
