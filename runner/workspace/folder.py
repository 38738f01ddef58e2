"""Which folder a run works in, and what it may not see there."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import runner
from runner.config import RunnerConfig, Workspace
from runner.run import Failure, Run
from runner.spec import RunSpec
from runner.workspace.paths import JobFiles, make_private_folder

# Folders that programs fill, and that a walk through the workspace does not enter.
CACHES = {"__pycache__", ".mypy_cache", ".ruff_cache", ".pytest_cache"}
BULK = {".git", "node_modules", ".venv", ".tox", *CACHES}
_KEYS_AT_HOME = """
    .ssh .gnupg .netrc .git-credentials .pgpass .npmrc .pypirc .cargo/credentials.toml .aws .azure .kube .docker
    .config/gh .config/gcloud .config/rclone .password-store .local/share/keyrings .codex .claude .claude.json
    .mozilla .thunderbird .config/google-chrome .config/chromium .bash_history .zsh_history
"""
_PACKAGES = ("bot", "commands", "scheduler", "runner")


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, the same on every Python for a loop of links."""
    return Path(os.path.realpath(path))


def within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def settings_of(spec: RunSpec, config: RunnerConfig) -> Workspace:
    name = spec.options.workspace
    if name is None:
        return Workspace.model_construct(path=JobFiles(config.data_dir, spec.job_id).workspace)
    if not spec.operator:
        raise Failure(
            f"only an operator's job may use workspace {name}. To mend: edit {spec.job_name} workspace="
        )
    if name not in config.workspaces:
        known = ", ".join(config.workspaces) or "none"
        raise Failure(f"the config has no workspace {name} (it has: {known}). Add it under [workspaces]")
    return config.workspaces[name]


def open_workspace(spec: RunSpec, config: RunnerConfig, hidden: Iterable[Path]) -> Path:
    folder = real(settings_of(spec, config).path)
    name = spec.options.workspace
    if name is None:
        make_private_folder(folder)
    elif not folder.is_dir():
        raise Failure(f"workspace {name} is {folder}, which is no folder. Create it, or mend [workspaces]")
    elif within(folder, hidden):
        raise Failure(f"workspace {name} is inside the bot's own data. Move it, and mend [workspaces]")
    elif spec.kind.traits.uses_model:
        check_fit_for_a_model(name, config)
    return folder


def check_fit_for_a_model(name: str | None, config: RunnerConfig) -> None:
    if name in config.workspaces and real(config.workspaces[name].path) == real(Path.home()):
        raise Failure(
            f"workspace {name} is the home folder, where a model would reach your keys and start-up files. "
            "Make it a folder inside, and add others with read or write under [workspaces]"
        )


def out_of_sight(run: Run) -> set[Path]:
    """What is none of the job's business, even where the workspace contains it."""
    system = (real(Path.home()), Path("/proc"), Path("/sys"), Path("/dev"))
    return {*run.hidden, *system, *keys_at_home(run)} - {run.workspace}


def keys_at_home(run: Run) -> list[Path]:
    """To give a model the whole home folder is not to give it these. A narrower path in the config is."""
    if not run.spec.kind.traits.uses_model:
        return []
    settings, home = settings_of(run.spec, run.config), real(Path.home())
    given = [run.workspace, *map(real, (*settings.read, *settings.write))]
    narrow = [path for path in given if not home.is_relative_to(path)]
    if narrow == given:
        return []
    return [path for name in _KEYS_AT_HOME.split() if not within(path := real(home / name), narrow)]


def own_code() -> list[Path]:
    """Whoever could write here would be the bot at its next start."""
    root = real(Path(runner.__file__)).parent.parent
    return [real(Path(sys.prefix)), real(Path(sys.base_prefix)), *(root / name for name in _PACKAGES)]


def skill_places(config: RunnerConfig) -> list[Path]:
    """Whoever could write here would give other jobs their instructions and tools."""
    if not (folder := config.agent.skills_dir):
        return []
    named = [folder, *folder.glob("*/SKILL.md")]
    # A link cannot be held in place, so the folder that holds it is.
    holders = [step.parent for path in named for step in (path, *path.parents) if step.is_symlink()]
    return [real(path) for path in (*named, *holders)]
