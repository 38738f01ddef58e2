"""Making the learnt reads, side by side and before the model is asked."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from runner.kinds.agent.calls import settle
from runner.kinds.agent.conversation import Call, Conversation
from runner.kinds.agent.learning.origins import calendar_of, digest
from runner.kinds.agent.learning.plain_reads import READ_TOOLS, arguments_of, read_only
from runner.learnt import Step
from runner.run import Illusion, Run
from runner.tools.tool import Tool

AT_ONCE = 4  # each may need a browser
NOTE = "[That was read for you just now. Report from it, and call a tool only for what is missing.]"


async def read_ahead(
    steps: Sequence[Step], tools: list[Tool], conversation: Conversation, run: Run, now: datetime
) -> None:
    """In rounds, since a file may have been picked from a listing that is itself a step."""
    offered = {tool.name: tool for tool in tools if tool.name in READ_TOOLS}
    steps = [step for step in steps if not step.is_answer and step.name in offered]
    while steps and (due := _due(steps, conversation, now)):
        conversation.record("calls", sync=False, calls=[_as_call(step) for step in due])
        await _side_by_side(conversation.calls[-len(due) :], offered, conversation, run)
    if any(call.learnt and call.id.startswith("learnt ") for call in conversation.calls):
        conversation.record("note", sync=False, text=NOTE)


def _due(steps: Sequence[Step], conversation: Conversation, now: datetime) -> list[Step]:
    made = {(call.name, arguments_of(call)) for call in conversation.calls}
    holding = {*map(digest, conversation.outputs), *calendar_of(now)}
    return [step for step in steps if step.key not in made and holding >= {*step.basis, *step.calendar}]


def _as_call(step: Step) -> dict[str, Any]:
    name, arguments = f"learnt {digest(repr(step.key))[:8]}", json.loads(step.value)
    call = {"id": name, "name": step.name, "arguments": arguments, "label": step.words or step.name}
    return call | {"repeatable": True, "learnt": True}


async def _side_by_side(
    calls: list[Call], tools: dict[str, Tool], conversation: Conversation, run: Run
) -> None:
    """They all start at once, and are settled in the journal's order."""
    places = asyncio.Semaphore(AT_ONCE)
    run.progress(0, 0)
    going = [_Started(tools[call.name], call, run, places) for call in calls]
    try:
        for call, started in zip(calls, going, strict=True):
            await settle(call, [replace(tools[call.name], call=started.result)], conversation, run)
    finally:
        for started in going:
            started.task.cancel()
        await asyncio.gather(*(started.task for started in going), return_exceptions=True)


class _Started:
    def __init__(self, tool: Tool, call: Call, run: Run, places: asyncio.Semaphore) -> None:
        self._illusions: list[Illusion] = []  # held back until the journal has come to this call
        run = replace(read_only(run), on_illusion=self._illusions.append)

        async def read() -> str:
            async with places:
                return await tool.call(run, call.arguments)

        self.task = asyncio.create_task(read())

    async def result(self, run: Run, arguments: dict[str, Any]) -> str:
        try:
            return await self.task
        finally:
            for illusion in self._illusions:
                run.on_illusion(illusion)
