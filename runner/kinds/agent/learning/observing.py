"""The steps with which a fire began, as its journal has them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from runner.journal import Record, since_last_prompt
from runner.kinds.agent.checks.evidence import source_of
from runner.kinds.agent.conversation import Call, Prompt, Reply
from runner.kinds.agent.learning.origins import (
    Shown,
    calendar_in,
    holds_date,
    is_listing,
    subject_of,
    words_of,
)
from runner.kinds.agent.learning.plain_reads import INWARD_TOOLS, PlainReads, arguments_of, must_ask, url_of
from runner.kinds.agent.prompt import is_recent
from runner.learnt import Step
from runner.run import Failure
from runner.web.access import Access

MOST_STEPS = 20
STEP_CHARS = 2_000


def steps_taken(reads: PlainReads, known: Collection[tuple[str, str]], now: datetime) -> tuple[Step, ...]:
    """Those of the model's own that could be repeated. The `known` ones have been seen to come from the task."""
    task, steps = reads.run.spec.task, {}
    for step, subject in (*_answers(reads), *_opening_reads(reads, known)):
        if len(step.value) <= STEP_CHARS and not holds_date(subject, task):
            steps[step.key] = replace(step, calendar=calendar_in(subject, task, now))
    return tuple(steps.values())[:MOST_STEPS]


def _answers(reads: PlainReads) -> Iterator[tuple[Step, str]]:
    """An answer is as good as the call that followed it."""
    calls = {call.id: call for call in reads.conversation.calls if call.label}
    waiting: list[Record] = []
    for record in since_last_prompt(reads.conversation.journal.records):
        if record["type"] == "choice" and not record["learnt"]:
            waiting.append(record)
        elif record["type"] == "calls":
            call = calls[record["calls"][0]["id"]]
            if reads.can_repeat(call) or (call.name in INWARD_TOOLS and not call.failed):
                for each in waiting:
                    words = each["words"] or call.label
                    step = Step(name=each["choice"], value=each["value"], is_answer=True, words=words)
                    yield replace(step, basis=(each["basis"],)), each["value"]
            waiting.clear()


def _opening_reads(reads: PlainReads, known: Collection[tuple[str, str]]) -> Iterator[tuple[Step, str]]:
    conversation, spec = reads.conversation, reads.run.spec
    if all(call.label for call in conversation.calls):
        return
    shown, access = Shown(words_of(spec.task)), Access.of(spec, reads.run.config.fetch)
    ahead = {(call.name, arguments_of(call)) for call in conversation.calls if call.label and not call.learnt}
    for turn in conversation.turns:
        if isinstance(turn, Prompt):
            for label, number in turn.data:
                shown.add("" if is_recent(label) else conversation.outputs[number])
            continue
        for call in (each for each in turn.calls if each.name not in (*INWARD_TOOLS, "remember")):
            if not reads.has(call):
                return  # what follows may have been read for the sake of this one's effect
            key = call.name, arguments_of(call)
            if key not in known and shown.contents and (shown.prompted(call) or _strays(call, access)):
                continue
            basis = shown.listings_for(call)
            if isinstance(turn, Reply) and key not in ahead and reads.can_repeat(call):
                yield Step(name=key[0], value=key[1], words=source_of(call), basis=basis), subject_of(call)
            shown.unprompted |= words_of(subject_of(call))
            if call.name == "fetch":
                access = _with_site(access, call)
        for call in turn.calls:
            shown.add(conversation.result_of(call), listing=is_listing(call))


def _strays(call: Call, access: Access) -> bool:
    """To a site that neither the owner named, nor the model chose before it had read anything."""
    return must_ask(call, replace(access, any_public=False))


def _with_site(access: Access, call: Call) -> Access:
    with suppress(Failure):
        return access.naming(url_of(call))
    return access
