"""A helper with a context of its own, which can only read."""

from typing import Protocol

from runner.run import Ending, Failure, Run
from runner.spec import Outcome


class Parent(Protocol):
    async def delegate(self, task: str) -> Ending: ...


async def subagent(parent: Parent, run: Run, task: str) -> str:
    ending = await parent.delegate(task)
    if ending.outcome is not Outcome.OK:
        raise Failure(f"The helper failed: {ending.reason}")
    return ending.report or "The helper found nothing to report."
