"""A user's or the system's crontab, as crontab(5) describes it. Each line becomes a script."""

import hashlib
import re
import shlex

from commands.grammar.mistake import echo
from commands.grammar.values import as_name
from commands.transfer.crontab_users import is_system_crontab, split_user
from commands.transfer.entry import Entry, Listing
from commands.transfer.secrecy import SECRET_NAME
from runner.kinds.traits import Kind
from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code, escape
from scheduler.schedules.cron_fields import NICKNAMES

MAX_VARIABLES = 100
MAX_LINE = 8_000

_VARIABLE = re.compile(r"([A-Za-z_][A-Za-z0-9_]*+)\s*+=\s*+(.*)")
_JOB = re.compile(r"(@\w++|[0-9*]\S*+(?:\s++\S++){4})\s++(.+)")
_COMMAND_AND_INPUT = re.compile(r"((?:\\.?|[^\\%])*+)(?:%(.*))?")
_FOR_CRON_ITSELF = ("CRON_TZ", "SHELL", "MAILTO", "MAILFROM", "RANDOM_DELAY")
_NO_PROGRAM = ("cd", "nice", "sudo", "env", "sh", "bash", "python", "python3", "flock", "timeout")


def read(text: str) -> Listing | None:
    """None if no line is a job's."""
    listing = Listing(source="a crontab")
    variables: dict[str, str] = {}
    found: dict[str, str] = {}
    recognised = False
    lines = [line.strip() for line in re.split(r"\r\n?|\n", text)]
    system = is_system_crontab(text, (job[2] for job in map(_JOB.fullmatch, lines) if job))
    for number, line in enumerate(lines, 1):
        place = f"Line {number}"
        if not line or line.startswith("#"):
            continue
        try:
            if len(line) > MAX_LINE or len(variables) > MAX_VARIABLES:
                limits = f"{MAX_LINE:,} characters a line and {MAX_VARIABLES} variables"
                raise Refusal("limit", f"A crontab has at most {limits}.")
            if variable := _VARIABLE.fullmatch(line):
                variables[variable[1]] = _value(*variable.groups())
            elif job := _JOB.fullmatch(line):
                recognised = True
                entry = _entry(place, job[1], job[2], variables, system=system)
                if (first := found.setdefault(entry.name, place)) != place:
                    raise Refusal("invalid", f"It repeats {first.lower()}.")
                listing.entries.append(entry)
            else:
                raise Refusal("invalid", "It is neither five time fields and a command, nor `NAME=VALUE`.")
        except Refusal as refusal:
            listing.problems.append(f"{place}: {refusal.message}")
    return listing if recognised else None


def _value(name: str, typed: str) -> str:
    if SECRET_NAME.search(name):
        raise Refusal(
            "invalid",
            f"{echo(name)} looks like a secret. Put it under `[secrets]` in the config, "
            f"then: {code(f'edit JOB secrets={name}')}",
        )
    quoted = len(typed) > 1 and typed[0] == typed[-1] and typed[0] in "'\""
    return typed[1:-1] if quoted else typed


def _entry(place: str, fields: str, command: str, variables: dict[str, str], *, system: bool) -> Entry:
    if fields.startswith("@") and fields.lower() not in NICKNAMES:
        raise Refusal("invalid", f"{echo(fields)} names no time that a job can have.")
    when = f"cron {NICKNAMES.get(fields.lower()) or ' '.join(fields.split())}"
    if "\u00a0" in command:
        raise Refusal("invalid", "A shell would misread its no-break spaces. Retype them as plain ones.")
    user, command = split_user(command, variables.get("PATH"), system=system)
    lost = [f"running as {escape(user)}"] if user else []
    if variables.get("MAILTO"):
        lost.append("its mail")
    if "TZ" in variables and "CRON_TZ" not in variables:
        lost.append("`TZ` as the schedule's zone (as in cron, only the command gets it)")
    options = {"tz": zone} if (zone := variables.get("CRON_TZ")) else {}
    if variables.get("MAILTO") == "":
        options["notify"] = "failures"
    # The same line gets the same name, wherever it stands and whatever else is imported.
    mark = hashlib.sha256(f"{when} {zone} {command}".encode()).hexdigest()[:4]
    return Entry(
        place=place,
        name=f"{_program(command)}-{mark}",
        kind=Kind.SCRIPT,
        when=when,
        task=_script(command, variables),
        options=options,
        lost=tuple(lost),
    )


def _program(command: str) -> str:
    words = re.sub(r"\Acd\s+\S+\s*(?:&&|;)", "", command).partition("%")[0].split()
    programs = (word.rpartition("/")[2].partition(".")[0] for word in words if "=" not in word)
    return as_name(next((each for each in programs if each[:1].isalpha() and each not in _NO_PROGRAM), ""))


def _script(line: str, variables: dict[str, str]) -> str:
    """What follows an unescaped `%` is the command's input, with each further one a line break."""
    command, given = _COMMAND_AND_INPUT.fullmatch(line).groups()  # type: ignore[union-attr]  # it matches any line
    command = _unescaped(command)
    if (shell := variables.get("SHELL", "/bin/sh")) != "/bin/sh":
        command = shlex.join([shell, "-c", command])
    if given:
        text = _unescaped(given).removesuffix("\n")
        command = f"printf '%s\\n' {shlex.quote(text)} | {{\n{command}\n}}"
    exports = [
        f"export {name}={shlex.quote(value)}"
        for name, value in variables.items()
        if name not in _FOR_CRON_ITSELF
    ]
    return "\n".join([*exports, command])


def _unescaped(text: str) -> str:
    return re.sub(r"\\.|%", lambda found: {"\\%": "%", "%": "\n"}.get(found[0], found[0]), text)
