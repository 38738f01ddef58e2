"""Turns how the work ended into a report on disk and a result for the scheduler."""

import errno
import hashlib
import string
import traceback
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from runner.config import MissingSecret
from runner.run import Ending, Failure
from runner.spec import EXCERPT_CHARS, Findings, Outcome, RunResult
from runner.words import one_line, paragraphs, well_formed
from runner.workspace.paths import write_durably

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_REPORT_CHARS = 20_000_000
SUMMARY_CHARS = 140
REASON_CHARS = 500
MOST_ITEMS, ITEM_CHARS = 50, 300  # of `sources`, and of `unverified`
_SUMMARY_SOURCE_CHARS = 2_000
_RULES = string.punctuation + string.whitespace + "─━═—–"


def explain(error: BaseException) -> str:
    """An exception as a line for the owner."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Failure | MissingSecret):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space on the bot's machine"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" in {Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"unexpected {type(error).__name__}{place}: {error}"


def summarise(report: str) -> str:
    """The first line that says something. One that ends in a colon takes the next along."""
    lines = list(_plain_lines(report.lstrip()[:_SUMMARY_SOURCE_CHARS]))
    telling = [text for text, is_title in lines if not is_title] or [text for text, _ in lines] or [""]
    return one_line(" ".join(telling[: 2 if telling[0].endswith(":") else 1]), SUMMARY_CHARS)


@cache
def _parser() -> "MarkdownIt":
    """Made late, since a run needs it only at its end."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _plain_lines(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each line that is more than a rule, and whether it is a mere title such as "Daily summary"."""
    in_heading = False
    for token in _parser().parse(markdown):
        text = token.content
        if token.children:
            text = "".join("\n" if part.type.endswith("break") else part.content for part in token.children)
        for line in text.splitlines():
            if line.strip(_RULES):
                yield line.strip(), in_heading and len(line.split()) < 3
        in_heading = token.type == "heading_open"


def conclude(
    ending: Ending, path: Path, mask: Callable[[str], str], appendix: str = "", *, safe_to_repeat: bool = True
) -> RunResult:
    """Writes the report. The appendix counts for neither the summary nor the digest."""

    def clean(text: str) -> str:
        return well_formed(mask(text))

    body = clean(ending.report)
    if len(body) > MAX_REPORT_CHARS:
        body = f"{body[:MAX_REPORT_CHARS]}\n\n[Cut: a report holds {MAX_REPORT_CHARS:,} characters.]"
    report = paragraphs(body, clean(appendix))
    result = replace(
        RunResult(**{field.name: getattr(ending, field.name) for field in fields(Findings)}),
        reason=one_line(clean(ending.reason), REASON_CHARS),
        summary=summarise(body),
        excerpt=report[:EXCERPT_CHARS],
        report_chars=len(report),
        digest=hashlib.sha256(body.encode()).hexdigest() if body else "",
        question=ending.question and replace(ending.question, text=clean(ending.question.text)),
        notes=ending.notes and clean(ending.notes),
        sources=tuple(one_line(clean(each), ITEM_CHARS) for each in ending.sources[:MOST_ITEMS]),
        unverified=tuple(one_line(clean(each), ITEM_CHARS) for each in ending.unverified[:MOST_ITEMS]),
    )
    try:
        if report:
            write_durably(path, report.encode())
    except OSError as error:
        reason = f"its report could not be saved: {explain(error)}"
        if not safe_to_repeat:
            reason = f"{result.reason or 'it ran to its end'}, but {reason}"
        retryable = ending.retryable and (safe_to_repeat or ending.outcome is not Outcome.OK)
        return RunResult(
            outcome=Outcome.ERROR,
            reason=reason,
            retryable=retryable,
            served=result.served,
            notes=result.notes,
        )
    return result
