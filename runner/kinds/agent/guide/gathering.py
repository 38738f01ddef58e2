"""Getting the facts that a task's sources do not simply state: from git, a command, a query or a search."""

import re
import shlex
from difflib import unified_diff
from itertools import filterfalse

from runner.kinds.agent.checks.evidence import only_looks
from runner.kinds.agent.context import as_data, nearest
from runner.kinds.agent.conversation import MAX_OUTPUT_CHARS, NO_OUTPUT, Call
from runner.kinds.agent.guide.desk import HandOver
from runner.kinds.agent.guide.forms import TEXT, WHOLE, fields, one_of
from runner.kinds.agent.guide.material import SYSTEM, Item, Material, excerpt
from runner.kinds.agent.learning.learner import Choice
from runner.models import tokens
from runner.reckoning.lines import kinds

TRIES = 2
# Beside the result of a query or a search, no more of its source than this is shown.
BESIDE_TOKENS = 400
SELF_EVIDENT_TOKENS = 40
MOST_COMMITS, FILE_COMMITS = 100, 10
COMMITS, UNCOMMITTED, BRANCHES, COMMAND = (
    "git commits",
    "git uncommitted changes",
    "git branches",
    "a shell command",
)
ALL_FILES = "a search of all files"
_WORD = {"type": "string", "pattern": r'^[^ "\\]{1,40}$'}
_LOG = "--date=format-local:'%a %Y-%m-%d %H:%M' --format='- %s (%an, %ad)'"
_RANKED = r"""awk -F '\t' '{ print (NR == 1 ? "The most active is " : "Then comes ") $2 " with " $1 + 0 }'"""
_GIT = {
    UNCOMMITTED: "git --no-optional-locks status --short | grep . || git --no-optional-locks status",
    BRANCHES: (
        'for which in no-merged merged; do echo "Branches $which:"; git branch --$which HEAD '
        "--format='- %(refname:short), last commit %(committerdate:short): %(subject)' || exit; done"
    ),
}


async def explore(material: Material, listing: str, *, counts: bool) -> None:
    """For a task in a workspace that names no source."""
    desk, names = material.desk, nearest(listing)
    files = [name for name in names if not name.endswith(("/", "…", "]", ")")) and not name.startswith(".")]
    choices = [COMMITS, UNCOMMITTED, BRANCHES] * (".git/" in names or ".git" in names) + [COMMAND]
    choices = choices * ("shell" in desk.tools) + files * ("read_file" in desk.tools)
    choices = [ALL_FILES] * (counts and "search_files" in desk.tools) + choices
    if not choices:
        raise HandOver
    question = f"Task: {desk.run.spec.task}\n\nWhich of these tells most for the task? {', '.join(choices)}"
    form = fields(look_at=one_of(choices))
    choice = (await desk.ask("look", "Answer in JSON.", question, form, choice=Choice("look")))["look_at"]
    folders = [name for name in names if name.endswith("/") and name in desk.run.spec.task]
    # One file of a folder that the task names is not all that it asks about.
    if choice == ALL_FILES or (ALL_FILES in choices and choice.startswith(tuple(folders))):
        await _search_files(material, folders[-1] if folders else ".")
    elif choice == COMMAND:
        await command(material, listing)
    elif choice == COMMITS:
        _keep(material, await _commits(material))
    elif choice in _GIT:
        _keep(material, await desk.call("git", choice, "shell", command=_GIT[choice]))
    else:
        _keep(material, await desk.call(f"look {choice}", choice, "read_file", path=choice))


async def _search_files(material: Material, folder: str) -> None:
    desk = material.desk
    question = f"Task: {desk.run.spec.task}\n\nWhich single word marks the lines to count?"
    word = (await desk.ask("word", "Answer in JSON.", question, fields(word=_WORD), choice=Choice("word")))[
        "word"
    ]
    found = await desk.call(
        "look", f"Lines with {word} in {folder}", "search_files", pattern=re.escape(word), path=folder
    )
    lines = desk.conversation.result_of(found)
    if found.failed or lines.rpartition("\n")[2].startswith("["):  # it was cut short
        raise HandOver
    _keep(material, await desk.call("count", found.label, "read_more", output=found.output, find=word))
    material.items[-1].counted = True


