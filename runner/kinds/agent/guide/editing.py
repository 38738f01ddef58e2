"""Changing one file. The model chooses lines, and code makes the edit: asked for a whole file, it loses some."""

import re

from runner.kinds.agent.guide.desk import HandOver
from runner.kinds.agent.guide.forms import TEXT, fields, one_of, several
from runner.kinds.agent.guide.material import Item, Material
from runner.tools.files import EMPTY_FILE
from runner.words import code, plural

MOST_LINES = 200  # that a model can choose among
_BULLET = re.compile(r"\s*[-*] (\[[ xX]\] )?")
_HOW = "Does the request add lines to a file, remove lines, change lines that are there, or something else?"
_HOW_EXAMPLES = [
    ("put the date in log.md", {"edit": "add"}),
    ("set the port to 80 in b.ini", {"edit": "change"}),
    ("drop the old entries from a.txt", {"edit": "remove"}),
    ("mark rent as paid in bills.md", {"edit": "change"}),
    ("sort c.txt", {"edit": "other"}),
]

Edit = tuple[int, int, list[str]]  # the lines from one place to another, and what they become


async def change(material: Material, path: str, item: Item | None) -> str | None:
    """Returns what was done, in words that code wrote. None if it takes a command. `item` is the file, if there."""
    desk, task = material.desk, f"Task: {material.task}"
    if item is None or item.text == EMPTY_FILE:
        content = (
            await material.ask("content", f"{task}\n\nGive the text of {path}.", fields(text=TEXT), long=True)
        )["text"]
        await _make(material, 0, "write_file", path=path, content=content.rstrip("\n") + "\n")
        return f"Wrote {code(path)}:\n\n" + "\n".join(
            f"- {code(line)}" for line in content.splitlines() if line.strip()
        )
    form = fields(edit=one_of(["add", "remove", "change", "other"]))
    how = (await desk.ask("edit", _HOW, desk.run.spec.task, form, _HOW_EXAMPLES))["edit"]
    if how == "other":
        return None
    lines = item.text.replace("\r\n", "\n").split("\n")
    edits = await (_added(material, path, lines) if how == "add" else _chosen(material, path, lines, how))
    if not edits:
        raise HandOver
    said = [_in_words(lines[start:end], new) for start, end, new in edits]
    for number, (start, end, new) in enumerate(reversed(edits)):
        old, replacement = _unique(lines, start, end, new)
        await _make(material, number, "edit_file", path=path, old=old, new=replacement)
        lines[start:end] = new
    if len(said) == 1:
        return f"{code(path)}: {said[0]}"
    return f"{code(path)}: {plural(len(said), 'change')}\n\n" + "\n".join(f"- {each}" for each in said)


async def _added(material: Material, path: str, lines: list[str]) -> list[Edit]:
    question = (
        f"Task: {material.task}\n\n"
        f"Give only the new lines for {path}, written like those that it has, and their place."
    )
    answer = await material.ask(
        "add",
        question,
        fields(new_lines=several(TEXT, MOST_LINES), place=one_of(["end", "top", "elsewhere"])),
        long=True,
    )
    new = [line for each in answer["new_lines"] for line in each.splitlines() if line.strip()]
    filled = [line for line in lines if line.strip()]
    if len(new) > 1:  # a model often repeats the lines that are there
        new = [
            line
            for line in new
            if _BULLET.sub("", line, 1) not in {_BULLET.sub("", each, 1) for each in filled}
        ]
    if answer["place"] == "elsewhere" or not new:
        raise HandOver
    if filled and (bullet := _BULLET.match(filled[-1])):
        new = [line if _BULLET.match(line) else re.sub("[xX]", " ", bullet[0]) + line for line in new]
    at = len(lines) - (lines[-1] == "") if answer["place"] == "end" else int(lines[0].startswith("# "))
    return [(at, at, new)]


async def _chosen(material: Material, path: str, lines: list[str], how: str) -> list[Edit]:
    choices = [line for line in lines if line.strip()]
    if not 0 < len(choices) <= MOST_LINES:
        raise HandOver
    if how == "remove":
        question, form = f"Which lines of {path} are to be removed?", several(one_of(choices), len(choices))
    else:
        question = f"Give each line of {path} that must change, and that whole line as it should be."
        form = several(fields(old=one_of(choices), new=TEXT), len(choices))
    answer = (await material.ask(how, f"Task: {material.task}\n\n{question}", fields(lines=form), long=True))[
        "lines"
    ]
    becomes = (
        {line: [] for line in answer} if how == "remove" else {each["old"]: [each["new"]] for each in answer}
    )
    if any(lines.count(line) > 1 for line in becomes):  # it cannot have said which of them
        raise HandOver
    return [(n, n + 1, becomes[line]) for n, line in enumerate(lines) if becomes.get(line, [line]) != [line]]


def _unique(lines: list[str], start: int, end: int, new: list[str]) -> tuple[str, str]:
    """The edit, with as many lines around it as make it occur once."""
    text, margin = "\n".join(lines), 1
    while True:
        before, after = lines[max(start - margin, 0) : start], lines[end : end + margin]
        old = "\n".join([*before, *lines[start:end], *after])
        if old and text.count(old) == 1:
            return old, "\n".join([*before, *new, *after])
        margin *= 2


async def _make(material: Material, number: int, tool: str, **arguments: str) -> None:
    desk = material.desk
    label = f"Result of {tool} {arguments}"
    if (
        tool not in desk.tools
        or (await desk.call(f"edit {number}", label, tool, reads=False, **arguments)).failed
    ):
        raise HandOver


def _in_words(old: list[str], new: list[str]) -> str:
    before, after = ", ".join(map(code, old)), ", ".join(map(code, new))
    return f"{before} is now {after}" if old and new else f"added {after}" if new else f"removed {before}"
