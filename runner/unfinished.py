"""The report of an agent that did not come to one: what its journal says that it had said and done."""

import json
from pathlib import Path

from runner.journal import Record, ToolCall, calls_in, read_records, read_reminders, since_last_prompt
from runner.spec import RunSpec
from runner.tools.catalogue import holds_private
from runner.words import one_line

LISTED_CALLS = 20
CALL_CHARS = 160


def so_far(records: list[Record]) -> str:
    """In markdown. Empty if there is nothing."""
    records = since_last_prompt(records)
    replies = [each for each in records if each["type"] == "reply" and not each["thread"]]
    said = [each["text"] for each in replies if not each.get("printed")]  # a call in words is never sent
    sections = [text for text in said if text][-3:]
    if calls := calls_in(records):
        shown = calls[-LISTED_CALLS:]
        heading = (
            "Tool calls so far" if shown == calls else f"The last {len(shown)} of {len(calls)} tool calls"
        )
        # An indented block stays text whatever the arguments hold.
        sections.append(f"{heading}:\n\n" + "\n".join(f"    {_listed(call)}" for call in shown))
    return "\n\n".join(sections)


def left_behind(spec: RunSpec, journal: Path) -> str:
    """The same for a run whose process is gone, and so cannot vouch for any link."""
    records = read_records(journal)
    report = so_far(records)
    if report and (spec.private or holds_private(spec.options) or read_reminders(spec, records)):
        from runner.kinds.agent.links.breaking import harmless

        return harmless(report, is_known=lambda _: False)
    return report


def _listed(call: ToolCall) -> str:
    line = one_line(f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}", CALL_CHARS)
    return line if call.result is not None else f"{line} (not finished)"
