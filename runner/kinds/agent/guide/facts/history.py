"""What git's history holds for a task. The model says which commits, and code writes the command."""

import re
import shlex
from datetime import date

from runner.kinds.agent.conversation import Call
from runner.kinds.agent.guide.desk import Desk, Fumbled
from runner.kinds.agent.guide.forms import fields
from runner.kinds.agent.guide.material import Material
from runner.kinds.agent.learning.learner import Choice

MOST_COMMITS, FILE_COMMITS, COMMITS_WITH_FILES = 100, 10, 1
LATEST_TAG = "the latest tag"
_WHICH = "Which commits of the git history does the request need?"
_WHICH_EXAMPLES = [
    (asked, {"commits": which})
    for asked, which in (
        ("What did we do yesterday?", "last 1 days"),
        ("Who made the latest change?", "last 1 commits"),
        ("How many commits are by Kim?", "all"),
        ("What went in after 'Add a map'?", "after Add a map"),
        ("Who did the most this month?", "last 1 months"),
        ("Which commit broke the login?", "all"),
        ("Changes since the last release", f"after {LATEST_TAG}"),
        ("Catch me up on last week", "last 1 weeks"),
        ("What is new in the code?", "last 10 commits"),
    )
]
# One phrase: asked for a unit by itself, a small model says "commits" whenever the task does.
_WHICH_FORM = r'^(all|last ([0-9]{1,4}) (hours|days|weeks|months|years|commits)|after ([^"\\]{1,80}))$'
_DAY = re.compile(r"(?:last )?((?:mon|tues|wednes|thurs|fri|satur|sun)day)|(\d{4}-\d\d-\d\d)", re.I)
_KINDS_OF_NAME = ("the", "tag", "version", "release", "commit", "branch")
# For a time before 1970 git finds no commit at all, so 50 years or more is all of them.
_IN_A_YEAR = {"hours": 8760, "days": 365, "weeks": 52, "months": 12, "years": 1}
_LOG = "--date=format-local:'%a %Y-%m-%d %H:%M' --format='- %s (by %an, on %ad)'"
_RANKED = (
    'sort | uniq -c | sort -rn | awk \'{ count = $1; sub(/^ *[0-9]+ /, ""); '
    'print (NR == 1 ? "The most active is " : "Then comes ") $0 " with " count }\''
)
# By its whole subject, since a part of one could be another commit's. Or by a tag or hash, as in "version 2".
_MARK = (
    "git log --format='%H%x09%s' | awk -F '\\t' "
    "'tolower($2) == tolower(ENVIRON[\"NAME\"]) && !found++ { print $1 } END { exit !found }' && exit; "
    'for each in ${REF:+"$REF" "v$REF"}; do '
    'git rev-parse -q --verify --end-of-options "$each^{commit}" && exit; done; '
    'echo "No tag or commit is named $NAME." >&2; exit 1'
)


async def of_files(material: Material, paths: list[str]) -> None:
    desk = material.desk
    if paths and "shell" in desk.tools and (desk.run.workspace / ".git").exists():
        line = f"git log -n {FILE_COMMITS} {_LOG} -- {shlex.join(paths)} | sed '1s/^-/The latest:/; s/^-/Earlier:/'"
        label = f"The last commits to {', '.join(paths)}"
        material.keep(await desk.call("git", label, "shell", command=line)).counted = True


async def commits(desk: Desk, *, ranked: bool) -> Call:
    """A small model's own `git log` goes wrong without a sign of it."""
    form = fields(commits={"type": "string", "pattern": _WHICH_FORM})
    said = await desk.ask("back", _WHICH, desk.run.spec.task, form, _WHICH_EXAMPLES, choice=Choice("back"))
    if not (answer := re.match(_WHICH_FORM, said["commits"])):
        raise Fumbled
    _, number, unit, mark = answer.groups()
    label, which, files = "All commits", "", ""
    if mark:
        label, which = f"The commits since {mark}", _after(mark.strip(" '"))
    elif unit == "commits":
        most = max(int(number), 1)
        label, which = f"The last {most} commits", f"-n{most}"
        files = " --name-only" * (most <= COMMITS_WITH_FILES)
    elif unit and int(number) < 50 * _IN_A_YEAR[unit]:
        # "0 days" is today, but "0 weeks" would be this very second.
        since = f"{int(number)} days ago midnight" if unit == "days" else f"{int(number) or 1} {unit} ago"
        label, which = f"The commits since {since}", f"'--since={since}'"
    script = (
        f'set -e; which={which}; set -- ${{which:+"$which"}} HEAD; count=$(git rev-list --count "$@" --); '
        f'echo "$count commits"; git log "$@" {_LOG}{files} -- | head -n {MOST_COMMITS}'
    ) + f'; git log "$@" --format=%aN -- | {_RANKED}' * ranked
    return await desk.call("git", label, "shell", command=script)


def _after(mark: str) -> str:
    """An argument for git, in the shell's words. Git makes some date of any text, so it gets only plain ones."""
    if day := _DAY.fullmatch(mark):
        return f"'--since=last {day[1]} midnight'" if day[1] else _since(day[2])
    if mark == LATEST_TAG:
        return "^$(git describe --tags --abbrev=0)"
    # One word of a longer phrase may be a branch's or a tag's name by chance.
    words = [word for word in mark.split() if word.lower() not in _KINDS_OF_NAME] or [mark]
    ref = words[0] if len(words) == 1 else ""
    return f"^$(export NAME={shlex.quote(mark)} REF={shlex.quote(ref)}; {_MARK})"


def _since(written: str) -> str:
    """Git knows the years from 1970 to 2099, and takes any other date for one of this year."""
    try:
        day = date.fromisoformat(written)
    except ValueError:
        raise Fumbled from None
    if day.year > 2099:
        raise Fumbled
    return f"'--since={day} 00:00'" if day.year > 1970 else ""
