"""What a fire changed in its files: on disk for `revert`, and in words for its report."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from runner.words import code_block, plural
from runner.workspace.index import Entry, Index
from runner.workspace.paths import write_durably

_LISTED = 20
_HEADING = "**Changes in the workspace**"


class Change(NamedTuple):
    before: Entry | None
    after: Entry | None

    @property
    def verb(self) -> str:
        if self.before and (not self.after or self.before.is_folder != self.after.is_folder):
            return "deleted"
        return "changed" if self.before else "added"


class Dropped(NamedTuple):
    """Commits that a branch, a tag or the stash had, and that nothing in the repository leads to any more."""

    git: str
    name: str
    commits: list[str]


Changes = dict[str, Change]  # by whole path


@dataclass(slots=True)
class Snapshot:
    """What was there before a run's first write to each of `roots`."""

    workspace: str
    roots: list[str]
    skipped: list[str]
    index: Index


class Kept:
    """A fire's folder among the snapshots."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.unfinished = folder / "before.json"  # only until the command's changes are known
        self._changes = folder / "changes.json"
        self._told = folder / "told.json"

    def snapshot(self) -> Snapshot | None:
        if not self.unfinished.exists():
            return None
        workspace, roots, skipped, index = json.loads(self.unfinished.read_bytes())
        return Snapshot(workspace, roots, skipped, {path: Entry(*entry) for path, entry in index.items()})

    def save_snapshot(self, snapshot: Snapshot) -> None:
        fields = [snapshot.workspace, snapshot.roots, snapshot.skipped, snapshot.index]
        write_durably(self.unfinished, json.dumps(fields).encode())

    def changes(self) -> tuple[str, Changes]:
        """The workspace, and what the fire's ended commands changed."""
        workspace, changes = json.loads(self._changes.read_bytes()) if self._changes.exists() else ("", {})
        return workspace, {
            path: Change(before and Entry(*before), after and Entry(*after))
            for path, (before, after) in changes.items()
        }

    def save_changes(self, workspace: str, changes: Changes) -> None:
        write_durably(self._changes, json.dumps([workspace, changes]).encode())

    def told(self) -> set[str]:
        """The files and commits whose loss an earlier run of the fire has reported."""
        return set(json.loads(self._told.read_bytes())) if self._told.exists() else set()

    def save_told(self, losses: set[str]) -> None:
        write_durably(self._told, json.dumps(list(losses)).encode())


def git_folder(path: str) -> str:
    """The `.git` that a path is or lies in, or nothing."""
    head, found, _ = f"{path}/".partition("/.git/")
    return found and f"{head}/.git"


def is_gits_cache(path: str) -> bool:
    """Even `git status` rewrites it."""
    return path.endswith("/.git/index")


def shown(path: str, workspace: str) -> str:
    name = path.removeprefix(f"{workspace}/") if path != workspace else "."
    return name if name.isprintable() else ascii(name)


def deleted_files(changes: Changes) -> set[str]:
    """Of git's own only history counts, unless git has just packed that."""
    packed = {
        git_folder(path) for path, change in changes.items() if path.endswith(".pack") and not change.before
    }

    def is_loss(path: str) -> bool:
        git = git_folder(path)
        return not git or (git not in packed and path.startswith((f"{git}/objects/", f"{git}/refs/")))

    return {
        path
        for path, change in changes.items()
        if change.before and not change.before.is_folder and change.verb == "deleted" and is_loss(path)
    }


def listing(workspace: str, changes: Changes, dropped: list[Dropped], run_id: str) -> str:
    """A section for the report, with the worst first."""
    order = ["deleted", "changed", "added"]
    lines = sorted(_lines(workspace, changes), key=lambda line: (order.index(line[0]), line[1]))
    lines[:0] = [
        ("deleted", f"{plural(len(commits), 'commit')} of {shown(name, '.')} in {shown(git, workspace)}/")
        for git, name, commits in dropped
    ]
    text = [f"{verb:8}{name}" for verb, name in lines[:_LISTED]]
    if rest := Counter(verb for verb, _ in lines[_LISTED:]):
        text.append("and " + ", ".join(f"{count:,} more {verb}" for verb, count in rest.items()))
    return "\n\n".join([_HEADING, code_block("\n".join(text)), _way_back(run_id)])


def without_listing(report: str, run_id: str) -> str:
    """The list is for people. A later run gets only what this one said."""
    said, found, _ = f"\n\n{report}".rpartition(f"\n\n{_HEADING}\n\n")
    return said[2:] if found and report.endswith(_way_back(run_id)) else report


def _way_back(run_id: str) -> str:
    return f"To take them back: `revert {run_id}`"


def _lines(workspace: str, changes: Changes) -> Iterator[tuple[str, str]]:
    """A folder that came or went as a whole is one line, and so is a repository's own data."""
    files: Counter[str] = Counter()
    for path, change in changes.items():
        top = git_folder(path) or path
        while (above := changes.get(parent := top.rpartition("/")[0])) and above.verb != "changed":
            top = parent
        files[top] += any(entry and not entry.is_folder for entry in change)
    for top, count in files.items():
        whole = changes.get(top)
        is_folder = not whole or any(entry and entry.is_folder for entry in whole)
        inside = f"/ ({plural(count, 'file')})" if count else "/"
        yield whole.verb if whole else "changed", shown(top, workspace) + (inside if is_folder else "")
