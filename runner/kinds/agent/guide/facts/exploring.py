"""Finding the source of a task that names none, in its workspace. The model chooses, and code writes the command."""

import re
import shlex

from runner.kinds.agent.checks.evidence import found_nothing, only_looks
from runner.kinds.agent.context import as_data, nearest
from runner.kinds.agent.conversation import NO_OUTPUT, Call
from runner.kinds.agent.guide.desk import Desk, HandOver
from runner.kinds.agent.guide.facts import history
from runner.kinds.agent.guide.forms import TEXT, WORD, fields, one_of
from runner.kinds.agent.guide.material import BESIDE_TOKENS, TRIES, Material, excerpt
from runner.kinds.agent.learning.learner import Choice
from runner.spec import Plan

COMMITS, UNCOMMITTED, BRANCHES = "git commits", "git uncommitted changes", "git branches"
NAMES, TEXTS, ONE_FILE = "the list of files", "a search in the files", "one file"
COMMAND = "a shell command"
MOST_MEANT = 4
_TABLES, _NOTES = (".csv", ".tsv"), (".md", ".txt")
_OF_FILES = re.compile(r"\b(files|folders?)\b", re.I)  # then a name may be only what they are searched for
_LOOK_EXAMPLES = [
    ("How many zip files are in old?", NAMES),
    ("What did we get done this week?", COMMITS),
    ("Which letters mention tax?", TEXTS),
    ("Sum up the minutes", ONE_FILE),
    ("Do the tests pass?", COMMAND),
]
_GIT = {
    UNCOMMITTED: "git --no-optional-locks status --short | grep . || git --no-optional-locks status",
    BRANCHES: (
        'for which in no-merged merged; do echo "Branches $which:"; git branch --$which HEAD '
        "--format='- %(refname:short), last commit %(committerdate:short): %(subject)' || exit; done"
    ),
}
_FILE_TABLE = (
    r"set -o pipefail; printf 'path\textension\tbytes\tmodified\n'; "
    r"find {} -name '.?*' -prune -o -type f -printf '%p\0%s\0%TY-%Tm-%Td %TH:%TM\0' | "
    # A tab, a line break or a quote in a name would shift the columns.
    r"""tr '\t\n\r"\0' '????\n' | paste - - - | sort | """
    r"""awk -F '\t' -v OFS='\t' '{{ sub(/^\.\//, ""); kind = $1; """
    r"""if (!sub(/.*\./, "", kind) || kind ~ /\//) kind = ""; """
    r"""print $1, kind, $2, $3 }}'"""
)


async def explore(material: Material, listing: str, plan: Plan) -> None:
    desk, names = material.desk, nearest(listing)
    files = [name for name in names if not name.endswith(("/", "…", "]", ")")) and not name.startswith(".")]
    choices = [COMMITS, UNCOMMITTED, BRANCHES] * (".git/" in names or ".git" in names) + [NAMES, COMMAND]
    choices = choices * ("shell" in desk.tools) + [TEXTS] * ("search_files" in desk.tools)
    choices += [ONE_FILE] * bool(files and "read_file" in desk.tools)
    if not choices:
        raise HandOver
    task, folder = desk.run.spec.task, _folder_in(desk.run.spec.task, names)
    if ONE_FILE in choices and folder == "." and not plan.history and (meant := _files_meant(task, files)):
        for path in meant:
            await _read(material, path)
        return
    system = f"Say which of these answers the request: {', '.join(choices)}."
    examples = [(asked, {"look_at": what}) for asked, what in _LOOK_EXAMPLES if what in choices]
    form = fields(look_at=one_of(choices))
    choice = (await desk.ask("look", system, task, form, examples, choice=Choice("look")))["look_at"]
    if choice == TEXTS:
        await _search_files(material, folder)
    elif choice == NAMES:
        line = _FILE_TABLE.format(shlex.quote(f"./{folder}"))
        material.keep(
            await desk.call("files", f"The files in {folder}", "shell", command=line)
        ).is_table = True
    elif choice == COMMAND:
        await command(material, listing)
    elif choice == COMMITS:
        material.keep(await history.commits(desk, ranked=plan.counts or plan.ranks)).counted = True
    elif choice in _GIT:
        material.keep(await desk.call("git", choice, "shell", command=_GIT[choice])).counted = True
    else:
        await _read(material, await _one_of(desk, files))


async def _read(material: Material, path: str) -> None:
    material.keep(await material.desk.call(f"look {path}", path, "read_file", path=path))


def _files_meant(task: str, files: list[str]) -> list[str]:
    """Named without their endings: a table, or several notes. Asked, a small model searches them for a word."""
    stems = {name: name.rpartition("/")[2].rpartition(".")[0] for name in files}
    meant = [
        name
        for name, stem in stems.items()
        if name.lower().endswith((*_TABLES, *_NOTES))
        and len(stem) > 2
        and re.search(rf"(?<![\w/.-]){re.escape(stem)}(?![\w/-]|\.\w)", task, re.I)
    ]
    is_clear = len(meant) > 1 or any(name.lower().endswith(_TABLES) for name in meant)
    are_distinct = len({stems[name].lower() for name in meant}) == len(meant) <= MOST_MEANT
    return meant if is_clear and are_distinct and not _OF_FILES.search(task) else []


def _folder_in(task: str, names: list[str]) -> str:
    """The one folder that the task names, or else the whole workspace."""
    folders = [name.removesuffix("/") for name in names if name.endswith("/")]
    named = [each for each in folders if re.search(rf"(?<![\w/-]){re.escape(each)}(?![\w-]|/\w)", task, re.I)]
    return named[0] if len(named) == 1 else "."


async def _one_of(desk: Desk, files: list[str]) -> str:
    question = f"Task: {desk.run.spec.task}\n\nWhich file is it about? {', '.join(files)}"
    form = fields(file=one_of(files))
    return str((await desk.ask("file", "Answer in JSON.", question, form, choice=Choice("file")))["file"])


async def _search_files(material: Material, folder: str) -> None:
    desk = material.desk
    question = f"Task: {desk.run.spec.task}\n\nWhich single word is to be searched for?"
    said = await desk.ask("word", "Answer in JSON.", question, fields(word=WORD), choice=Choice("word"))
    word = said["word"]
    label = f"Lines with {word} in {folder}, each after its file's name"
    found = await desk.call("look", label, "search_files", pattern=f"(?i){re.escape(word)}", path=folder)
    lines = desk.conversation.result_of(found)
    if found.failed or lines.rpartition("\n")[2].startswith("["):  # it was cut short
        raise HandOver
    material.keep(await desk.call("count", label, "read_more", output=found.output, find=word)).counted = True


async def command(material: Material, listing: str) -> Call:
    desk, again = material.desk, ""
    if "shell" not in desk.tools:
        raise HandOver
    there = as_data("The workspace", "\n".join(nearest(listing))) if listing else ""
    for attempt in range(TRIES):
        question = f"{there}\n\nTask: {material.task}\n\nGive one shell command for this task.{again}"
        name, form = f"command {attempt}", fields(command=TEXT)
        line = (await material.ask(name, question, form, memory=False, choice=Choice("command")))["command"]
        call = await desk.call(name, f"Output of {line}", "shell", reads=False, command=line)
        result = desk.conversation.result_of(call)
        if not call.failed or (found_nothing(result) and only_looks(line)):
            material.add(call).shown = NO_OUTPUT if call.failed else None
            return call
        if call.decided or not only_looks(line):  # it may be half done
            break
        again = f" This one failed:\n{as_data(line, excerpt(result, BESIDE_TOKENS))}"
    raise HandOver
