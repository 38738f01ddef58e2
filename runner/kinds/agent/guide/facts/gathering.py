"""Working out in code what a task's sources do not simply state: by a query, a search or a tally."""

import re
from collections import Counter

from runner.kinds.agent.context import as_data
from runner.kinds.agent.conversation import MAX_OUTPUT_CHARS
from runner.kinds.agent.guide.desk import HandOver
from runner.kinds.agent.guide.forms import TEXT, WORD, fields
from runner.kinds.agent.guide.material import BESIDE_TOKENS, SYSTEM, TRIES, Item, Material, excerpt
from runner.kinds.agent.learning.learner import Choice
from runner.kinds.agent.learning.told import terms_of
from runner.models import tokens
from runner.reckoning.lines import kinds, listed
from runner.spec import Plan

_LOGGED = re.compile(r"(?![-|#*] )(?:\W?\d|.{0,60}\d:\d\d:\d\d)")


async def work_out(material: Material, plan: Plan) -> None:
    """Has code do the counting and the ranking, and the searching of what is too long to be shown."""
    alone = len(material.items) == 1
    for item in list(material.items):
        cut = material.is_cut(item)
        is_table = item.is_table or item.label.lower().endswith((".csv", ".tsv"))
        if item.counted or not (plan.counts or cut or (alone and (is_table or plan.ranks or plan.compares))):
            continue
        if len(item.text) > MAX_OUTPUT_CHARS:  # the journal does not have all of it
            raise HandOver
        if item.table:
            await _query(material, item, item.table.outline())
            # One query may answer only one of a task's questions.
            if plan.counts and (totals := item.table.totals(material.desk.run.spec.task)):
                material.items.insert(-1, Item(f"In all of {item.label}", totals, item.output, counted=True))
        elif (cut or plan.counts) and ((is_log := _is_log(item.text)) or (cut and plan.counts)):
            await _search(material, item, counts=plan.counts, is_log=is_log)
        elif plan.counts and alone and (lines := listed(item.text)):
            await _tally(material, item, lines)


async def _tally(material: Material, item: Item, lines: list[str]) -> None:
    name, label = (
        f"tally {item.output}",
        f"Counted by code, of the lines of {item.label} that the task is about",
    )
    asked = terms_of(material.desk.run.spec.untaught)
    chosen = _without_strays(await material.pick(name, lines, "counts or adds up"), item.text, asked)
    # A line that keeps coming, and that the task names, heads the things to count. A stray other line does not.
    for line, times in Counter(chosen).most_common(1):
        if times > max(2, len(chosen) / 2) and any(each.startswith(tuple(terms_of(line))) for each in asked):
            chosen = [line] * times
    material.keep(await material.desk.call(name, label, "tally", lines=chosen))


def _without_strays(chosen: list[str], text: str, asked: set[str]) -> list[str]:
    """If nearly all are in the one section that the task names, the others were taken along by mistake."""
    sections = [[*map(str.strip, each.splitlines())] for each in re.split(r"^#+ ", text, flags=re.M)[1:]]
    named = [each for each in sections if any(map(chosen.count, each)) and terms_of(each[0]) & asked]
    inside = [line for line in named[0] if line in chosen] if len(named) == 1 else []
    return inside if len(inside) > 0.7 * len(chosen) else chosen


def _is_log(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    return len(lines) > 3 and sum(1 for line in lines if _LOGGED.match(line)) > 0.7 * len(lines)


def _is_list(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    return not any(line.startswith("#") for line in lines[1:])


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
    if tokens.count(item.text) > BESIDE_TOKENS:  # a short table is still read better than tools are used
        raise HandOver


async def _search(material: Material, item: Item, *, counts: bool, is_log: bool) -> None:
    desk, name = material.desk, f"search {item.output}"
    sample = kinds(item.text) if is_log else excerpt(item.text, BESIDE_TOKENS)
    question = (
        f"{as_data(f'Some lines of {item.label}', sample)}\n\nTask: {desk.run.spec.task}\n\n"
        f"Which single word of the lines marks those to {'count' if counts else 'read'}? Say ALL for all lines."
    )
    choice = Choice(f"search {item.label}", rests_on="")
    word = (await desk.ask(name, SYSTEM, question, fields(word=WORD), choice=choice))["word"].strip("* ")
    phrase = "*" if word in ("", "ALL") else word
    if phrase == "*" and not is_log and not _is_list(item.text):
        return  # how many lines a page has answers nothing
    call = await desk.call(
        name, f"Search of all of {item.label}", "read_more", output=item.output, find=phrase
    )
    if (
        is_log and tokens.count(item.text) > BESIDE_TOKENS
    ):  # in a short one, the word may have missed the point
        item.shown = sample if material.is_cut(item) and not counts else ""
    material.keep(call)
