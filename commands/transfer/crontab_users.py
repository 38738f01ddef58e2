"""Telling the user field of a system crontab from a command's first word. The format does not say which it is."""

import pwd
import re
import shutil
from collections.abc import Iterable

from scheduler.model.refusal import Refusal
from scheduler.notifications.words import code

_NAME_AND_REST = re.compile(r"([A-Za-z_][\w.-]{0,31}+)\s++([^\s&|;<>#%-].*)", re.ASCII)
# The heading that distributions put above the lines.
_HEADING = re.compile(r"^#.{0,80}\buser(?:-?name)?\s+command|^#\s*/etc/(?:crontab|cron\.d/)", re.I | re.M)
_USUAL_USERS = re.compile(r"root|nobody|daemon|www-data|www|apache|http|ubuntu|pi|admin")
_USUAL_PROGRAMS = re.compile(
    r"cd|exec|export|set|source|umask|ulimit|eval|command|time|if|for|while|until|case|test"
    r"|sudo|nice|ionice|chronic|flock|timeout|z?sh|bash|(?:python|php|perl|ruby)[\d.]*|node|java|Rscript|rsync"
)


def is_system_crontab(text: str, commands: Iterable[str]) -> bool:
    names = {found[1] for found in map(_NAME_AND_REST.fullmatch, commands) if found}
    return bool(_HEADING.search(text)) or any(_USUAL_USERS.fullmatch(name) for name in names)


def split_user(line: str, path: str | None, *, system: bool) -> tuple[str | None, str]:
    """The user, if the line names one, and its command. `path` is the crontab's own PATH."""
    if not (found := _NAME_AND_REST.fullmatch(line)):
        return None, line
    name, rest = found.groups()
    user, program = _is_user(name), _is_program(name, path)
    first = rest.split()[0]
    command_follows = first.startswith(("/", "./", "~/", "$", "[", "(", "{")) or _is_program(first, path)
    if program and not user:
        return None, line
    if (user and not program) or (system and (command_follows or not program)):
        return name, rest
    if command_follows:
        raise Refusal(
            "invalid",
            f"{code(name)} may be a user, as in a system crontab, or a program. "
            "If it is a user, take it out. If it is a program, write its whole path.",
        )
    return None, line


def _is_user(name: str) -> bool:
    try:
        return bool(_USUAL_USERS.fullmatch(name) or pwd.getpwnam(name))
    except KeyError:
        return False


def _is_program(name: str, path: str | None) -> bool:
    return bool(
        _USUAL_PROGRAMS.fullmatch(name) or shutil.which(name) or (path and shutil.which(name, path=path))
    )
