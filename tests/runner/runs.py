"""Specs and runs for the tests of processes, the sandbox and the tools."""

import secrets
from dataclasses import fields

import psutil

from runner.config import RunnerConfig
from runner.kinds.traits import Kind
from runner.masking import masker
from runner.run import Run
from runner.spec import RunOptions, RunSpec
from runner.workspace.folder import open_workspace

OPTIONS = {field.name for field in fields(RunOptions)}


def make_spec(task="", **given):
    """Takes the fields of a spec and of its options alike."""
    options = RunOptions(**{name: value for name, value in given.items() if name in OPTIONS})
    run_id = secrets.token_hex(4)
    defaults = {"run_id": run_id, "fire_id": f"f{run_id}", "job_id": "j1", "job_name": "nightly"}
    defaults |= {"kind": Kind.SCRIPT, "tz": "UTC", "due_at": 0}
    rest = {name: value for name, value in given.items() if name not in OPTIONS}
    return RunSpec(task=task, options=options, **defaults | rest)


def make_config(root, settings=None, **sections):
    """Has the workspace `app`, which is root/app unless `settings` says otherwise."""
    (root / "app").mkdir(exist_ok=True)
    app = {"path": root / "app", **(settings or {})}
    return RunnerConfig.model_validate({"data_dir": root / "data", "workspaces": {"app": app}, **sections})


def make_run(config, *, hidden=(), approved=False, **given):
    spec = make_spec(**{"kind": Kind.AGENT, "workspace": "app", **given})
    hidden = (config.data_dir, *hidden)
    return Run(
        spec=spec,
        config=config,
        workspace=open_workspace(spec, config, hidden),
        hidden=hidden,
        served=None,
        mask=masker(config),
        progress=lambda *_: None,
        approved=approved,
    )


class Sleepers:
    """A `sleep` command that no other test uses, and how many processes run it."""

    def __init__(self):
        self._seconds = f"200.{secrets.randbelow(10**9)}"
        self.command = f"sleep {self._seconds}"

    def count(self):
        commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
        return sum(command[1:] == [self._seconds] for command in commands)
