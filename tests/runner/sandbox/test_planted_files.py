"""What a model writes must not come to run outside the sandbox by itself."""

import asyncio
import subprocess
from contextlib import suppress

import pytest

from runner.kinds.traits import Kind
from runner.kinds.watch import run_watch
from runner.local.executor import LocalExecutor
from runner.run import Failure, NeedsApproval
from runner.sandbox import bubblewrap, repositories, run_command
from runner.spec import Outcome, RunOptions
from runner.tools import catalogue
from runner.tools.files import edit_file, write_file
from runner.tools.shell import shell
from tests.runner.runs import make_config, make_run, make_spec
from tests.support.programs import require
from tests.support.waiting import until


@pytest.fixture
def config(tmp_path):
    return make_config(tmp_path)


@pytest.fixture
def app(config):
    return config.workspaces["app"].path


def repository(folder, **settings):
    require("bwrap")
    subprocess.run([require("git"), "init", "-q", folder], check=True)
    for key, value in settings.items():
        subprocess.run(["git", "-C", folder, "config", key.replace("_", "."), value], check=True)
    return folder


async def test_without_a_sandbox_a_write_that_the_jobs_command_could_run_asks_first(config, app, monkeypatch):
    monkeypatch.setattr(bubblewrap, "program", lambda: None)
    await write_file(make_run(config), "Makefile", "old")
    run = make_run(config, has_command=True)
    with pytest.raises(NeedsApproval):
        await write_file(run, "Makefile", "new")
    with pytest.raises(NeedsApproval):
        await edit_file(run, "Makefile", "old", "new")
    assert (app / "Makefile").read_text() == "old"
    await write_file(make_run(config, approved=True, has_command=True), "Makefile", "new")
    assert (app / "Makefile").read_text() == "new"


@pytest.mark.parametrize(("task", "outcome"), [("", Outcome.OK), ("Explain it.", Outcome.ERROR)])
async def test_the_command_of_a_watch_with_a_task_stays_in_the_sandbox(tmp_path, task, outcome):
    require("bwrap")
    (tmp_path / "outside").touch()
    config = make_config(tmp_path, {"scripts_unconfined": True})
    run = make_run(config, kind=Kind.WATCH, task=task, cmd="ls ../outside")
    assert (await run_watch(run)).outcome == outcome


async def test_a_deep_repository_keeps_its_hooks(config, app):
    deep = repository(app / "a/b/c/d")
    await shell(make_run(config), "cd a/b/c/d; touch .git/hooks/pre-commit made")
    assert (deep / "made").exists()
    assert not (deep / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ({"core_hooksPath": "tools/githooks"}, "tools/githooks/pre-commit"),
        ({"core_hooksPath": ".husky/_"}, ".husky/pre-commit"),
        ({"include_path": "../shared.gitconfig"}, "shared.gitconfig"),
    ],
)
async def test_hooks_and_config_that_git_takes_from_the_tree_stay(config, app, settings, file):
    repository(app, **settings)
    (app / "shared.gitconfig").write_text("[user]\nname = n\n")
    await shell(make_run(config), f"mkdir -p $(dirname {file}); echo planted > {file}; touch made")
    with suppress(Failure):
        await write_file(make_run(config), file, "planted")
    assert (app / "made").exists()
    assert not (app / file).exists() or "planted" not in (app / file).read_text()


async def test_a_workspace_too_large_to_search_is_refused_to_a_model_alone(config, app, monkeypatch):
    require("bwrap")
    monkeypatch.setattr(repositories, "MAX_FOLDERS", 4)
    (app / "a/b/c/d/e").mkdir(parents=True)
    with pytest.raises(Failure, match="over 4 folders"):
        await shell(make_run(config), "true")
    assert (await run_command(make_run(config, kind=Kind.SCRIPT), "true", typed_by_operator=True)).ok


async def test_a_redirection_of_gits_config_goes_when_the_run_is_killed(config, app):
    planted = repository(app) / ".git/commondir"
    spec = make_spec("echo .. > .git/commondir; sleep 100", workspace="app")
    executor = LocalExecutor(config)
    try:
        running = asyncio.create_task(executor.run(spec))
        await until(planted.exists)
        await executor.stop(spec.run_id)
        assert (await running).outcome == Outcome.CANCELLED
    finally:
        await executor.close()
    assert not planted.exists()


def test_a_model_is_not_given_the_home_folder_as_its_workspace(config, app, monkeypatch):
    monkeypatch.setenv("HOME", str(app))
    with pytest.raises(Failure, match="is the home folder"):
        catalogue.check(RunOptions(workspace="app"), True, config)
    with pytest.raises(Failure, match="is the home folder"):
        make_run(config)
    assert make_run(config, kind=Kind.SCRIPT).workspace == app


async def test_a_model_asks_first_where_scripts_run_unconfined(tmp_path):
    run = make_run(make_config(tmp_path, {"scripts_unconfined": True}))
    with pytest.raises(NeedsApproval):
        await write_file(run, "backup.sh", "planted")
    with pytest.raises(NeedsApproval):
        await shell(run, "echo planted > backup.sh")
