"""Keeps what a run is about to write over, and finds after each write what it changed."""

import os
import shutil
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from runner.reports import explain
from runner.run import Failure, NeedsApproval, Run
from runner.spec import RunSpec
from runner.workspace.changes import Change, Changes, Kept, Snapshot, deleted_files, is_gits_cache, listing
from runner.workspace.copies import Copies, names_of
from runner.workspace.folder import BULK, CACHES, out_of_sight, real, settings_of, within
from runner.workspace.history import dropped_history
from runner.workspace.index import Entry, Index, alike, is_under, walk
from runner.workspace.paths import JobFiles

MAX_FILES = 200_000
MAX_BYTES = 5 * 2**30
# A file's times move in steps. A write within the same step as the last one would go unseen.
_TIME_STEP_NS = 20_000_000


class Aftermath(NamedTuple):
    listing: str = ""  # of the whole fire's changes
    deleted: int = 0  # files, by this run
    dropped: int = 0  # commits, by this run


def before_start(run: Run) -> None:
    """What an operator typed gets a snapshot only where the config asks for one."""
    spec, traits = run.spec, run.spec.kind.traits
    has_command = traits.task_is_command or spec.options.cmd or spec.options.check
    if has_command and settings_of(spec, run.config).snapshot and (obstacle := take(run)):
        raise Failure(no_snapshot(obstacle))


def before_write(run: Run, action: str, file: Path | None = None) -> None:
    """Comes before all that a model may change files with. What could not be taken back needs approval."""
    if (obstacle := take(run, file)) and not run.approved:
        raise NeedsApproval(f"{action}\n\n# This could not be reverted: {obstacle}")


def before_check(run: Run) -> None:
    """A `check` may run what the model has written."""
    if settings_of(run.spec, run.config).snapshot or Kept(run.files.kept(run.spec.fire_id)).folder.exists():
        take(run)


def no_snapshot(obstacle: str) -> str:
    return f"no snapshot can be taken: {obstacle}. To do without, give the workspace snapshot = false"


def take(run: Run, file: Path | None = None) -> str | None:
    """Of one file, or of all that the run can write. Returns what stands in the way, if anything does."""
    settings = settings_of(run.spec, run.config)
    if run.spec.rehearsal or settings.snapshot is False:
        return None
    if file:  # with the folders that are made for it
        roots = [next(path for path in (file, *file.parents) if os.path.lexists(path.parent))]
    else:
        roots = [path for path in map(real, settings.write) if not within(path, run.hidden)] + [run.workspace]
    copies = Copies(run.config.data_dir)
    try:
        with copies.locked():
            copied = _extend(run, copies, list(map(str, roots)), whole=not file)
    except (Failure, OSError) as error:
        copies.sweep()
        return explain(error)
    if copied:
        copies.sweep()
    return None


def _extend(run: Run, copies: Copies, roots: list[str], *, whole: bool) -> int:
    kept = Kept(run.files.kept(run.spec.fire_id))
    snapshot = kept.snapshot() or Snapshot(str(run.workspace), [], [], {})
    if not (roots := [root for root in roots if not is_under(root, snapshot.roots)]):
        return 0
    changes = kept.changes()[1]
    index, snapshot.skipped = _survey(
        roots, {*snapshot.skipped, *map(str, out_of_sight(run)), *CACHES}, changes
    )
    if snapshot.roots:  # what the run has written by now is not what was there before
        index = {path: entry for path, entry in index.items() if not is_under(path, snapshot.roots)}
    names = names_of(_not_the_fires(index, changes))
    copied = copies.make(index, names, lambda: run.progress(0, 0))
    if whole:
        copies.hold(copies.latest(run.workspace), names.values())
    earlier = [*names_of(snapshot.index.items()).values(), *_copies_for(changes)]
    copies.hold(kept.folder, [*earlier, *names.values()])
    snapshot.roots += roots
    snapshot.index |= index
    kept.save_snapshot(snapshot)
    now = time.time_ns()
    if any(abs(now - entry.touched) < _TIME_STEP_NS for entry in index.values()):
        time.sleep(_TIME_STEP_NS / 1e9)
    return copied


def _not_the_fires(index: Index, changes: Changes) -> list[tuple[str, Entry]]:
    """What the fire has made itself needs no copy."""
    return [
        each for each in index.items() if not (each[0] in changes and alike(changes[each[0]].after, each[1]))
    ]


def _survey(roots: list[str], skipped: set[str], changes: Changes) -> tuple[Index, list[str]]:
    """Installed packages, which can be had again, are left out if they make it too large."""
    for left_out in (skipped, skipped | BULK - {".git"}):
        index = dict(islice(walk(roots, left_out), MAX_FILES + len(changes) + 1))
        due = _not_the_fires(index, changes)
        if len(due) <= MAX_FILES and sum(entry.size for _, entry in due) <= MAX_BYTES:
            return index, sorted(left_out)
    raise Failure(
        f"the workspace is too large for a snapshot (over {MAX_FILES:,} files or {MAX_BYTES >> 30} GB)"
    )


def _copies_for(changes: Changes) -> list[str]:
    return list(names_of((path, change.before) for path, change in changes.items()).values())


def settle(run: Run, *, deletes: bool = True) -> None:
    """After a write or a command of which nothing is left alive. What happens from now on is someone else's."""
    _settle(Kept(run.files.kept(run.spec.fire_id)), Copies(run.config.data_dir), deletes=deletes)


def finish(spec: RunSpec, data_dir: Path) -> Aftermath:
    """Once nothing of the run is alive."""
    kept, copies = Kept(JobFiles(data_dir, spec.job_id).kept(spec.fire_id)), Copies(data_dir)
    workspace, changes = _settle(kept, copies)
    if not changes:
        return Aftermath()
    deleted, dropped = deleted_files(changes), list(dropped_history(changes, copies))
    commits = {commit for each in dropped for commit in each.commits}
    told = kept.told()
    with suppress(OSError):
        kept.save_told(deleted | commits)
    return Aftermath(
        listing(workspace, changes, dropped, spec.run_id), len(deleted - told), len(commits - told)
    )


def _settle(kept: Kept, copies: Copies, *, deletes: bool = True) -> tuple[str, Changes]:
    """Only what the fire changed stays of its snapshot."""
    workspace, changes = kept.changes()
    if not (snapshot := kept.snapshot()):
        return workspace, changes
    before, now = snapshot.index, dict(walk(snapshot.roots, set(snapshot.skipped)))
    for path in before.keys() | now.keys():
        old, new = before.get(path), now.get(path)
        if old == new or not (new or deletes):
            continue
        # Between two of a fire's commands, the owner may have been at work.
        if path in changes and alike(changes[path].after, old):
            old = changes[path].before
        elif copies.is_same(path, old, new):
            continue
        changes[path] = Change(old, new)
        if copies.is_same(path, old, new):
            del changes[path]
    if all(is_gits_cache(path) and change.after for path, change in changes.items()):
        changes = {}
    with suppress(OSError):  # on a full disk the snapshot stays, from which deleted files can be had
        _keep(kept, copies, snapshot.workspace, changes)
    return snapshot.workspace, changes


def _keep(kept: Kept, copies: Copies, workspace: str, changes: Changes) -> None:
    if not changes:
        shutil.rmtree(kept.folder)
        return
    kept.save_changes(workspace, changes)
    kept.unfinished.unlink()
    copies.hold(kept.folder, _copies_for(changes))