async def history_of(material: Material, paths: list[str]) -> None:
    desk = material.desk
    if paths and "shell" in desk.tools and (desk.run.workspace / ".git").exists():
        line = f"git log -n {FILE_COMMITS} {_LOG} -- {shlex.join(paths)} | sed '1s/^-/The latest:/; s/^-/Earlier:/'"
        label = f"The last commits to {', '.join(paths)}"
        _keep(material, await desk.call("git", label, "shell", command=line))


def _keep(material: Material, call: Call) -> None:
    if call.failed:
        raise HandOver
    material.add(call)


async def _commits(material: Material) -> Call:
    """The model only says how far back. Its own `git log` goes wrong without a sign of it."""
    desk = material.desk
    units = one_of(["hours", "days", "weeks", "months", "commits"])
    examples = [
        ("What did we do yesterday?", {"unit": "days", "number": 1}),
        ("Who made the latest change?", {"unit": "commits", "number": 1}),
        ("Who did the most this month?", {"unit": "months", "number": 1}),
        ("What is new in the code?", {"unit": "commits", "number": 10}),
    ]
    question = "How far back in the git history does the request look?"
    form = fields(unit=units, number=WHOLE)
    back = await desk.ask("back", question, desk.run.spec.task, form, examples, choice=Choice("back"))
    number, unit = min(max(back["number"], 0), 9999), back["unit"]
    if unit == "commits":
        label, which = f"The last {number or 1} commits", f"-n {number or 1}"
    else:
        since = f"{number} {unit} ago" + " midnight" * (unit == "days")
        label, which = f"The commits since {since}", f"--since='{since}'"
    script = (
        f'set -e; count=$(git rev-list --count {which} HEAD); echo "$count commits"; '
        f"git log {which} {_LOG} | head -n {MOST_COMMITS}; "
        f"git shortlog -sn {which} HEAD | {_RANKED}"
    )
    return await desk.call("git", label, "shell", command=script)


async def command(material: Material, listing: str) -> Call:
    desk, again = material.desk, ""
    if "shell" not in desk.tools:
        raise HandOver
    there = as_data("The workspace", "\n".join(nearest(listing))) if listing else ""
    for attempt in range(TRIES):
        question = f"{there}\n\nTask: {material.task}\n\nGive one shell command for this task.{again}"
        form, choice = fields(command=TEXT), Choice("command")
        line = (await material.ask(f"command {attempt}", question, form, memory=False, choice=choice))[
            "command"
        ]
        call = await desk.call(f"command {attempt}", f"Output of {line}", "shell", reads=False, command=line)
        result = desk.conversation.result_of(call)
        # Exit 1 without a word is how grep says that it found nothing.
        if not call.failed or (result.strip() == "[exit 1]" and only_looks(line)):
            material.add(call).shown = NO_OUTPUT if call.failed else None
            return call
        if call.decided or not only_looks(line):  # it may be half done
            break
        again = f" This one failed:\n{as_data(line, excerpt(result, BESIDE_TOKENS))}"
    raise HandOver


async def work_out(material: Material, *, counts: bool) -> None:
    """Has code do the counting, and the searching of what is too long to be shown."""
    for item in list(material.items):
        cut = material.is_cut(item)
        is_csv = item.label.lower().endswith((".csv", ".tsv"))
        if item.counted or not (counts or cut or (is_csv and len(material.items) == 1)):
            continue
        if len(item.text) > MAX_OUTPUT_CHARS:  # the journal does not have all of it
            raise HandOver
        from runner.reckoning.tables import table_in

        if table := table_in(item.text):
            await _query(material, item, table.outline())
        elif cut or _is_log(item.text):
            await _search(material, item, counts=counts)


