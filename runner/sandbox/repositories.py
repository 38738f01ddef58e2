"""The git repositories that a run can write in, and the files that make git run a program there."""

import os
import shutil
import stat
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from runner.run import Failure, Run
from runner.workspace.folder import BULK, out_of_sight, real, settings_of

MAX_REPOSITORIES = 200
MAX_FOLDERS = 100_000
_GIT_SECONDS = 30


def find(run: Run) -> list[Path]:
    """Each `.git` among them."""
    found: set[Path] = set()
    for searched, git in enumerate(_search(run), 1):
        if git:
            found.add(git)
        if searched > MAX_FOLDERS or len(found) > MAX_REPOSITORIES:
            many = f"{MAX_FOLDERS:,} folders"
            if len(found) > MAX_REPOSITORIES:
                many = f"{MAX_REPOSITORIES} git repositories"
            raise Failure(f"the workspace holds over {many}. Use a smaller folder")
    return sorted(found)


def find_all(run: Run) -> Iterator[Path]:
    """Without limits, since a command could pass them on purpose."""
    return filter(None, _search(run))


def undo_redirection(git: Path) -> None:
    """A new `commondir` file, which no mount can forbid, makes git take its config from elsewhere."""
    planted = git / "commondir"
    if os.path.lexists(planted) and git == real(git):
        git.chmod(git.stat().st_mode | stat.S_IRWXU)
        with suppress(IsADirectoryError):
            planted.unlink()


def controls(git: Path) -> Iterator[tuple[Path, bool]]:
    """What would make the owner's next git command run a program, and whether it is a folder of hooks."""
    own = [git / name for name in ("hooks", "config", "config.worktree", "modules", "worktrees")]
    # A link cannot be held in place, so a repository with one among these is read-only as a whole.
    if not (git / "config").is_file() or any(path.is_symlink() for path in own):
        yield git, False
    yield from ((real(path), path.name == "hooks") for path in own)
    for file, key, value in _settings(git):
        yield real(git.parent / file), False
        if key == "core.hookspath" and value:
            hooks = real(git.parent / os.path.expanduser(value))  # noqa: PTH111 (Path's raises for no such user)
            # Husky's hooks, in `_`, only call the scripts in the folder above.
            yield hooks.parent if hooks.name == "_" else hooks, True


def _settings(git: Path) -> Iterator[tuple[str, str, str]]:
    """Each setting with its file, the user's own and included ones too. Listing them runs nothing."""
    if not (program := shutil.which("git")) or not (git / "config").is_file():
        return
    words = [program, f"--git-dir={git}", "config", "--list", "--show-origin", "-z"]
    try:
        listing = subprocess.run(words, capture_output=True, cwd=git.parent, timeout=_GIT_SECONDS).stdout
    except subprocess.TimeoutExpired:
        raise Failure(f"git cannot read the config in {git}. Mend or remove it") from None
    fields = os.fsdecode(listing).split("\0")
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = setting.partition("\n")
        if origin.startswith("file:"):
            yield origin.removeprefix("file:"), key, value


def _search(run: Run) -> Iterator[Path | None]:
    """For each folder, its `.git` or None. Only a model's workspace is searched to any depth: a
    script's, or a folder given to write in, may be a whole disk."""
    if run.spec.rehearsal:
        return
    skipped = set(map(str, out_of_sight(run)))
    folders = deque((str(real(path)), 2) for path in settings_of(run.spec, run.config).write)
    folders.append((str(run.workspace), 2 if run.spec.kind.traits.task_is_command else -1))
    while folders:
        folder, depth = folders.popleft()
        git = None
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name == ".git" and not entry.is_symlink():
                    git = Path(entry.path)
                elif entry.name in BULK or entry.path in skipped:
                    continue
                elif depth and entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, depth - 1))
        yield git
