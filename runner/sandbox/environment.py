"""The variables that a command gets. Nothing is inherited unless it is named here or in the config."""

import os
from collections.abc import Collection
from pathlib import Path

from runner.local.processes import MARKER
from runner.masking import own_keys
from runner.run import Failure, Run
from runner.workspace.folder import settings_of

_INHERITED = ("PATH", "USER", "LOGNAME", "LANG", "LC_ALL", MARKER)


def inherited(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def base_environment(run: Run) -> dict[str, str]:
    return {
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        **inherited(*_INHERITED),
        "HOME": str(Path.home()),
        "TERM": "dumb",
        "TZ": run.spec.tz,
        "NIGHTBELL_JOB_ID": run.spec.job_id,
        "NIGHTBELL_JOB_NAME": run.spec.job_name,
    }


def command_environment(run: Run) -> dict[str, str]:
    keys = {getattr(section, f"{key}_env") for section, key in own_keys(run.config)}
    granted = [name for name in settings_of(run.spec, run.config).env if name not in keys]
    return base_environment(run) | inherited(*granted) | secret_values(run, run.spec.options.secrets)


def secret_values(run: Run, names: Collection[str]) -> dict[str, str]:
    if unknown := set(names) - run.config.secrets.keys():
        raise Failure(f"the config has no secret {min(unknown)}. Add it under [secrets]")
    return {name: run.config.secrets[name].secret("value") or "" for name in names}
