"""A run's result as a message."""

import re
from dataclasses import replace
from typing import Any

from runner.spec import RunResult
from scheduler.model.job import Job, Nag
from scheduler.model.message import Message, Purpose
from scheduler.model.run import Run, Trigger
from scheduler.model.states import Status
from scheduler.notifications.voice.common import (
    answering,
    detour,
    facts,
    lateness,
    sentence,
    symbol,
    title,
    to_owner,
    with_doubts,
)
from scheduler.notifications.voice.doubts import brief_doubts
from scheduler.notifications.voice.head import head
from scheduler.notifications.words import escape, moment

_HOW_TO_END = "Reply `done` or `snooze 1h`, or react with ✅."
_ONLY_AN_ANSWER = "💬 **Answer** · no job was made"
# A heading, and a paragraph of one line that is not all there is under it.
_OPENING = re.compile(r"(?P<heading>(?P<level>#+) .*)\n+(?P<line>.+)\n\n+(?=(?P=level)#|[^#\s])")


def report(job: Job, run: Run, result: RunResult, now: float) -> Message:
    where = _room_for_reports(job)
    sign = symbol(run) if run.unconfirmed else run.kind.traits.symbol
    if run.kind.traits.rings:
        insists = f"\n\n{_HOW_TO_END}" if job.options.nag and run.trigger is not Trigger.NOTICE else ""
        late = (
            f"\n\nThis was due {moment(run.due_at, job.tz, now)}: it is {lateness(run)}." if run.late else ""
        )
        return to_owner(
            job,
            f"{sign} {result.excerpt}{late}{insists}",
            Purpose.REMINDER,
            run_id=run.id,
            urgent=True,
            **where,
        )
    text, cut = body(result)
    lines = f"{sign} {title(job)} · {_summary(run)}\n{facts(run)}{text}"
    return to_owner(
        job,
        lines,
        Purpose.REPORT,
        run_id=run.id,
        has_more=cut,
        unconfirmed=run.unconfirmed,
        **(where | answering(run)),
    )


def with_recovery(job: Job, report: Message) -> Message:
    return replace(report, body=report.body.replace(title(job), f"{title(job)} has recovered", 1))


def repeated(job: Job, nag: Nag) -> Message:
    """`nag` is what remains after this one."""
    ending = _HOW_TO_END if nag.left else "That was the last repeat."
    text = f"{job.kind.traits.symbol} {nag.text}\n\n{ending}"
    return to_owner(job, text, Purpose.REMINDER, run_id=nag.run_id, urgent=True, **_room_for_reports(job))


def _room_for_reports(job: Job) -> dict[str, Any]:
    return {"room": job.options.to, "named_room": True} if job.options.to else {}


def aside(job: Job, run: Run, result: RunResult) -> Message:
    """The answer to a `try` or to a question, however it went."""
    outcome = _summary(run) if run.status is Status.OK else f"{run.status}: {sentence(run.reason)}"
    text, cut = body(result)
    if run.trigger is Trigger.TRY:
        model = f" on {escape(run.model)}" if run.model else ""
        sign = symbol(run) if run.unconfirmed else "🧪"
        lines = f"{sign} {title(job)}, rehearsed{model} · {outcome}\n{facts(run)}{text}"
        for last in run.carry.compare_with:
            lines += f"\n\n**{escape(last.label)}**\n\n{last.text}"
        if job.pin and result.served and job.pin.drifted_to(result.served) and not run.carry.stands_in_for:
            lines += f"\n\nIf this model will do: `repin {job.name}`"
    elif run.status is Status.OK and not result.silent:
        lines, cut = head(result.excerpt)
        if run.carry.stands_in_for:
            lines += f"\n\nAnswered {sentence(detour(run))}"
        if run.unconfirmed:
            lines = f"{symbol(run)} {brief_doubts(run.unverified)}\n\n{lines}"
        if job.unlisted:
            # A model may say that it has set something up, and a lock screen shows only the start.
            lines = f"{_ONLY_AN_ANSWER}\n\n{lines}"
    else:
        lines = f"{symbol(run)} {title(job)} · {outcome}{text}"
    return to_owner(job, lines, Purpose.REPORT, run_id=run.id, has_more=cut, **answering(run))


def _summary(run: Run) -> str:
    return with_doubts("nothing to report" if run.silent else run.summary, run)


def body(result: RunResult) -> tuple[str, bool]:
    """The report's head, less a first line that the title has said already, and whether there is more."""
    if result.silent:
        return "", False
    text, cut = head(result.excerpt)
    first, _, rest = text.partition("\n")
    if _letters(text) == _letters(result.summary):
        text = ""
    elif _repeats(first, result.summary):
        text = rest.strip("\n")
    elif (opening := _OPENING.match(text)) and _repeats(opening["line"], result.summary):
        text = f"{opening['heading']}\n\n{text[opening.end() :]}"
    return f"\n\n{text}" if text else "", cut


def _repeats(line: str, summary: str) -> bool:
    return _letters(line) == _letters(summary) and not line.startswith(("|", "-", "* ", "1."))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
