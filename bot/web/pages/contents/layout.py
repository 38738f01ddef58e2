"""A report, its changes and its calls, cut to the size of a page. The reader's process imports only this."""

import re
from pathlib import Path
from typing import TypedDict

from bot.markdown import to_page_html
from bot.web.pages.contents.calls import Call, calls_of, for_a_page
from bot.web.pages.contents.changes import Changes, changes
from runner.words import code_block
from runner.workspace.changes import without_listing
from scheduler.notifications.voice.head import head

REPORT_CHARS = 50_000
_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_CELL = re.compile(r"<(t[dh])\b([^>]*)>(.*?)</\1>", re.DOTALL)
_TAG_OR_ENTITY = re.compile(r"<[^>]*>|(?<=&)\w+;")
_LAST_FENCE = re.compile(r"\n`{3,}\s*$")
_CELL_WIDTHS = ((80, "long"), (16, "wraps"), (-1, "brief"))  # for more characters than that


class Sources(TypedDict):
    run_id: str
    report: str  # its start
    ending: str  # its last lines, if it has more than REPORT_CHARS characters
    previous: str | None  # the start of the report to compare it with
    journal: str | None  # a path
    attempts: list[str]  # the runs whose calls are shown


class Contents(TypedDict):
    report: str  # HTML
    ending: str  # likewise
    changes: Changes | None
    calls: list[Call]
    call_count: int


def contents(sources: Sources) -> Contents:
    report, previous, run_id = sources["report"], sources["previous"], sources["run_id"]
    calls = calls_of(Path(sources["journal"]), sources["attempts"]) if sources["journal"] else {}
    shown = head(report, REPORT_CHARS)[0] if len(report) > REPORT_CHARS else report
    return Contents(
        report=_fitted(to_page_html(shown)),
        ending=sources["ending"] and _ending(sources["ending"], run_id),
        changes=None if previous is None else changes(previous, without_listing(report, run_id)),
        calls=for_a_page(calls),
        call_count=len(calls),
    )


def _ending(text: str, run_id: str) -> str:
    """As it was written, since it may begin inside any block. The list of changed files is whole."""
    said = without_listing(text, run_id)
    return _fitted(to_page_html(code_block(_LAST_FENCE.sub("", said)) + text[len(said) :]))


def _fitted(html: str) -> str:
    """Headings go below the page's own and skip no level, and what scrolls can be reached by keyboard."""
    above: list[str] = []

    def heading(match: re.Match[str]) -> str:
        above[:] = [*(level for level in above if level < match[1]), match[1]]
        level = min(len(above) + 1, 6)
        return f"<h{level}>{match[2]}</h{level}>"

    return (
        _CELL.sub(_sized, _HEADING.sub(heading, html))
        .replace("<table>", '<div class="table" tabindex="0"><table>')
        .replace("</table>", "</table></div>")
        .replace("<pre", '<pre tabindex="0"')
    )


def _sized(cell: re.Match[str]) -> str:
    """A browser would crush a column to its longest word before it scrolls, and CSS cannot count."""
    tag, attributes, inside = cell.groups()
    length = len(_TAG_OR_ENTITY.sub("", inside))
    width = next(name for most, name in _CELL_WIDTHS if length > most)
    return f'<{tag}{attributes} class="{width}">{inside}</{tag}>'
