"""Notices a model that goes round in circles: the same calls, with the same results, again and again."""

import re
from itertools import takewhile
from math import inf
from typing import Any

from runner.kinds.agent.checks.evidence import only_looks
from runner.kinds.agent.conversation import Conversation, Prompt, Reply
from runner.run import Stop
from runner.spec import Outcome, RunSpec

LONGEST_CYCLE = 5  # steps
ROUNDS_TO_WARN = 3
WARNING = (
    "[You keep making the same calls, and get the same results. "
    "Do something else, or give your report now. One more round of them ends the run. "
    "If you are waiting for something, put sleep in a command.]"
)
LONGEST_PAUSE = 60
_ROUNDS_AT_ITS_OWN_PACE = 10
_SLEEPS = re.compile(r"(?:^|[;&|(\n]|\bdo)\s*sleep\s|\bsleep\(|\binotifywait\s|\s--wait\b")
_ASKS_AFTER = re.compile(
    r"\s*(?:curl(?!.* (?:-[XdFT]|--(?:data|json|form|request)))|ping|nc -z|gh \w+ (?:view|list|checks))\b[^;&>\n]*"
)
_TASK_WAITS = re.compile(
    r"\b(?:wait(?:ing)? (?:for|until|till)|poll(?:ing)?|keep (?:check|try|look|fetch|read)ing"
    r"|(?:check|try|look|fetch|read|retry|repeat|watch)\b[^\n]{0,150}\b(?:until|till))\b",
    re.IGNORECASE,
)
Step = list[tuple[str, dict[str, Any], str]]


def stop_circling(conversation: Conversation, spec: RunSpec) -> float:
    """Comes before each request. It warns once, and ends the run after one more round.

    Waiting for something is no circle. For that it returns a pause, which grows so that few tokens are spent.
    """
    turns = takewhile(lambda turn: not isinstance(turn, Prompt), reversed(conversation.turns))
    steps = [  # the latest first
        [(call.name, call.arguments, conversation.result_of(call)) for call in turn.calls]
        for turn in turns
        if isinstance(turn, Reply) and turn.calls
    ]
    for length in range(1, LONGEST_CYCLE + 1):
        cycle = steps[:length]
        if not steps or steps[: length * ROUNDS_TO_WARN] != cycle * ROUNDS_TO_WARN:
            continue
        if (free := _rounds_without_a_pause(cycle, spec.task)) is not None:
            same = sum(
                1
                for _ in takewhile(lambda pair: pair[0] == pair[1], zip(steps, steps[length:], strict=False))
            )
            rounds, begun = divmod(same + length, length)
            longest = min(LONGEST_PAUSE, (spec.options.idle or inf) / 2)
            return 0 if begun or rounds <= free else min(longest, 1 << (rounds - free - 1))
        if steps[: length * (ROUNDS_TO_WARN + 1)] == cycle * (ROUNDS_TO_WARN + 1):
            names = ", ".join(dict.fromkeys(name for step in reversed(cycle) for name, *_ in step))
            reason = f"the model kept repeating {names} with the same result, even after a warning"
            raise Stop(Outcome.ERROR, reason, retryable=False)
        # In the middle of the last round, it has been warned already.
        if steps[length * ROUNDS_TO_WARN :][:1] != cycle[:1]:
            conversation.record("note", text=WARNING)
        break
    return 0


def _rounds_without_a_pause(cycle: list[Step], task: str) -> int | None:
    """None if these calls wait for nothing."""
    calls = [(name, str(arguments.get("command", ""))) for step in cycle for name, arguments, _ in step]
    if any(_SLEEPS.search(command) or re.search(r"__(?:wait|sleep)", name) for name, command in calls):
        return _ROUNDS_AT_ITS_OWN_PACE
    looking = all(
        name in ("fetch", "read_file", "list_files", "search_files")
        or re.search(r"__(?:get|list|read|check)|__.*status", name)
        or (name == "shell" and (only_looks(command) or _ASKS_AFTER.fullmatch(command)))
        for name, command in calls
    )
    return ROUNDS_TO_WARN if looking and _TASK_WAITS.search(task) else None
