"""Changing one file. The model chooses lines, and code makes the edit: asked for a whole file, it loses some."""

import os
import re
from difflib import SequenceMatcher

from runner.kinds.agent.context import as_data
from runner.kinds.agent.guide.desk import HandOver, in_json
from runner.kinds.agent.guide.forms import TEXT, YES_OR_NO, fields, one_of, several
from runner.kinds.agent.guide.gathering import command
from runner.kinds.agent.guide.material import SYSTEM, Item, Material
from runner.tools.files import EMPTY_FILE
from runner.words import code

MOST_LINES = 200  # that a model can choose among
_BULLET = re.compile(r"\s*[-*] (\[[ xX]\] )?")

Edit = tuple[int, int, list[str]]  # the lines from one place to another, and what they become


async def change(material: Material, path: str, item: Item | None, how: str, listing: str) -> str:
    """Returns what was done, in words that code wrote. `item` is the file, if it is there."""
    wrote = any(call.id == "edit 0" for call in material.desk.conversation.calls)
    if item is None and not wrote and os.path.lexists(material.desk.run.workspace / path):
        raise HandOver  # it is there, and could not be read
    if item is None or item.text == EMPTY_FILE:
        question = f"Task: {material.task}\n\nGive the text of {path}."
        content = (await material.ask("content", question, fields(text=TEXT), long=True))["text"].rstrip("\n")
        await _make(material, 0, "write_file", path=path, content=f"{content}\n")
        return _account(path, [], [(0, 0, [line for line in content.splitlines() if line.strip()])])
    lines = item.text.replace("\r\n", "\n").split("\n")
    if how == "other":
        return _account(path, lines, await _by_command(material, path, lines, listing))
    edits = await (_added(material, path, lines) if how == "add" else _chosen(material, path, lines, how))
    account, calls = _account(path, lines, edits), []
    for start, end, new in reversed(edits):
        calls.append(_unique(lines, start, end, new))
        lines[start:end] = new
    if in_json(item.text) is not None and in_json("\n".join(lines)) is None:
        raise HandOver
    for number, (old, replacement) in enumerate(calls):
        await _make(material, number, "edit_file", path=path, old=old, new=replacement)
    return account


async def _by_command(material: Material, path: str, lines: list[str], listing: str) -> list[Edit]:
    await command(material, listing)
    after = await material.desk.call("edited", f"{path} after that", "read_file", path=path)
    if after.failed:
        raise HandOver
    now = material.desk.conversation.result_of(after).replace("\r\n", "\n").split("\n")
    steps = SequenceMatcher(None, lines, now).get_opcodes()
    return [(start, end, now[first:last]) for tag, start, end, first, last in steps if tag != "equal"]


def _account(path: str, lines: list[str], edits: list[Edit]) -> str:
    said = [_in_words(lines[start:end], new) for start, end, new in edits if new or start < end]
    if not said:
        raise HandOver
    if len(said) == 1:
        return f"{code(path)}: {said[0]}"
    return f"{code(path)} is changed:\n\n" + "\n".join(f"- {each}" for each in said)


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
    if how == "remove":
        answer = [line for line in dict.fromkeys(answer) if await _must_go(material, line)]
    becomes = (
        {line: [] for line in answer}
        if how == "remove"
        else {each["old"]: [_shaped(each["new"], each["old"])] for each in answer}
    )
    if any(lines.count(line) > 1 for line in becomes):  # it cannot have said which of them
        raise HandOver
    return [(n, n + 1, becomes[line]) for n, line in enumerate(lines) if becomes.get(line, [line]) != [line]]


async def _must_go(material: Material, line: str) -> bool:
    """Listing lines, a small model takes their neighbours along."""
    question = f"{as_data('One line', line)}\n\nTask: {material.task}\n\nIs this very line one of those to be removed?"
    answer = await material.desk.ask(f"remove {line}", SYSTEM, question, fields(answer=YES_OR_NO))
    return bool(answer["answer"] == "yes")


def _shaped(new: str, old: str) -> str:
    """With the indentation and the closing comma that a model drops."""
    indentation = "" if new[:1].isspace() else old[: len(old) - len(old.lstrip())]
    return indentation + new + "," * (old.endswith(",") and not new.endswith(","))


def _unique(lines: list[str], start: int, end: int, new: list[str]) -> tuple[str, str]:
    """The edit, with as many lines around it as make it occur once."""
    text, margin = "\n".join(lines), 1
    while True:
        before, after = lines[max(start - margin, 0) : start], lines[end : end + margin]
        old = "\n".join([*before, *lines[start:end], *after])
        if old and text.find(old) == text.rfind(old):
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
