"""A task as the model restated it, a step at a time, and what that says. The words are the model's."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from runner.kinds.agent.guide.facts.dating import period_in
from runner.kinds.agent.guide.forms import Schema, fields, one_of, several
from runner.kinds.agent.guide.looking_back import looks_back
from runner.reckoning.thresholds import MONTH
from runner.spec import Plan

SIMPLE_STEPS = 6  # a task with more is left to the model and its tools
_TALLY = re.compile(r"\bthere are (over|under|more|fewer|less|at least|[<>])|\bnumber of\b")
_SILENCE = re.compile(r"\b(quiet|silen(t|ce)|nothing|no message)\b")
_GIT = re.compile(r"\b(git|commit(s|ted)?)\b")
_EXTREME = re.compile(
    r"\b((high|low|larg|bigg|small|long|short|fast|slow|cheap|dear|warm|cold|hott)est|most(?! recent)|least|max|min)"
    r"(imum)?\b"
)
_SEVERAL = re.compile(r"\b(which|who|list|names|titles|items|tasks|ones|those|remaining)\b")
_BY_FIGURE = re.compile(r"[<>]|\d|\b(top|first|next|last|latest|newest|above|below|under|over|than)\b")
# As "Platform 2", where nothing is measured. "Top 3" and "May 5" are none.
_NUMBERED_NAME = re.compile(rf"\b(?!(?i:{_BY_FIGURE.pattern}|{MONTH}))[A-Z][a-z]+ \d+\b")
_OPEN_QUESTION = re.compile(
    r"(?:^|[.!?:] )((?:what|when|where|which|who) (?:is|are|was|were) [^,;.!?]+)\?", re.I
)
_SAVING = ("update", "save", "write")
_UNFINISHED = re.compile(r"[{<$\[]|YYYY")  # an address with a blank to fill


def with_short_addresses(task: str, addresses: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The task with names that a model can copy, and the URL of each name."""
    urls = {}
    for number, (written, url) in enumerate(addresses.items()):
        last = url.partition("://")[2].partition("?")[0].rstrip("/").rpartition("/")[2]
        urls[f"{chr(ord('e') + number)}.org/" + re.sub(r"[^\w.-]", "", last)[:24]] = written, url
    for name, (written, _) in sorted(urls.items(), key=lambda each: -len(each[1][0])):
        task = task.replace(written, name)
    return task, {name: url for name, (_, url) in urls.items()}


def steps_form(urls: list[str], files: list[str], *, in_workspace: bool, free_reads: bool) -> Schema:
    """A step can read or modify only what the task names, if it names anything."""
    verbs = "read|" * (free_reads and not files) + "modify|" * (in_workspace and not files)
    verbs += "count|compare|only if|trigger|tell|other"
    free = {"type": "string", "pattern": f'^({verbs}) [^"\\\\]{{1,120}}$'}
    named = [*(f"read {name}" for name in (*urls, *files)), *(f"modify {name}" for name in files)]
    step = {"anyOf": [one_of(named), free]} if named else free
    return fields(steps=several(step, SIMPLE_STEPS + len(urls) + len(files)))


