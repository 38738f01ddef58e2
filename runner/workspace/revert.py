"""Takes back what a fire changed, but for what has changed again since."""

import os
import shutil
import stat
import time
from contextlib import suppress
from pathlib import Path

from runner.spec import Reverted
from runner.workspace.changes import Change, Changes, Kept, git_folder, is_gits_cache, shown
from runner.workspace.copies import Copies
from runner.workspace.folder import real
from runner.workspace.index import Entry, alike, entry_at
from runner.workspace.opening import created, folder_of, replacing
from runner.workspace.paths import JobFiles, make_private_folder

_NAMED = 10


def revert(files: JobFiles, fire_id: str) -> Reverted | None:
    """None if nothing of that fire is kept. Doing it again finishes what was left, and undoes nothing."""
    kept, copies = Kept(files.kept(fire_id)), Copies(files.data_dir)
    workspace, changes = kept.changes()
    if snapshot := kept.snapshot():  # what the run left is not known, so only what is missing comes back
        missing = {path: Change(entry, None) for path, entry in snapshot.index.items() if not entry_at(path)}
        workspace, changes = snapshot.workspace, missing | changes
    if not changes:
        return None
    with copies.locked():
        work = _Reverting(copies, kept.folder / f"replaced-{time.time_ns()}")
        work.undo(changes)
    left = sorted({shown(git_folder(path) or path, workspace) for path in work.later})
    failed = [f"{shown(path, workspace)} ({why})" for path, why in work.failed.items()]
    return Reverted(
        work.restored, work.removed, len(left), len(failed), (*left[:_NAMED],), (*failed[:_NAMED],)
    )


class _Reverting:
    def __init__(self, copies: Copies, aside: Path) -> None:
        self.restored = self.removed = 0
        self.later: set[str] = set()
        self.failed: dict[str, str] = {}
        self._copies, self._aside = copies, aside

    def undo(self, changes: Changes) -> None:
        for path, (before, after) in sorted(changes.items()):  # first, since it may have shut a folder
            if before and after and before.is_folder and after.is_folder and entry_at(path) == after:
                with suppress(OSError), folder_of(Path(path)) as folder:
                    os.chmod(Path(path).name, stat.S_IMODE(before.mode), dir_fd=folder)
        due = self._due(changes)
        for path in sorted(due, reverse=True):
            if due[path].verb != "changed" and due[path].after:
                self._attempt(path, None)
        for path in sorted(due):
            if (before := due[path].before) and path not in self.later:
                self._attempt(path, before)

    def _due(self, changes: Changes) -> Changes:
        due: Changes = {}
        for path, (before, after) in changes.items():
            # Behind a link is something else.
            now = entry_at(path) if real(Path(path).parent) == Path(path).parent else None
            if self._copies.is_same(path, before, now) or (
                before and now and before.is_folder and now.is_folder
            ):
                continue
            # To bring back what is gone overwrites nothing.
            if now and not (alike(now, after) or is_gits_cache(path)):
                self.later.add(path)
            # A later commit may rest on objects that the run added, and they do no harm.
            elif before or "/.git/objects/" not in path or git_folder(path) in changes:
                due[path] = Change(before, now)
        # Half a repository would be worse than either state of it.
        worked_in = set(map(git_folder, self.later)) - {""}
        return {path: change for path, change in due.items() if git_folder(path) not in worked_in}

    def _attempt(self, path: str, before: Entry | None) -> None:
        try:
            with folder_of(Path(path), create=bool(before)) as folder:
                if before:
                    self._restore(Path(path), folder, before)
                else:
                    self._remove(Path(path), folder)
        except OSError as error:
            self.failed[path] = (error.strerror or str(error)).lower()

    def _remove(self, path: Path, folder: int) -> None:
        if not stat.S_ISDIR(os.lstat(path.name, dir_fd=folder).st_mode):
            self._set_aside(path)
            os.unlink(path.name, dir_fd=folder)
            self.removed += 1
        elif not any(path.iterdir()):
            os.rmdir(path.name, dir_fd=folder)

    def _restore(self, path: Path, folder: int, before: Entry) -> None:
        if before.is_folder:
            os.mkdir(path.name, dir_fd=folder)
            os.chmod(path.name, stat.S_IMODE(before.mode) | stat.S_IRWXU, dir_fd=folder)
            return
        with replacing(path.name, folder) as draft:
            if before.is_file:
                self._write(draft, folder, self._copies.of(str(path), before), before)
            else:
                os.symlink(before.target, draft, dir_fd=folder)
            self._set_aside(path)
        self.restored += 1

    def _write(self, name: str, folder: int, copy: Path, before: Entry) -> None:
        if not copy.exists():
            raise OSError("it could not be read for the snapshot")
        with created(name, folder) as file, copy.open("rb") as source:
            shutil.copyfileobj(source, file)
            file.flush()
            os.fchmod(file.fileno(), before.mode & 0o777)
            os.utime(file.fileno(), ns=(before.modified, before.modified))

    def _set_aside(self, path: Path) -> None:
        """What someone else wrote while the run went on cannot be told from the run's own work."""
        if (entry := entry_at(str(path))) and entry.is_file:
            place = self._aside / path.relative_to("/")
            make_private_folder(place.parent)
            try:
                os.link(path, place, follow_symlinks=False)
            except OSError:
                shutil.copy2(path, place, follow_symlinks=False)
