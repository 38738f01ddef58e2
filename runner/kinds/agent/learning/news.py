"""Showing the model which items its owner has been told of."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from runner.kinds.agent.checks.evidence import source_of
from runner.kinds.agent.conversation import Conversation, Prompt
from runner.kinds.agent.learning import task_words
from runner.kinds.agent.learning.lists import Item, parts_of
from runner.kinds.agent.learning.origins import digest
from runner.kinds.agent.learning.plain_reads import INWARD_TOOLS
from runner.kinds.agent.learning.plain_tasks import is_plain
from runner.kinds.agent.learning.told import Mark, Standing, links_of, marks_of, mentioned, standing_of
from runner.kinds.agent.prompt import is_memory, is_recent
from runner.learnt import MOST_TOLD, News
from runner.spec import Plan, RunSpec
from runner.tools.catalogue import ACCOUNT_TOOLS
from runner.words import plural

_NO_SOURCE = (*INWARD_TOOLS, "remember", "list_files", "write_file", "edit_file")
_TITLE = re.compile(r"\s*# .*\s*")
_NEW, _CHANGED = "New:", "Told before, but changed since:"
_STILL_THERE = "Told before, and still there:"
_OLD = "Told before, so not to be repeated unless still open:"


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    is_web: bool
    is_account: bool = False  # mail comes once anyway, and an event stands until it is over

    @cached_property
    def key(self) -> str:
        return digest(self.name)[:6]

    @cached_property
    def parts(self) -> list[str | list[Item]]:
        return parts_of(self.text)

    @cached_property
    def items(self) -> list[Item]:
        return [item for part in self.parts if isinstance(part, list) for item in part]

    @cached_property
    def is_list(self) -> bool:
        """With nothing beside it but a page's title."""
        first, *others = self.parts or [""]
        is_titled = isinstance(first, list) or bool(_TITLE.fullmatch(first))
        return bool(self.items) and is_titled and all(isinstance(part, list) for part in others)

    @cached_property
    def is_feed(self) -> bool:
        return all(item.is_of_feed for item in self.items)

    @cached_property
    def marks(self) -> dict[Item, Mark]:
        return dict(zip(self.items, marks_of(self.items, self.key), strict=True))