@dataclass(frozen=True, slots=True)
class Steps:
    steps: list[str]
    urls: dict[str, str]  # by the name that the model was given
    files: list[str]

    @property
    def simple(self) -> bool:
        return len(self.steps) <= SIMPLE_STEPS and not _objects(self.steps, "other")

    @property
    def is_a_muddled_read(self) -> bool:
        """A small model may restate a plain question as a program, with a condition for each thing asked."""
        only_reads = not (_objects(self.steps, "modify", "trigger", "other") or self.plan().unclear)
        is_long = len(self.steps) > SIMPLE_STEPS or len(_objects(self.steps, "only if")) > 1
        return only_reads and is_long and not self.has_silence

    def as_a_question(self) -> "Steps":
        kept = (step for step in self.steps if not step.startswith("only if "))
        return replace(self, steps=list(dict.fromkeys(kept)))

    def without_deeds_asked_about(self, task: str) -> "Steps":
        """Nobody who asks when the delivery is wants one triggered."""
        asked = " ".join(_OPEN_QUESTION.findall(task)).lower()
        topics = {f"trigger {deed}" for deed in self.deeds if deed.lower() in asked}
        return replace(self, steps=[step for step in self.steps if step not in topics])

    @property
    def deeds(self) -> list[str]:
        """What it is to trigger, other than an address."""
        triggered = _objects(self.steps, "trigger")
        # "Update a.txt" only says again that it is modified.
        known = [*self.urls, *_mentioned(self.files, _objects(self.steps, "modify"))]
        return [
            each for each in triggered if not (_SILENCE.search(each) or _restates(each, known, self.urls))
        ]

    @property
    def acts_before_condition(self) -> bool:
        return bool(_objects(self._unconditional, "trigger", "modify"))

    @property
    def has_silence(self) -> bool:
        """Then its condition may be the one for saying nothing."""
        return any(map(_SILENCE.search, self.steps))

    @property
    def guarded(self) -> bool:
        return bool(_objects(self.steps, "only if"))

    @property
    def _unconditional(self) -> list[str]:
        first = next((n for n, step in enumerate(self.steps) if step.startswith("only if ")), None)
        return self.steps[:first]

    @property
    def _selects(self) -> bool:
        """Not by a figure or a place, which a line alone does not show, and a small model cannot judge."""
        asked = _NUMBERED_NAME.sub("", " ".join(_objects(self.steps, "tell", "only if", "count")))
        by_kind = _objects(self.steps, "only if") or _SEVERAL.search(asked)
        return bool(by_kind) and not (_EXTREME.search(asked) or _BY_FIGURE.search(asked))

    def plan(self) -> Plan:
        steps, urls = self.steps, self.urls
        finished = [name for name, url in urls.items() if not _UNFINISHED.search(url)]
        calls = _mentioned(finished, _objects(steps, "trigger"))
        # What is read only on a condition may as well be called on it.
        read = _mentioned(finished, _objects(self._unconditional, "read", "count"))
        sources = [name for name in read if name not in calls]
        unclear = [name for name in urls if name not in (*sources, *calls)]
        changes = [(_mentioned(self.files, [what]) or [""])[-1] for what in _objects(steps, "modify")]
        conditions, words = _objects(steps, "only if") or _objects(steps, "tell if"), " ".join(steps)
        return Plan(
            guided=True,
            sources=tuple(dict.fromkeys(urls[name] for name in sources)),
            calls=tuple(dict.fromkeys(urls[name] for name in calls)),
            unclear=tuple(dict.fromkeys(urls[name] for name in unclear)),
            needs="facts" if _objects(steps, "read", "count") else None,
            open=bool(unclear) or len(_objects(steps, "only if")) > 1 or len(set(changes)) > 1,
            files=tuple(name for name in self.files if name not in changes),
            counts=bool(_objects(steps, "count") or _TALLY.search(" ".join(conditions))),
            history=bool(_GIT.search(words)),
            compares=bool(_objects(steps, "compare")),
            tells=bool(_objects(steps, "tell")) or not (calls or changes),
            changes=tuple(dict.fromkeys(changes)),
            ranks=bool(_EXTREME.search(words)),
            selects=self._selects,
            recalls=looks_back(words)
            or (bool(_objects(steps, "compare")) and len(urls) + len(self.files) < 2),
            period=period_in(words),
            condition=conditions[0] if len(conditions) == 1 else "",
        )


def _restates(deed: str, known: list[str], urls: dict[str, str]) -> bool:
    named = _mentioned(known, [deed])
    if deed in _SAVING:
        return len(known) > len(urls)
    return bool(named) and (named[0] in urls or deed.startswith(_SAVING))


def mended(steps: list[str]) -> list[str]:
    steps = [re.sub(r"^trigger (?=only if )", "", step) for step in steps]
    # A small model may say a step again and again, until the list is full.
    steps = [step for step, _ in groupby(steps)]
    return _with_implied_condition(_with_one_condition(without_else(steps)))


def _with_implied_condition(steps: list[str]) -> list[str]:
    """Nobody compares, and then triggers something whatever came of it."""
    for place, (step, following) in enumerate(pairwise(steps), 1):
        if (
            step.startswith("compare ")
            and following.startswith("trigger ")
            and not _objects(steps, "only if")
        ):
            return [*steps[:place], step.replace("compare", "only if", 1), *steps[place:]]
    return steps


def without_else(steps: list[str]) -> list[str]:
    """A second condition says nothing new if only silence follows from it, or nothing at all."""
    places = [place for place, step in enumerate(steps) if step.startswith("only if ")]
    if len(places) != 2:
        return steps
    between, after = steps[places[0] + 1 : places[1]], steps[places[1] + 1 :]
    is_else = len(after) == 1 and _SILENCE.search(after[0]) if after else _objects(between, "tell", "trigger")
    return steps[: places[1]] if is_else else steps


def _with_one_condition(steps: list[str]) -> list[str]:
    """Conditions in a row must all hold."""
    joined: list[str] = []
    for step in steps:
        if step.startswith("only if ") and _objects(joined[-1:], "only if"):
            joined[-1] += step.replace("only if", " and", 1)
        else:
            joined.append(step)
    return joined


def _objects(steps: list[str], *verbs: str) -> list[str]:
    return [
        step.removeprefix(verb).strip() for step in steps for verb in verbs if step.startswith(f"{verb} ")
    ]


def _mentioned(names: list[str], texts: list[str]) -> list[str]:
    text = "\n".join(texts)
    return [name for name in names if re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w-]|\.\w)", text)]
