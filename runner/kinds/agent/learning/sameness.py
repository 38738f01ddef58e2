"""Whether a fire has the inputs of the last one, and whether that means that it has the same answer."""

import json
import re
from dataclasses import asdict, replace
from datetime import UTC, datetime

from runner.kinds.agent.checks.dates import Moment, epochs_in, moments_in
from runner.kinds.agent.checks.evidence import Evidence
from runner.kinds.agent.conversation import Conversation, Prompt
from runner.kinds.agent.learning import task_words
from runner.kinds.agent.learning.origins import digest
from runner.kinds.agent.learning.plain_reads import INWARD_TOOLS, PlainReads, arguments_of, has_failed
from runner.kinds.agent.learning.plain_tasks import is_plain
from runner.kinds.agent.prompt import is_recent, without_time
from runner.run import Run

MOST_SOURCE_CHARS, MOST_REPORT_CHARS = 200_000, 20_000
# All else in a spec is an input, and so is whatever is added to it.
_NO_INPUT = (
    "run_id",
    "fire_id",
    "due_at",
    "priority",
    "allowance",
    "cost_allowance",
    "ran",
    "plan",
    "learnt",
)
_RELATIVE = re.compile(
    r"\b(minutes?|hours?|ago|soon|right now|minut[eo][ns]|stunden?|heures?|horas?)\b", re.I
)
_HOUR = r"([1-9]|1[0-2]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_SPELLED_TIME = re.compile(
    r"\b(noon|midday|midnight|o'clock|morning|afternoon|evening|tonight|dawn|dusk|sunrise|sunset"
    rf"|(half|quarter) (past|to)|(at|from|after|till|until) {_HOUR}|{_HOUR} to {_HOUR})\b(?![:.,]\d)",
    re.I,
)
_DEADLINE = re.compile(r"\b(due|deadline|until|by|before|expir\w*|fällig|frist|bis|échéance|plazo)\b", re.I)


def inputs_of(run: Run, conversation: Conversation, instructions: str) -> str:
    """A digest of all that the fire has been given and has read so far, but for the time of day.

    It leaves out only what the job itself has reported, which every report changes.
    """
    spec = replace(run.spec, memory=replace(run.spec.memory, recent=(), told=()), learnt=None)
    given = {name: value for name, value in asdict(spec).items() if name not in _NO_INPUT}
    prompts = [
        [without_time(turn.text), _data(turn, conversation)]
        for turn in conversation.turns
        if isinstance(turn, Prompt)
    ]
    read = {
        (call.name, arguments_of(call), digest(conversation.result_of(call)))
        for call in conversation.calls
        if call.name not in INWARD_TOOLS
    }
    return digest(json.dumps([given, run.served, instructions, prompts, sorted(read)], default=repr))


def _data(prompt: Prompt, conversation: Conversation) -> list[tuple[str, str]]:
    return [(label, conversation.outputs[number]) for label, number in prompt.data if not is_recent(label)]


def would_repeat(reads: PlainReads, report: str, skills: str, now: datetime) -> bool:
    """Whether the same inputs, later on the same date, are certain to call for the same report."""
    conversation, plan, spec = reads.conversation, reads.plan, reads.run.spec
    outward = [call for call in conversation.calls if call.name not in INWARD_TOOLS]
    if not all(reads.has(call) and not has_failed(call, conversation) and not call.asked for call in outward):
        return False
    evidence, words = Evidence.of(conversation), f"{spec.task}\n{skills}"
    if (
        plan.calls
        or plan.changes
        or plan.period  # the guide then tells the model how many hours off each date is
        or spec.options.calendar
        or plan.needs in ("action", "command", "nothing")
        or not (evidence.reads or evidence.given)
    ):
        return False
    if (
        task_words.may_act(words)
        or task_words.depends_on_clock(words)
        or task_words.is_meant_to_differ(words)
    ):
        return False
    data = [
        text
        for turn in conversation.turns
        if isinstance(turn, Prompt)
        for _, text in _data(turn, conversation)
    ]
    sources = "\n".join([*data, *map(conversation.result_of, outward)])
    if len(sources) > MOST_SOURCE_CHARS or len(report) > MOST_REPORT_CHARS:
        return False
    # Beside a time of day, a word that the task shares with its source may well be about that.
    moments = [*moments_in(sources), *epochs_in(sources)]
    if not is_plain(words, "" if any(each.clocks for each in moments) else sources):
        return False
    began = min(now, datetime.fromtimestamp(spec.due_at, now.tzinfo))
    return not (
        any(call.name == "reminders" for call in conversation.calls)
        or _looks_ahead(sources, moments, began)
        or _tells_time(report, sources)
    )


def _looks_ahead(sources: str, moments: list[Moment], now: datetime) -> bool:
    """Whether they name a moment that the clock may yet come near, or pass."""
    has_deadline = bool(_DEADLINE.search(sources))
    for moment in moments:
        if moment.clocks and not (moment.days and _is_past(moment, sources, now)):
            return True
        days = [each.date() for each in moment.instants(now)]
        if not moment.clocks and any(
            day > now.date() or (day == now.date() and has_deadline) for day in days
        ):
            return True
    return bool(_SPELLED_TIME.search(sources))


def _is_past(moment: Moment, sources: str, now: datetime) -> bool:
    """In each way that it can be read: 3:00 may be in the afternoon, and one without a zone may be in UTC."""
    is_24h = re.search(r"0\d:\d\d|:\d\d:", sources[moment.start : moment.end])
    readings = [moment._replace(clocks=(clock,)) for clock in moment.clocks[: 1 if is_24h else None]]
    return all(
        at < now for each in readings for zoned in (now, now.astimezone(UTC)) for at in each.instants(zoned)
    )


def _tells_time(report: str, sources: str) -> bool:
    spans = [
        *(each[:2] for each in moments_in(report) if each.clocks),
        *(m.span() for m in _RELATIVE.finditer(report)),
    ]
    return any(report[start:end] not in sources for start, end in spans)
