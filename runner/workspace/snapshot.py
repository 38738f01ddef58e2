"""A copy of the workspace from before a fire, and what has changed since.

A snapshot is a plain folder, so `tar` restores it. Files that have not changed are hard links.
"""

import os
import shlex
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from runner.run import Failure, Run
from runner.words import code_block
from runner.workspace.folder import out_of_sight, settings_of

KEPT = 10
MAX_FILES = 200_000
MAX_BYTES = 5 * 2**30
_LISTED = 50


def _wanted(run: Run) -> bool:
    spec = run.spec
    may_write = not spec.kind.traits.watches or bool(spec.task or spec.options.cmd or spec.options.check)
    return may_write and not spec.rehearsal and settings_of(spec, run.config).snapshot


def _walk(folder: str, skipped: Collection[str], prefix: str) -> Iterator[tuple[str, os.stat_result]]:
    with suppress(FileNotFoundError, PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.path in skipped:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, skipped, f"{prefix}{entry.name}/")
            elif entry.is_symlink() or entry.is_file():
                with suppress(FileNotFoundError):
                    yield prefix + entry.name, entry.stat(follow_symlinks=False)


def _index(folder: Path, skipped: Collection[Path] = ()) -> dict[str, tuple[int, int, int]]:
    """Each file's size, time and mode, by its relative name."""
    files = _walk(str(folder), set(map(str, skipped)), "")
    return {name: (status.st_size, status.st_mtime_ns, status.st_mode) for name, status in files}


def take(run: Run) -> None:
    """Once a fire: a retry or an approval keeps the snapshot from before the first attempt."""
    target = run.files.snapshots / run.spec.fire_id
    if not _wanted(run) or target.exists():
        return
    files = _index(run.workspace, out_of_sight(run))
    if len(files) > MAX_FILES or sum(size for size, _, _ in files.values()) > MAX_BYTES:
        raise Failure(
            f"workspace {run.spec.options.workspace} is too large for a snapshot (the limits are "
            f"{MAX_FILES:,} files and {MAX_BYTES >> 30} GB). Use a smaller folder, or set snapshot = false"
        )
    draft = run.files.snapshots / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    earlier = sorted(set(draft.parent.iterdir()) - {draft}, key=lambda path: path.stat().st_mtime_ns)
    previous = _index(earlier[-1]) if earlier else {}
    for name, signature in files.items():
        copy = draft / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if previous.get(name) == signature and stat.S_ISREG(signature[2]):
            copy.hardlink_to(earlier[-1] / name)
        else:
            with suppress(FileNotFoundError, PermissionError):
                shutil.copy2(run.workspace / name, copy, follow_symlinks=False)
    draft.rename(target)
    for old in earlier[: 1 - KEPT]:
        shutil.rmtree(old)


def changes(run: Run) -> str:
    """A section for the report, or nothing."""
    snapshot = run.files.snapshots / run.spec.fire_id
    if not snapshot.is_dir():
        return ""
    before, after = _index(snapshot), _index(run.workspace, out_of_sight(run))
    lines = [
        f"{'added' if name not in before else 'changed' if name in after else 'deleted':8}{name}"
        for name in sorted(before.keys() | after.keys())
        if before.get(name) != after.get(name) and ".git" not in name.split("/")
    ]
    if not lines:
        return ""
    if len(lines) > _LISTED:
        lines[_LISTED:] = [f"and {len(lines) - _LISTED:,} more"]
    # tar replaces a link that now stands where a file was; cp would write through it.
    restore = (
        f"tar -C {shlex.quote(str(snapshot))} -cf - . | "
        f"tar -C {shlex.quote(str(run.workspace))} -xpf - --no-overwrite-dir"
    )
    return "\n\n".join(
        [
            "**Changes in the workspace**",
            code_block("\n".join(lines)),
            "To get back what was changed or deleted:",
            code_block(restore),
        ]
    )
