"""What a run left on the disk, cut to the size of a page. The reader's process imports only this."""

import json
import re
from pathlib import Path
from typing import Any, TypedDict

from bot.markdown import to_page_html
from bot.web.pages.changes import Changes, changes
from runner.journal import ToolCall, tool_calls
from scheduler.notifications.voice.head import head

REPORT_CHARS = 50_000
CALLS = 100
CALL_CHARS = 2_000
ARGUMENTS = 12
_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)


class Sources(TypedDict):
    run_id: str
    report: str  # its first REPORT_CHARS + 1 characters
    previous: str | None  # likewise
    journal: str | None  # a path


class Call(TypedDict):
    name: str
    arguments: list[tuple[str, str]]
    result: str | None


class Contents(TypedDict):
    report: str  # HTML
    changes: Changes | None
    calls: list[Call]
    call_count: int


def contents(sources: Sources) -> Contents:
    report, previous = sources["report"], sources["previous"]
    made = tool_calls(Path(sources["journal"])) if sources["journal"] else []
    calls = [call for call in made if call.run_id == sources["run_id"]]
    shown = head(report, REPORT_CHARS)[0] if len(report) > REPORT_CHARS else report
    return Contents(
        report=_fitted(to_page_html(shown)),
        changes=None if previous is None else changes(previous, report),
        calls=[_call(call) for call in calls[:CALLS]],
        call_count=len(calls),
    )


def _fitted(html: str) -> str:
    """Headings go below the page's own and skip no level, and what scrolls can be reached by keyboard."""
    above: list[str] = []

    def heading(match: re.Match[str]) -> str:
        above[:] = [*(level for level in above if level < match[1]), match[1]]
        level = min(len(above) + 1, 6)
        return f"<h{level}>{match[2]}</h{level}>"

    return (
        _HEADING.sub(heading, html)
        .replace("<table>", '<div class="table" tabindex="0"><table>')
        .replace("</table>", "</table></div>")
        .replace("<pre", '<pre tabindex="0"')
    )


def _call(call: ToolCall) -> Call:
    arguments = [(_short(name), _short(value)) for name, value in list(call.arguments.items())[:ARGUMENTS]]
    if (more := len(call.arguments) - ARGUMENTS) > 0:
        arguments.append(("…", f"and {more:,} more"))
    return Call(name=_short(call.name), arguments=arguments, result=call.result and _short(call.result))


def _short(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    more = len(text) - CALL_CHARS
    return f"{text[:CALL_CHARS]}\n… and {more:,} more characters" if more > 0 else text