class Newsroom:
    def __init__(self, spec: RunSpec, conversation: Conversation) -> None:
        self.plan = Plan()
        self._task, self._conversation = spec.task, conversation
        self._told: dict[str, list[Mark]] = defaultdict(list)
        for mark in map(Mark.read, spec.memory.told):
            self._told[mark.name].append(mark)
        data = cast(Prompt, conversation.turns[0]).data
        self._recent = next((conversation.outputs[n] for label, n in data if is_recent(label)), None)
        self._sources: dict[tuple[str, str], Source] = {}

    def arranged(self, text: str, *, briefly: bool = False) -> str:
        """`briefly`: for a model that would repeat whatever it is shown."""
        sources = self._read() if self._told else []
        if briefly and text == self._recent and sources and all(map(self._is_only_news, sources)):
            return "Left out."
        source = next((each for each in sources if each.text == text), None)
        if not source or all(self._standing(source, item) is Standing.NEW for item in source.items):
            return text
        parts = (
            part if isinstance(part, str) else self._list(source, part, briefly) for part in source.parts
        )
        return "\n".join(parts)

    def wants_each_new_item(self) -> bool:
        sources = self._read()
        is_summary = task_words.asks_for_summary(self._task)
        return bool(sources) and not is_summary and all(map(self._is_only_news, sources))

    def has_nothing_new(self) -> bool:
        """Whether the task is only about news, and all that it has read is lists of what was told."""
        more = self.plan.calls or self._may_act or task_words.is_meant_to_differ(self._task)
        failed = any(call.failed for call in self._conversation.calls)
        sources = self._read() if self._told and not (more or failed) else []
        return bool(sources) and all(
            self._is_only_news(source)
            and self._is_plain
            and all(self._standing(source, item) is Standing.TOLD for item in source.items)
            for source in sources
        )

    def news_in(self, report: str) -> News:
        sources, told, outdated = self._read(), list[Mark](), list[Mark]()
        for source in sources:
            items = [item for item in source.items if self._is_tracked(source, item)]
            marks = [source.marks[item] for item in items]
            told += (fresh := mentioned(items, marks, report) if report else [])
            # A line such as "db is down" is news again once it has been away, or has said something else.
            retold, here = {mark.name for mark in fresh}, {*marks}
            outdated += [
                mark
                for each in self._told.values()
                for mark in each
                if mark.source == source.key
                and mark not in here
                and (mark.name[0] == "T" or mark.name in retold)
            ]
        listed = {mark.name for source in sources for mark in source.marks.values()}
        own = links_of(" ".join([self._task, *(source.name for source in sources)]))
        told += map(Mark, sorted(links_of(report) - listed - own))
        return News(tuple(map(str, told))[:MOST_TOLD], tuple(map(str, outdated)))

    @property
    def _may_act(self) -> bool:
        return bool(self.plan.changes) or task_words.may_act(self._task)

    def _read(self) -> list[Source]:
        talk, found = self._conversation, []
        for turn in talk.turns:
            if isinstance(turn, Prompt):
                found += [
                    (label, talk.outputs[n], False, False) for label, n in turn.data if not is_memory(label)
                ]
                continue
            for call in turn.calls:
                if call.output is not None and not call.failed and call.name not in _NO_SOURCE:
                    is_web, is_account = call.name in ("fetch", "web_search"), call.name in ACCOUNT_TOOLS
                    found.append((source_of(call), talk.result_of(call), is_web, is_account))
        return [self._sources.setdefault(each[:2], Source(*each)) for each in found]

    @cached_property
    def _is_plain(self) -> bool:
        """Without the sources' words: "the tickets that need review" may well ask for old ones."""
        return is_plain(self._task, "")

    def _may_want_news(self, source: Source) -> bool:
        if task_words.asks_what_stands(self._task) or task_words.asks_by_rank(self._task):
            return False
        if task_words.asks_for_news(self._task):
            return True
        # A count, a comparison or a condition does not depend on who has been told.
        reckons = self.plan.counts or self.plan.compares or task_words.has_condition(self._task)
        return source.is_feed and task_words.asks_for_summary(self._task) and not reckons

    def _wants_news(self, source: Source) -> bool:
        """So surely that the told items can be kept from the model."""
        news_of_a_feed = source.is_feed and task_words.asks_for_news(self._task)
        return self._may_want_news(source) and (news_of_a_feed or self._is_plain)

    def _is_only_news(self, source: Source) -> bool:
        return source.is_list and self._wants_news(source)

    def _is_tracked(self, source: Source, item: Item) -> bool:
        """A file that is to be edited is shown as it is. Lines without a link may be no items, but readings."""
        if source.is_account or (not source.is_web and self._may_act):
            return False
        return bool(item.link) or (len(self._sources) == 1 and self._may_want_news(source))

    def _standing(self, source: Source, item: Item) -> Standing:
        mark = source.marks[item]
        if mark.name not in self._told or not self._is_tracked(source, item):
            return Standing.NEW
        return standing_of(mark, self._told[mark.name])

    def _list(self, source: Source, items: list[Item], briefly: bool) -> str:
        standings = [self._standing(source, item) for item in items]
        if task_words.asks_by_rank(self._task) or {*standings} == {Standing.NEW}:
            marked = zip(items, standings, strict=True)
            return "\n".join(item.text + " (told before)" * (each is Standing.TOLD) for item, each in marked)
        new, changed, told = (
            [item for item, each in zip(items, standings, strict=True) if each is wanted]
            for wanted in Standing
        )
        lines = [*_under(_NEW, new), *_under(_CHANGED, changed)]
        if not self._wants_news(source):
            lines += _under(_OLD if self._may_want_news(source) else _STILL_THERE, told)
        elif told and briefly:
            lines.append(f"Left out: {plural(len(told), 'older item')}, told before.")
        elif told:
            lines += [_OLD, *(f"- {item.title} | {item.link}".removesuffix(" | ") for item in told)]
        return "\n".join([*["Nothing new here."] * (not new and not changed), *lines, ""])


def _under(heading: str, items: list[Item]) -> list[str]:
    return [heading, *(item.text for item in items)] if items else []
