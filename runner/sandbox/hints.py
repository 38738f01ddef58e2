"""Says how to allow what a failed command went without."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

from runner.run import Run
from runner.sandbox.reading.steps import Reading
from runner.sandbox.reading.uses import How, uses
from runner.sandbox.view import KERNELS, Access, View
from runner.workspace.folder import real, within

_NO_NETWORK = re.compile(
    r"network is unreachable|could(?: not|n't) (?:resolve|connect)|name resolution|name or service not known"
    r"|unable to resolve|failed to connect|error connecting|connection refused|dial tcp|dns error"
    r"|EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED",
    re.IGNORECASE,
)
_NETWORK_PROGRAM = re.compile(r"(?:^|[\s;|&(])(?:curl|wget|ssh|scp|ping|nc|gh|dig)\s")
_PATH = re.compile(r"(?<![\w./:])~?/[\w.+@/-]+")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|(?<=\$)\w+|(?<=\$\{)\w+")
_NOT_FOUND = re.compile(r"([\w.+-]+): (?:command )?not found")
_WRITING = re.compile(r"read-only file system|cannot (?:create|touch|remove)|for writing", re.IGNORECASE)
_SHELL_VARIABLES = {"PWD", "OLDPWD", "SHLVL", "SHELL", "_"}


def hint(
    run: Run,
    reading: Reading,
    output: str,
    given: Mapping[str, str],
    view: View | None,
    net: bool | tuple[str, ...],
) -> str:
    command = reading.texts[0]
    text = f"{output[-4000:]}\n{command}"
    offline = no_network(run)
    if view and net is not True and _NO_NETWORK.search(text):
        return offline
    found = (view and _paths_hint(run, output[-4000:], view, reading)) or _variable_hint(run, text, given)
    # A quiet `curl -s` fails without a word.
    return found or (offline if view and not net and _NETWORK_PROGRAM.search(command) else "")


def no_network(run: Run) -> str:
    if run.rehearses_script:
        return f"A rehearsed script has no network. To do it for real: run {run.spec.job_name}"
    name, net = run.spec.job_name, run.spec.options.net
    if isinstance(net, tuple):
        hosts = ",".join(net)
        return f"The sandbox reaches only {hosts}. To allow more: edit {name} net={hosts},HOST or net=on"
    return (
        f"The sandbox has no network. To allow it: edit {name} net=on, or only some hosts with net=HOST,HOST"
    )


def grant(run: Run, key: str, value: object) -> str:
    return _allow(run, f'{key} = ["{value}"]')


def unconfine(run: Run) -> str:
    if run.spec.kind.traits.uses_model:
        return "Only a script can, in a workspace with scripts_unconfined = true"
    return _allow(run, "scripts_unconfined = true")


def _allow(run: Run, setting: str) -> str:
    name = run.spec.options.workspace
    where = (
        f"workspace {name} in the config" if name else "a workspace in the config, and give the job that one"
    )
    return f"To allow it, add {setting} to {where}"


def wanted_by(errors: str, reading: Reading) -> Iterator[tuple[Path, str]]:
    """Each path that the errors name, and the setting that it needs. One line's cause says nothing of another's."""
    named = [use for step in reading.steps for use in uses(step)]
    written = [use.path for use in named if use.how in (How.WRITES, How.REMOVES)]
    for line in errors.splitlines():
        for program in filter(None, map(shutil.which, _NOT_FOUND.findall(line))):
            yield Path(program).parent, "read"
        paths, writing = _paths_in(line), _WRITING.search(line)
        for path in paths:
            if writing:  # `mkdir -p` names the first folder that it could not make
                yield next((each for each in written if each.is_relative_to(path)), path), "write"
            else:
                yield path, "write" if path in written else "read"
        if writing and not paths:
            yield from ((path, "write") for path in written)
            yield from ((use.path, "write") for use in named if use.how is How.NAMES)


def _paths_in(text: str) -> list[Path]:
    return [real(Path.home() / word[2:] if word[0] == "~" else Path(word)) for word in _PATH.findall(text)]


def path_hint(run: Run, view: View, path: Path, key: str) -> str:
    """Empty if the sandbox is not what is in the way."""
    # What is about to be created is judged by its folder.
    place = real(path if os.path.lexists(path) else path.parent)
    if within(place, (*run.hidden, *KERNELS)) or not os.path.lexists(place):
        return ""
    if place == Path("/") or view.mounts.get(place) == Access.SCRATCH or within(place, view.system):
        return ""
    if not view.shows(place):
        return f"The sandbox does not show {place}. {grant(run, key, place)}"
    if key == "write" and view.access(place) == Access.READ:
        return f"{place} is read-only in the sandbox. {grant(run, key, place)}"
    return ""


def _paths_hint(run: Run, output: str, view: View, reading: Reading) -> str:
    read_only, command = "read-only file system" in output.lower(), reading.texts[0]
    if read_only and run.spec.rehearsal:
        return "A rehearsal cannot write"
    if re.search(r"\.git/(?:hooks|config)", f"{output}\n{command}"):
        return "Git's hooks and config are read-only in the sandbox"
    # A quiet command names nothing in its errors.
    unseen = [path for path in _paths_in(command) if not view.shows(path)]
    quiet = wanted_by("\n".join(map(str, unseen)), reading)
    hints = (path_hint(run, view, path, key) for path, key in chain(wanted_by(output, reading), quiet))
    return next(filter(None, hints), "Only the workspace is writable in the sandbox" if read_only else "")


def _variable_hint(run: Run, text: str, given: Mapping[str, str]) -> str:
    for name in _VARIABLE.findall(text):
        if name in given or name in _SHELL_VARIABLES:
            continue
        if name in run.config.secrets:
            names = ",".join((*run.spec.options.secrets, name))
            return f"The job is not given {name}. To allow it: edit {run.spec.job_name} secrets={names}"
        if name in os.environ:
            return f"Commands are not given {name}. {grant(run, 'env', name)}"
    return ""
