"""The links in a job's files, and which of them its model has put there, in this fire or an earlier one."""

import json
import time
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from runner.kinds.agent.checks.literals import spellings_in
from runner.run import Failure, Run
from runner.tools.files import MAX_FILE_BYTES, SEARCH_SECONDS, decoded
from runner.workspace.changes import Kept, git_folder
from runner.workspace.copies import Copies
from runner.workspace.folder import BULK, out_of_sight
from runner.workspace.index import walk
from runner.workspace.opening import read_bytes
from runner.workspace.paths import write_durably


def planted(run: Run, *, innocent: Set[str] | None = None, suspect: Set[str] = frozenset()) -> set[str]:
    """Of earlier fires. With `innocent`, the links that this fire was shown, it adds and keeps this one's."""
    file, own = run.files.planted_links, run.files.kept(run.spec.fire_id)
    try:
        links, judged = map(set, json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        links, judged = set(), set()
    before = (set(links), set(judged))
    folders = set(run.files.snapshots.glob("*.kept"))
    # A fire that was killed has vouched for none of its links.
    for folder in folders - {own}:
        links |= _added(run, folder) if folder.name not in judged else set()
    judged = {folder.name for folder in folders - {own}}
    if innocent is not None:
        links |= (_added(run, own) | suspect) - innocent
        judged |= {own.name} if own in folders else set()
    if (links, judged) != before and not run.spec.rehearsal:
        with suppress(OSError):
            write_durably(file, json.dumps([sorted(links), sorted(judged)]).encode())
    return links


def _added(run: Run, folder: Path) -> set[str]:
    """A link that only moved from one file to another is not added."""
    copies, had, has = Copies(run.config.data_dir), set[str](), set[str]()
    changes, deadline = Kept(folder).changes()[1], time.monotonic() + SEARCH_SECONDS
    # A build may have written gigabytes, so the small files come first.
    for path in sorted(changes, key=lambda path: sum(each.size for each in changes[path] if each)):
        before, after = changes[path]
        if not git_folder(path) and time.monotonic() < deadline:
            had |= spellings_in(_text(copies.of(path, before))) if before and before.is_file else set()
            has |= spellings_in(_text(Path(path))) if after and after.is_file else set()
    return has - had


def in_workspace(run: Run) -> set[str]:
    """As many as can be found in the time of one search."""
    links: set[str] = set()
    deadline = time.monotonic() + SEARCH_SECONDS
    for path, entry in walk([str(run.workspace)], {*BULK, *map(str, out_of_sight(run))}):
        if time.monotonic() > deadline:
            break
        links |= spellings_in(_text(Path(path))) if entry.is_file else set()
    return links


def _text(file: Path) -> str:
    try:
        return decoded(read_bytes(file, MAX_FILE_BYTES)) or ""
    except (OSError, Failure):
        return ""
