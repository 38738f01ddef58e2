"""Finds the commits that a fire has taken out of a repository, by a reset or a deleted branch as much as by `rm`.

A model may have written the repository's config, so git is given only its objects, in a folder of ours.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from runner.workspace.changes import Changes, Dropped, git_folder
from runner.workspace.copies import Copies
from runner.workspace.index import entry_at, walk

_GIT_SECONDS = 20
_MOST_BYTES = 2**24
_MOST_NAMES = 20
_ID = "[0-9a-f]{40}(?:[0-9a-f]{24})?"
_STASHES = "logs/refs/stash"
_MOVES_A_TIP = re.compile(rf"/\.git/(?:refs/(?!remotes/)|packed-refs$|HEAD$|{_STASHES}$)")


def dropped_history(changes: Changes, copies: Copies) -> Iterator[Dropped]:
    for git in sorted({git_folder(path) for path in changes if _MOVES_A_TIP.search(path)}):
        now = {
            path: Path(path)
            for path, entry in walk(
                [f"{git}/{name}" for name in ("refs", "packed-refs", "HEAD", _STASHES)], ()
            )
            if entry.is_file
        }
        earlier = {path: file for path, file in now.items() if path not in changes}
        for path, (before, _) in changes.items():
            if before and before.is_file and git_folder(path) == git:
                earlier[path] = copies.of(path, before)
        with suppress(OSError, subprocess.SubprocessError), tempfile.TemporaryDirectory() as folder:
            yield from _compare(git, earlier, now, Path(folder))


def _compare(git: str, earlier: dict[str, Path], now: dict[str, Path], folder: Path) -> Iterator[Dropped]:
    old, new = _tips(git, earlier), set(_tips(git, now).values())
    moved = {name: tip for name, tip in old.items() if tip not in new and not name.startswith("remotes/")}
    if not moved:
        return
    _assemble(git, earlier, folder, long_ids=len(min(moved.values())) > 40)
    # A rebase, or an amendment that keeps its message, gives a commit a new id and loses nothing.
    again = set(_commits(folder, new, set(old.values())).values())
    counted = set(new)
    for name, tip in list(moved.items())[:_MOST_NAMES]:
        if lost := [commit for commit, mark in _commits(folder, {tip}, counted).items() if mark not in again]:
            yield Dropped(git, name.removeprefix("heads/"), lost)
        counted.add(tip)


def _tips(git: str, files: dict[str, Path]) -> dict[str, str]:
    def found(pattern: str, path: str) -> list[re.Match[str]]:
        if path not in files or not ((entry := entry_at(str(files[path]))) and entry.size <= _MOST_BYTES):
            return []
        return list(re.finditer(pattern, files[path].read_text(errors="replace"), re.M))

    tips = {line[2]: line[1] for line in found(rf"^({_ID}) refs/(\S+)$", f"{git}/packed-refs")}
    for path in sorted(files, reverse=True):
        if path.startswith(f"{git}/refs/") or path == f"{git}/HEAD":
            name = path.removeprefix(f"{git}/").removeprefix("refs/")
            for line in found(rf"\A{_ID}", path):
                tips[name] = line[0]
    stashes = reversed(found(rf"^{_ID} ({_ID})", f"{git}/{_STASHES}"))
    return tips | {f"stash@{{{number}}}": line[1] for number, line in enumerate(stashes)}


def _assemble(git: str, earlier: dict[str, Path], folder: Path, *, long_ids: bool) -> None:
    """A repository with the objects that were there before, and those that are now."""
    (folder / "refs").mkdir()
    (folder / "objects/info").mkdir(parents=True)
    (folder / "HEAD").write_text("ref: refs/heads/none\n")
    if long_ids:
        (folder / "config").write_text(
            "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\n"
        )
    (folder / "objects/info/alternates").write_bytes(os.fsencode(f"{git}/objects\n"))
    for path, copy in {f"{git}/shallow": Path(git, "shallow"), **earlier}.items():
        if (
            re.fullmatch(r"shallow|objects/(?:\w\w|pack)/[^/]+", name := path.removeprefix(f"{git}/"))
            and copy.is_file()
        ):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(copy.absolute())


def _commits(folder: Path, tips: set[str], but: set[str]) -> dict[str, str]:
    """By its id, what stays the same of each commit when it is rebased."""
    words = [shutil.which("git") or "git", f"--git-dir={folder}", "rev-list", "--ignore-missing"]
    listed = subprocess.run(
        [*words, "--format=%H %at %ae %s", "--stdin"],
        input="".join(f"{line}\n" for line in (*tips, *(f"^{tip}" for tip in but))).encode(),
        capture_output=True,
        env={"GIT_CONFIG_NOSYSTEM": "1"},
        timeout=_GIT_SECONDS,
    )
    return dict(re.findall(rf"^({_ID}) (.*)", listed.stdout.decode(errors="replace"), re.M))
