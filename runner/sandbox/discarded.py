"""Finds what a command left in the sandbox's home folder or in /dev/shm, which are thrown away."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from runner.run import Illusion, Run
from runner.sandbox.hints import grant
from runner.sandbox.reading.home import is_dotted, is_programs_own
from runner.sandbox.view import SHARED_MEMORY, View

_DOT_PATH = re.compile(r"(?<![\w.)\]])(\.\w[\w./-]*)([$%{`*]?)")
_XDG_FOLDERS = {"XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state"}
_PASSING = re.compile(r"sem\..*|.*\.(?:lock|lck|pid)")


def complaint(run: Run, view: View, root: Path, held: int, texts: Iterable[str]) -> Illusion | None:
    """`held` is the sandbox's `root`, kept open past the command's end. `texts` are what the command said."""
    said = "\n".join(texts)
    if root == SHARED_MEMORY and "/dev/shm" not in said:
        return None
    names = _DOT_PATH.findall(said) + [(place, "") for name, place in _XDG_FOLDERS.items() if name in said]
    lost = next((path for path in _left(view, root, held) if _is_output(path, root, names)), None)
    if not lost:
        return None
    given = {folder for path in (*view.mounts, *view.links) for folder in path.parents}
    given |= {root, *(root / shared for shared in (".local", ".config", *_XDG_FOLDERS.values()))}
    made = [folder for folder in lost.parents if folder.is_relative_to(root) and folder not in given]
    # Not the innermost new folder, whose name is often the day's date.
    place = next((folder for folder in made if folder.is_dir()), made[-1] if made else lost)
    place = root if root == SHARED_MEMORY and not made else place
    first = "" if place.exists() else f", and create that {'folder' if made else 'file'}"
    text = f"It wrote {lost}, which was thrown away with the sandbox. {grant(run, 'write', place)}{first}"
    return Illusion(text, str(place), lost.name)


def _is_output(path: Path, root: Path, names: list[tuple[str, str]]) -> bool:
    """Under a dot, a program's own files differ from output in that the command does not speak of them."""
    if _PASSING.fullmatch(path.name) and (root == SHARED_MEMORY or is_dotted(path, root)):
        return False
    if root == SHARED_MEMORY:
        return True
    if is_programs_own(path, root):
        return False
    inside = path.relative_to(root)
    return (
        not is_dotted(path, root)
        or "backup" in inside.parts[0]
        or any(
            str(inside).startswith(name) if goes_on else inside.is_relative_to(name.rstrip("."))
            for name, goes_on in names
        )
    )


def _left(view: View, root: Path, held: int) -> Iterator[Path]:
    def is_the_commands(path: Path) -> bool:
        return path not in view.mounts and path not in view.links

    os.fchmod(held, 0o700)
    for name, folders, files, _ in os.fwalk(dir_fd=held):
        here = root / name
        if "CACHEDIR.TAG" in files and here != root:
            folders[:] = files[:] = []
        folders[:] = sorted(each for each in folders if is_the_commands(here / each))
        yield from filter(is_the_commands, (here / file for file in sorted(files)))