def _is_log(text: str) -> bool:
    """Most of its lines start alike, with a figure."""
    lines = [line for line in text.splitlines() if line.strip()]
    dated = sum(
        1 for line in lines if any(map(str.isdigit, line[:8])) and not line.startswith(("-", "|", "#"))
    )
    return len(lines) > 3 and dated > 0.7 * len(lines)


async def _query(material: Material, item: Item, outline: str) -> None:
    desk, again = material.desk, ""
    for attempt in range(TRIES):
        name = f"query {item.output} {attempt}"
        question = (
            f"{as_data(item.label, outline)}\n\nTask: {material.task}\n\n"
            f"Give one SQLite SELECT on the table data that gets the figures or rows for this task.{again}"
        )
        # The columns, and the values of those that have only a few.
        choice = Choice(f"query {item.label}", rests_on=re.sub(r"\d+ rows|: .*…", "", outline))
        sql = (await desk.ask(name, SYSTEM, question, fields(sql=TEXT), choice=choice))["sql"]
        call = await desk.call(
            name, f"Computed from {item.label} by {sql}", "query", output=item.output, sql=sql
        )
        if not call.failed:
            item.shown = None if tokens.count(item.text) <= BESIDE_TOKENS else ""
            material.add(call)
            return
        again = f" This one failed:\n{as_data(sql, desk.conversation.result_of(call))}"
    raise HandOver


async def _search(material: Material, item: Item, *, counts: bool) -> None:
    desk, name = material.desk, f"search {item.output}"
    is_log = _is_log(item.text)
    sample = kinds(item.text) if is_log else excerpt(item.text, BESIDE_TOKENS)
    question = (
        f"{as_data(f'Some lines of {item.label}', sample)}\n\nTask: {desk.run.spec.task}\n\n"
        f"Which single word of the lines marks those to {'count' if counts else 'read'}? Say ALL for all lines."
    )
    choice = Choice(f"search {item.label}", rests_on="")
    word = (await desk.ask(name, SYSTEM, question, fields(word=_WORD), choice=choice))["word"].strip("* ")
    phrase = "*" if word in ("", "ALL") else word
    call = await desk.call(
        name, f"Search of all of {item.label}", "read_more", output=item.output, find=phrase
    )
    item.shown = (sample if material.is_cut(item) and not counts else "") if is_log else None
    _keep(material, call)


async def side_by_side(material: Material) -> None:
    """Given two sources at once, a small model mixes up which said what."""
    items, desk = material.items, material.desk
    lines = [list(filter(str.strip, item.text.splitlines())) for item in items]
    second = set(lines[1]) if len(items) == 2 else set()
    shared = [line for line in lines[0] if line in second]
    flat = all(len(set(each)) == len(each) and not any(line[0].isspace() for line in each) for each in lines)
    if shared and flat and 2 * len(shared) >= min(map(len, lines)):
        for item, other, own in zip(items, items[::-1], lines, strict=True):
            only = "\n".join(filterfalse(set(shared).__contains__, own)) or "(nothing)"
            item.shown = f"These are in {item.label} but not in {other.label}:\n{only}"
        items.append(Item("In both", excerpt("\n".join(shared), BESIDE_TOKENS), items[0].output))
        return
    if shared and 2 * len(shared) >= min(map(len, lines)):
        changes = unified_diff(lines[0], lines[1], items[0].label, items[1].label, lineterm="")
        items[0].shown, items[1].shown = "\n".join(changes) or f"The same as {items[1].label}.", ""
        return
    for item in items:
        if tokens.count(item.text) > SELF_EVIDENT_TOKENS:
            question = (
                f"{material.text_of(item)}\n\nRequest: {desk.run.spec.task}\n\n"
                "This is one of its sources. Do not compare yet: state only what this one says on the matter."
            )
            system = "Answer from the data alone, briefly."
            item.shown = await desk.write(f"note {item.output}", system, question)
