"""Finds what a command left in the sandbox's home folder, which is thrown away."""

import os
from pathlib import Path

from runner.run import Run
from runner.sandbox.hints import grant
from runner.sandbox.view import View

# The programs that keep their own files in the home folder under a name without a dot.
_CACHES = ("go/pkg", "snap", "nltk_data", "scikit_learn_data", "seaborn-data", "perl5", "R")


def is_programs_own(path: Path, home: Path) -> bool:
    name = path.relative_to(home)
    return str(name).startswith(".") or any(name.is_relative_to(cache) for cache in _CACHES)


def complaint(run: Run, view: View, home: Path, held: int) -> str:
    """`held` is the sandbox's home, kept open past the command's end. Empty if nothing was lost."""
    if not (lost := _first_output(view, home, held)):
        return ""
    given = {folder for path in (*view.mounts, *view.links) for folder in path.parents}
    made = [folder for folder in lost.parents if folder.is_relative_to(home) and folder not in {home, *given}]
    # Not the innermost new folder, whose name is often the day's date.
    place = next((folder for folder in made if folder.is_dir()), made[-1] if made else lost)
    first = "" if place.exists() else f", and create that {'folder' if made else 'file'}"
    return f"It wrote {lost}, which was thrown away with the sandbox. {grant(run, 'write', place)}{first}"


def _first_output(view: View, home: Path, held: int) -> Path | None:
    def is_the_commands(path: Path) -> bool:
        return path not in view.mounts and path not in view.links and not is_programs_own(path, home)

    os.fchmod(held, 0o700)
    for name, folders, files, _ in os.fwalk(dir_fd=held):
        here = home / name
        if "CACHEDIR.TAG" in files and here != home:
            folders[:] = files[:] = []
        folders[:] = sorted(each for each in folders if is_the_commands(here / each))
        if found := min(filter(is_the_commands, (here / file for file in files)), default=None):
            return found
    return None
