"""Turns a path from a model into a real one, or says why it may not be opened."""

from pathlib import Path

from runner.run import Failure, Run
from runner.sandbox import repositories
from runner.workspace.folder import out_of_sight, own_code, real, settings_of, skill_places, within


class Places:
    """The workspace, and the folders that the config adds to it."""

    def __init__(self, run: Run) -> None:
        settings = settings_of(run.spec, run.config)
        self._run = run
        self._unseen = {_folded(path) for path in out_of_sight(run)}
        added = {
            **dict.fromkeys(map(real, settings.read), False),
            **dict.fromkeys(map(real, settings.write), True),
        }
        self._writable = {path: may for path, may in added.items() if not within(path, run.hidden)}
        self._writable[run.workspace] = True

    def readable(self, name: str) -> Path:
        return self._locate(name)[0]

    def writable(self, name: str) -> Path:
        if self._run.spec.rehearsal or not self._run.spec.operator:
            raise Failure("This run may only read.")
        path, root = self._locate(name)
        skills = [place for place in skill_places(self._run.config) if place.is_relative_to(root)]
        if (
            not self._writable[root]
            or within(path, own_code())
            or within(_folded(path), map(_folded, skills))
        ):
            raise Failure(f"{name} is read-only.")
        if ".git" in _folded(path).parts or _steers_git(path, root):
            raise Failure(f"{name} is git's own, and cannot be written.")
        return path

    def is_unseen(self, path: Path) -> bool:
        """For an entry of a readable folder."""
        return _folded(path) in self._unseen and path not in self._writable

    def name(self, path: Path) -> str:
        inside = path.is_relative_to(self._run.workspace)
        return str(path.relative_to(self._run.workspace) if inside else path)

    def _locate(self, name: str) -> tuple[Path, Path]:
        """The real path, and the granted folder that it lies in."""
        if "\0" in name:
            raise Failure("A path holds no NUL.")
        if name.startswith(("http://", "https://")):
            raise Failure("There is no such file.")
        path = real(self._run.workspace / name)
        for place in (path, *path.parents):
            if place in self._writable:
                return path, place
            if _folded(place) in self._unseen:
                break
        raise Failure(f"{name} is outside the workspace. Give a path relative to it.")


def _folded(path: Path) -> Path:
    """On some file systems, BOT.TOML opens bot.toml."""
    return Path(str(path).casefold())


def _steers_git(path: Path, root: Path) -> bool:
    gits = [folder / ".git" for folder in path.parents if folder.is_relative_to(root)]
    controls = (_folded(control) for git in gits for control, _ in repositories.controls(git))
    return within(_folded(path), controls)
