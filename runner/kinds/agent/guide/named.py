"""The files that a task names."""

import re
from contextlib import suppress

from runner.run import Failure, Run
from runner.spec import ATTACHED
from runner.tools.places import Places
from runner.web.access import addresses_in

MOST_FILES = 10
_WORDS = re.compile(r"(?<![\w./~-])[\w./~-]++")
_QUOTED = re.compile(r"(?<!\w)[\"'`“‘„«]([^\n\"'`“”‘’«»]{1,200})[\"'`”’“»](?!\w)")
# A name that is not there is a missing file only with one of these endings: Node.js is none.
_DATA_FILE = re.compile(r".*\w\.(txt|md|log|[ct]sv|jsonl?|xml|ya?ml|toml|ini|conf|cfg|html|ics)", re.I)


def files_in(run: Run) -> dict[str, bool]:
    """Each name, and whether such a file is there. Dot files often hold secrets, and are left to the model."""
    task, places = run.spec.untaught, Places(run)
    for written, _ in sorted(addresses_in(task).items(), key=lambda each: -len(each[0])):
        task = task if _is_file(places, written) else task.replace(written, " ")
    files = {}
    for name in _QUOTED.findall(task):
        if " " in name and _is_file(places, name):
            files[name], task = True, task.replace(name, " ")
    for name in (word.rstrip(".") for word in _WORDS.findall(task)):
        if name and not name.rpartition("/")[2].startswith("."):
            there = _is_file(places, name)
            if there or _DATA_FILE.fullmatch(name):
                files[name] = there
    attached = {each.label.casefold() for each in run.spec.data}  # those it has as data already
    files = {name: there for name, there in files.items() if f"{ATTACHED}{name}".casefold() not in attached}
    return dict(list(files.items())[:MOST_FILES])


def _is_file(places: Places, name: str) -> bool:
    with suppress(Failure, OSError, UnicodeEncodeError):
        return places.readable(name).is_file()
    return False
